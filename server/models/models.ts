import type { LanguageModelV3StreamPart } from "@ai-sdk/provider";
import type { Environment } from "../config/load";
import { agentIds } from "../config/schema";
import { withDeadline } from "../core/abort";
import { GatewayError } from "../core/errors";
import { type AssistantMessage, textOf } from "../core/messages";
import type { Session } from "../core/session";
import type { Base } from "../store/base";
import {
  type Model,
  chainOf,
  configuredModels,
  describeModel,
  findRef,
  hasProvider,
} from "./catalog";
import { estimateRequest } from "./estimate";
import { ModelError, toModelError } from "./failure";
import { type Lessons, applyLessons, learnFromFailure } from "./learning";
import { answerOffline } from "./offline";
import { toCallOptions } from "./prompt";
import { PROVIDERS } from "./providers";
import { type OnDelta, readReply } from "./reply";
import type { ModelRequest } from "./request";
import { type Spending, metered } from "./spending";

export interface CallOptions {
  /** On whose behalf the model is called. */
  session: Session;
  signal: AbortSignal;
  onDelta?: OnDelta;
}

/** The configured models, as corrected by what their providers have answered since start-up. */
export class Models {
  private readonly lessons = new Map<string, Lessons>();

  constructor(
    private readonly base: Base,
    private readonly env: Environment,
    private readonly onSpending: (spending: Spending) => void,
  ) {
    base.events.config.on(({ changed }) => changed("models") && this.lessons.clear());
  }

  get(ref: string): Model {
    return applyLessons(describeModel(this.base.config(), this.env, ref), this.lessons.get(ref));
  }

  /** The model that a session's next turn starts on. */
  of(session: Pick<Session, "agentId" | "model">): Model {
    return this.get(chainOf(this.base.config(), session)[0]);
  }

  /** Every model that the configuration names. */
  list(): Model[] {
    const config = this.base.config();
    const refs = [
      ...agentIds(config).flatMap((agentId) => chainOf(config, { agentId, model: null })),
      ...configuredModels(config),
      ...Object.keys(config.agents.defaults.models),
    ];
    return [...new Set(refs)].filter((ref) => hasProvider(config, ref)).map((ref) => this.get(ref));
  }

  /** The reference that a person means by a name, if they may be taken to mean one. */
  find(name: string): string | undefined {
    const ref = findRef(this.base.config(), name);
    return ref && !ref.endsWith("/") && hasProvider(this.base.config(), ref) ? ref : undefined;
  }

  choose(name: string): string {
    const ref = this.find(name);
    if (ref) return ref;
    const choices = this.list().map((model) => model.ref);
    throw new GatewayError(
      "bad_request",
      `There is no model "${name}". Try ${choices.join(", ")}.`,
    );
  }

  learn({ ref }: Model, lessons: Lessons): void {
    this.lessons.set(ref, { ...this.lessons.get(ref), ...lessons });
  }

  /** One call, without retries. It fails with a `ModelError`, or with the signal's reason. */
  async call(model: Model, request: ModelRequest, options: CallOptions): Promise<AssistantMessage> {
    const { session } = options;
    try {
      if (!model.endpoint) return await this.stream(model, request, options);
      return await metered(
        request,
        options.onDelta,
        (onDelta) => this.stream(model, request, { ...options, onDelta }),
        (usage) => this.onSpending({ session, messages: request.messages, model, usage }),
      );
    } catch (thrown) {
      options.signal.throwIfAborted();
      const err = toModelError(model, thrown);
      const sizes = { estimate: estimateRequest(request), maxTokens: request.maxTokens };
      const known = applyLessons(model, this.lessons.get(model.ref));
      this.learn(model, learnFromFailure(known, err.failure, sizes));
      this.base.log.warn({ err, key: session.key, model: model.ref }, "model call failed");
      throw err;
    }
  }

  private async stream(
    model: Model,
    request: ModelRequest,
    { signal, onDelta = () => {} }: CallOptions,
  ): Promise<AssistantMessage> {
    signal.throwIfAborted();
    if (!model.endpoint) {
      const reply = answerOffline(request.messages);
      onDelta("text", textOf(reply));
      return reply;
    }

    const { stallSeconds } = this.base.config().agents.defaults;
    const message = `it was silent for ${stallSeconds} seconds`;
    const stalled = (): Error => new ModelError(model, { kind: "timeout", message });
    const provider = await PROVIDERS[model.endpoint.api](model.endpoint, model.id);
    return withDeadline(signal, stallSeconds * 1000, stalled, async (abortSignal, timer) => {
      const { stream } = await provider.doStream({ ...toCallOptions(request), abortSignal });
      const parts = stream as unknown as AsyncIterable<LanguageModelV3StreamPart>;
      return readReply(model, postponing(parts, timer), onDelta);
    });
  }
}

async function* postponing<T>(parts: AsyncIterable<T>, timer: NodeJS.Timeout): AsyncGenerator<T> {
  for await (const part of parts) {
    timer.refresh();
    yield part;
  }
}
