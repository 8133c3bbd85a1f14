import { omit } from "es-toolkit";
import type { Access } from "../access/access";
import type { GetConfig } from "../config/schema";
import { limitsOf } from "../context/budget";
import type { Compactor } from "../context/compaction/compactor";
import { type Context, type Target, deriveContext } from "../context/derive";
import type { Assembled, Engines } from "../context/engines/engines";
import type { Clock } from "../core/clock";
import { GatewayError } from "../core/errors";
import type { Log } from "../core/log";
import { type AssistantMessage, inputTokensOf, toolCallsOf } from "../core/messages";
import { overdue } from "../core/pace";
import { type Phrase, joined, phrase } from "../core/phrase";
import type { Model } from "../models/catalog";
import { ModelError, requireAnswer } from "../models/failure";
import { type Candidate, fallsBack } from "../models/fallback";
import { learnFromUsage } from "../models/learning";
import type { Models } from "../models/models";
import type { CallOptions, Completer, ModelRequest } from "../models/request";
import { BEFORE_FALLBACK, PATIENT, withRetries } from "../models/retries";
import type { Sessions } from "../sessions/sessions";
import { completerFor, requireAble, targetFor } from "./client-request";
import type { Contexts } from "./contexts";
import { leftOutNotices } from "./left-out";
import { RetryBudget, SMALLEST_ANSWER, remedyFor } from "./recovery";
import { Rescue } from "./rescue/rescue";
import type { Answer, Turn } from "./runtime";
import type { CallHooks } from "./turns/recorder";

export interface StepDependencies {
  config: GetConfig;
  clock: Clock;
  log: Log;
  access: Access;
  sessions: Sessions;
  models: Models;
  /** For probes, which must have no effect of their own. */
  completer: Completer;
  compactor: Compactor;
  contexts: Contexts;
  engines: Engines;
}

/** After this long without a sign of life, the chat says so. */
const SILENCE_MS = 20_000;

/** One answer from one model. The request is made to fit first, and again if it is rejected. */
export class Step {
  private readonly retries = new RetryBudget();
  private readonly rescue: Rescue;
  private caps = { window: Infinity, maxTokens: Infinity };

  constructor(
    private readonly deps: StepDependencies,
    private readonly turn: Turn,
    private readonly candidate: Candidate,
    private readonly completer: Completer,
  ) {
    this.rescue = new Rescue(deps, turn);
  }

  async run(): Promise<Answer> {
    const { access, compactor } = this.deps;
    const { history, principals, recorder } = this.turn;
    for (let obstacle: Phrase | undefined; ; await history.refresh()) {
      await access.requireTurn(history.session, principals);
      if (history.active.boundary?.outdated) {
        await this.compact("forgetting");
        await history.refresh();
      }
      const target = await this.target();
      requireAble(target.model, this.turn.client);
      await overdue();
      const context = deriveContext(history.active, target);
      const config = this.deps.config().agents.defaults.compaction;
      const { window } = target.model;
      const { threshold, ceiling } = limitsOf(window, config);

      if (context.tokens > (config.enabled ? ceiling : window - SMALLEST_ANSWER)) {
        if (!this.retries.allows(context.estimate)) throw stuck(obstacle);
        obstacle = (await this.compact(config.enabled ? "threshold" : "overflow")) ?? obstacle;
        continue;
      }
      if (config.enabled && context.tokens > threshold) {
        recorder.watch(
          compactor.suggest(history.session, { reason: "threshold", target, principals }),
        );
      }
      const sent = await this.assemble({ target, context });
      try {
        return { reply: await this.call(sent.target, sent.context), target };
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        const mayBeEngine =
          sent.context !== context && (error.failure.exceeded ?? this.rescue.suspects(error));
        if (mayBeEngine) this.turn.skipsEngine = true;
        else await this.recover(error, target, context);
        obstacle = error.phrase;
      }
    }
  }

  private async target(): Promise<Target> {
    const model = this.deps.models.get(this.candidate.ref);
    const capped = {
      ...model,
      window: Math.min(model.window, this.caps.window),
      maxTokens: Math.min(model.maxTokens, this.caps.maxTokens),
    };
    // An ACP program would write other conversations' words where forgetting them does not reach.
    if (model.runtime === "acp") this.turn.recalled = undefined;
    const { history, principals, recalled } = this.turn;
    const target = await this.deps.contexts.target(history.session, principals, capped);
    return { ...targetFor(this.turn.client, target), addendum: recalled?.text };
  }

  /** Another runtime keeps the conversation itself, so no engine can choose what that holds. */
  private async assemble(whole: Assembled): Promise<Assembled> {
    const { engines } = this.deps;
    const { history, principals, signal, recorder, skipsEngine } = this.turn;
    const engine = engines.pluginFor(history.session);
    if (!engine || skipsEngine || whole.target.model.runtime !== "loop") return whole;
    const assembled = await recorder.time(
      () => engines.assemble(engine, whole, { active: history.active, principals, signal }),
      (result) => ({
        type: "context engine",
        outcome: result === null ? "engine_failed" : engine.id,
      }),
    );
    this.turn.skipsEngine = !assembled;
    return assembled ?? whole;
  }

