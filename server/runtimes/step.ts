import { limitsOf } from "../context/budget";
import type { Compactor } from "../context/compaction/compactor";
import { type Context, deriveContext } from "../context/derive";
import { untilAborted } from "../core/abort";
import { GatewayError } from "../core/errors";
import { type AssistantMessage, inputTokensOf, toolCallsOf } from "../core/messages";
import { ModelError } from "../models/failure";
import { withRetries } from "../models/fallback";
import { learnFromUsage } from "../models/learning";
import type { Models } from "../models/models";
import type { Sessions } from "../sessions/sessions";
import type { Base } from "../store/base";
import type { Contexts, Cue, Equipped } from "./contexts";
import type { LiveDraft } from "./reply-stream";
import { Patience, SMALLEST_ANSWER, remedyFor } from "./recovery";
import type { Thread } from "./turn-history";

export interface Services {
  base: Base;
  sessions: Sessions;
  models: Models;
  compactor: Compactor;
  contexts: Contexts;
}

export interface Turn {
  thread: Thread;
  draft: LiveDraft;
  signal: AbortSignal;
  cue: Cue;
}

export interface Answer {
  reply: AssistantMessage;
  target: Equipped;
}

/** One answer from one model. The request is made to fit first, and again if it is rejected. */
export class Step {
  private readonly patience = new Patience();
  private caps = { window: Infinity, maxTokens: Infinity };

  constructor(
    private readonly services: Services,
    private readonly turn: Turn,
    private readonly ref: string,
  ) {}

  async run(): Promise<Answer> {
    const { base, compactor } = this.services;
    const { thread } = this.turn;
    for (let obstacle = ""; ; await thread.refresh()) {
      const target = await this.target();
      const context = deriveContext(thread.active, target);
      const config = base.config().agents.defaults.compaction;
      const { window } = target.model;
      const { threshold, ceiling } = limitsOf(window, config);

      if (context.tokens > (config.enabled ? ceiling : window - SMALLEST_ANSWER)) {
        if (!this.patience.allows(context.estimate)) throw stuck(obstacle);
        obstacle = (await this.compact(config.enabled ? "threshold" : "overflow")) ?? obstacle;
        continue;
      }
      if (config.enabled && context.tokens > threshold) {
        void compactor.suggest(thread.session, { reason: "threshold", target });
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

  private target(): Promise<Equipped> {
    const model = this.services.models.get(this.ref);
    const capped = {
      ...model,
      window: Math.min(model.window, this.caps.window),
      maxTokens: Math.min(model.maxTokens, this.caps.maxTokens),
    };
    return this.services.contexts.target(this.turn.thread.session, capped, this.turn.cue);
  }

  /** Returns why no room was made, if none was. */
  private async compact(reason: "threshold" | "overflow"): Promise<string | undefined> {
    const { thread, signal } = this.turn;
    const order = { reason, target: await this.target() };
    const outcome = this.services.compactor.demand(thread.session, order);
    return (await untilAborted(signal, outcome)).reason;
  }

  private async recover(error: ModelError, context: Context): Promise<void> {
    const { thread, draft } = this.turn;
    const remedy = remedyFor(error.failure, context, thread.active);
    if (!remedy || !this.patience.allows(context.estimate)) throw error;
    draft.drop();
    if (remedy.do === "compact") {
      await this.compact("overflow");
    } else if (remedy.do === "retry") {
      const { window = this.caps.window, maxTokens = this.caps.maxTokens } = remedy;
      this.caps = { window, maxTokens };
    } else {
      const notice = { level: "warning", text: remedy.notice, withholds: remedy.entryIds } as const;
      await this.services.sessions.notify(thread.session, notice);
    }
  }

  private async call(target: Equipped, context: Context): Promise<AssistantMessage> {
    const { thread, draft, signal } = this.turn;
    const reply = await withRetries(signal, () => {
      draft.drop();
      const options = { session: thread.session, signal, onDelta: draft.grow, turn: this.turn.cue };
      return this.services.models.call(target.model, context.request, options);
    });
    if (reply.usage) await this.learn(context, inputTokensOf(reply.usage));
    const sources = toolCallsOf(reply).length === 0 ? this.turn.cue.recalled?.sources : undefined;
    return { ...reply, sources, request: { stamp: context.stamp, estimate: context.estimate } };
  }

  private async learn({ request, estimate, previous }: Context, reported: number): Promise<void> {
    const { base, models, sessions, compactor } = this.services;
    const { session } = this.turn.thread;
    const model = models.get(this.ref);
    const sample = { estimate, reported };
    const { lessons, truncated } = learnFromUsage(model, request.messages, sample, previous);
    models.learn(model, lessons);
    if (!truncated) return;

    base.log.warn(
      { key: session.key, model: model.ref, ...sample },
      "provider truncated a request",
    );
    const text = `${model.ref} read only part of the conversation, so its window is smaller than it is set to be. Compacting to fit.`;
    await sessions.notify(session, { level: "warning", text });
    void compactor.suggest(session, { reason: "overflow", target: await this.target() });
  }
}

const stuck = (obstacle: string): GatewayError =>
  new GatewayError("too_large", `The conversation could not be made to fit. ${obstacle}`.trim());
