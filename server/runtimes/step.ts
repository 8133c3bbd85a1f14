import type { Access } from "../access/access";
import type { GetConfig } from "../config/schema";
import { limitsOf } from "../context/budget";
import type { Compactor } from "../context/compaction/compactor";
import { type Context, type Target, deriveContext } from "../context/derive";
import { untilAborted } from "../core/abort";
import { GatewayError } from "../core/errors";
import type { Log } from "../core/log";
import { type AssistantMessage, inputTokensOf, toolCallsOf } from "../core/messages";
import { ModelError } from "../models/failure";
import { withRetries } from "../models/fallback";
import { learnFromUsage } from "../models/learning";
import type { Models } from "../models/models";
import type { Completer } from "../models/request";
import type { Sessions } from "../sessions/sessions";
import type { Contexts } from "./contexts";
import { RetryBudget, SMALLEST_ANSWER, remedyFor } from "./recovery";
import type { Answer, Turn } from "./runtime";

export interface StepDependencies {
  config: GetConfig;
  log: Log;
  access: Access;
  sessions: Sessions;
  models: Models;
  compactor: Compactor;
  contexts: Contexts;
}

/** One answer from one model. The request is made to fit first, and again if it is rejected. */
export class Step {
  private readonly retries = new RetryBudget();
  private caps = { window: Infinity, maxTokens: Infinity };

  constructor(
    private readonly deps: StepDependencies,
    private readonly turn: Turn,
    private readonly ref: string,
    private readonly completer: Completer,
  ) {}

  async run(): Promise<Answer> {
    const { access, compactor } = this.deps;
    const { history, principals } = this.turn;
    for (let obstacle = ""; ; await history.refresh()) {
      await access.requireTurn(history.session, principals);
      const target = await this.target();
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
        void compactor.suggest(history.session, { reason: "threshold", target, principals });
      }
      try {
        return { reply: await this.call(target, context), target };
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        await this.recover(error, context);
        obstacle = error.message;
      }
    }
  }

  private async target(): Promise<Target> {
    const model = this.deps.models.get(this.ref);
    const capped = {
      ...model,
      window: Math.min(model.window, this.caps.window),
      maxTokens: Math.min(model.maxTokens, this.caps.maxTokens),
    };
    const { history, principals, recalled } = this.turn;
    const target = await this.deps.contexts.target(history.session, principals, capped);
    return { ...target, addendum: recalled?.text };
  }

  /** Returns why no room was made, if none was. */
  private async compact(reason: "threshold" | "overflow"): Promise<string | undefined> {
    const { history, principals, signal } = this.turn;
    const request = { reason, target: await this.target(), principals };
    const outcome = this.deps.compactor.demand(history.session, request);
    return (await untilAborted(signal, outcome)).reason;
  }

  private async recover(error: ModelError, context: Context): Promise<void> {
    const { history, stream } = this.turn;
    const remedy = remedyFor(error.failure, context, history.active);
    if (!remedy || !this.retries.allows(context.estimate)) throw error;
    stream.drop();
    if (remedy.do === "compact") {
      await this.compact("overflow");
    } else if (remedy.do === "retry") {
      const { window = this.caps.window, maxTokens = this.caps.maxTokens } = remedy;
      this.caps = { window, maxTokens };
    } else {
      const notice = { level: "warning", text: remedy.notice, withholds: remedy.entryIds } as const;
      await this.deps.sessions.notify(history.session, notice);
    }
  }

  private async call(target: Target, context: Context): Promise<AssistantMessage> {
    const { history, principals, stream, signal, recalled } = this.turn;
    const reply = await withRetries(signal, () => {
      stream.drop();
      const options = { session: history.session, principals, signal, onDelta: stream.grow };
      return this.completer.complete(target.model, context.request, options);
    });
    if (reply.usage) await this.learn(context, inputTokensOf(reply.usage));
    const sources = toolCallsOf(reply).length === 0 ? recalled?.sources : undefined;
    return { ...reply, sources, request: { stamp: context.stamp, estimate: context.estimate } };
  }

  private async learn({ request, estimate, previous }: Context, reported: number): Promise<void> {
    const { log, models, sessions, compactor } = this.deps;
    const { principals } = this.turn;
    const { session } = this.turn.history;
    const model = models.get(this.ref);
    const sample = { estimate, reported };
    const { lessons, truncated } = learnFromUsage(model, request.messages, sample, previous);
    models.learn(model, lessons);
    if (!truncated) return;

    log.warn({ key: session.key, model: model.ref, ...sample }, "provider truncated a request");
    const text = `${model.ref} read only part of the conversation, so its window is smaller than it is set to be. Compacting to fit.`;
    await sessions.notify(session, { level: "warning", text });
    void compactor.suggest(session, {
      reason: "overflow",
      target: await this.target(),
      principals,
    });
  }
}

const stuck = (obstacle: string): GatewayError =>
  new GatewayError("too_large", `The conversation could not be made to fit. ${obstacle}`.trim());