  /** Returns why no room was made, if none was. */
  private async compact(
    reason: "threshold" | "overflow" | "forgetting",
  ): Promise<Phrase | undefined> {
    const { history, principals, signal, recorder } = this.turn;
    const request = { reason, target: await this.target(), principals };
    const outcome = this.deps.compactor.demand(history.session, request);
    return (await recorder.awaitCompaction(signal, outcome)).reason;
  }

  private async recover(error: ModelError, target: Target, context: Context): Promise<void> {
    const { history, stream } = this.turn;
    const usual = remedyFor(error.failure, context, history.active);

    const remedy =
      (this.retries.allows(context.estimate) && usual) ||
      (await this.rescue.remedyFor(error, target));
    if (!remedy) throw error;
    if (remedy.do === "exclude") {
      // The next model may well take the question.
      if (remedy.endsTurn && !this.candidate.isLast && fallsBack(error)) throw error;
      await this.deps.sessions.notify(history.session, remedy.notice);
      if (remedy.endsTurn) throw error;
    }
    stream.drop();
    if (remedy.do === "compact") await this.compact("overflow");
    if (remedy.do === "retry") {
      const { window = this.caps.window, maxTokens = this.caps.maxTokens } = remedy;
      this.caps = { window, maxTokens };
    }
  }

  private async call(target: Target, context: Context): Promise<AssistantMessage> {
    const { clock, models, sessions } = this.deps;
    const { history, stream, signal, recalled, recorder } = this.turn;
    const { ref, isLast } = this.candidate;
    const recorded = recorder.request(history.active, target, context);
    const attempt = (): Promise<AssistantMessage> =>
      recorded.attempt(signal, (hooks) => this.attempt(target.model, context.request, hooks));
    const reply = await withRetries(signal, attempt, {
      whenBusy: isLast ? PATIENT : BEFORE_FALLBACK,
      onPause: ({ reason: cause }, ms) =>
        stream.setDelay({
          reason: "retry",
          model: ref,
          cause,
          until: clock.now() + Math.round(ms),
        }),
    });
    // The call may just have shown that the model takes no tools.
    requireAble(models.get(ref), this.turn.client);
    for (const notice of leftOutNotices(history.active, models.get(ref), target)) {
      await sessions.notify(history.session, notice);
    }
    if (reply.usage) await this.learn(context, inputTokensOf(reply.usage));
    const excerpts = toolCallsOf(reply).length === 0 ? recalled?.excerpts : undefined;
    const sources = excerpts?.map((excerpt) => omit(excerpt, ["offset"]));
    return { ...reply, sources, request: { stamp: context.stamp, estimate: context.estimate } };
  }

  private async attempt(
    model: Model,
    request: ModelRequest,
    hooks: CallHooks,
  ): Promise<AssistantMessage> {
    const { config, clock } = this.deps;
    const { history, principals, stream, signal } = this.turn;
    const quiet = Math.min(SILENCE_MS, (1000 * config().agents.defaults.stallSeconds) / 3);
    const silence = setTimeout(
      () =>
        stream.setDelay({
          reason: "silence",
          model: model.ref,
          since: clock.now() - Math.round(quiet),
        }),
      quiet,
    );
    const onActivity = (): void => (silence.refresh(), stream.setDelay(null));
    stream.drop();
    stream.setDelay(null);
    try {
      const options: CallOptions = {
        ...hooks,
        session: history.session,
        principals,
        signal,
        onDelta: (...delta) => (hooks.onDelta(...delta), stream.grow(...delta)),
        onActivity,
      };
      const completer = completerFor(this.turn.client, this.completer);
      return requireAnswer(model, await completer.complete(model, request, options));
    } finally {
      clearTimeout(silence);
    }
  }

  private async learn({ request, estimate, previous }: Context, reported: number): Promise<void> {
    const { log, models, sessions, compactor } = this.deps;
    const { principals } = this.turn;
    const { session } = this.turn.history;
    const model = models.get(this.candidate.ref);
    const sample = { estimate, reported };
    const { learned, truncated } = learnFromUsage(model, request.messages, sample, previous);
    models.learn(model, learned);
    if (!truncated) return;

    log.warn({ key: session.key, model: model.ref, ...sample }, "provider truncated a request");
    const text = phrase(
      "{model} read only part of the conversation, so its window is smaller than it is set to be. Compacting to fit.",
      { model: model.ref },
    );
    await sessions.notify(session, { level: "warning", text });
    void compactor.suggest(session, {
      reason: "overflow",
      target: await this.target(),
      principals,
    });
  }
}

const stuck = (obstacle?: Phrase): GatewayError =>
  new GatewayError(
    "too_large",
    joined([phrase("The conversation could not be made to fit."), obstacle], " "),
  );
