import type { Environment } from "../config/load";
import { agentIds } from "../config/schema";
import { withDeadline } from "../core/abort";
import { GatewayError } from "../core/errors";
import { type AssistantMessage, type UserMessage, textOf } from "../core/messages";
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
import { streamCodex } from "../runtimes/codex/client";
import { estimateRequest } from "./estimate";
import { ModelError, toModelError } from "./failure";
import { type Lessons, applyLessons, learnFromFailure } from "./learning";
import { answerOffline } from "./offline";
import { type Call, PROVIDERS, type Parts } from "./providers";
import { type OnDelta, readReply } from "./reply";
import type { ModelRequest } from "./request";
import { type Spending, metered } from "./spending";

export interface CallOptions {
  /** On whose behalf the model is called. */
  session: Session;
  signal: AbortSignal;
  onDelta?: OnDelta;
  /** Set when the call answers in the conversation, and is not housekeeping such as a summary. */
  turn?: { opener?: UserMessage };
}

/** Refuses a session that may not use Codex. Otherwise gives the folder that it works in. */
export type AdmitToCodex = (session: Session, opener?: UserMessage) => Promise<string>;

/** The configured models, as corrected by what their providers have answered since start-up. */
export class Models {
  private readonly lessons = new Map<string, Lessons>();

  constructor(
    private readonly base: Base,
    private readonly env: Environment,
    private readonly onSpending: (spending: Spending) => void,
    private readonly admitToCodex: AdmitToCodex,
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
      if (thrown instanceof GatewayError && !(thrown instanceof ModelError)) throw thrown;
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
    { session, signal, turn, onDelta = () => {} }: CallOptions,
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
    const call = { model, endpoint: model.endpoint, request, session, env: this.env };
    return withDeadline(signal, stallSeconds * 1000, stalled, (signal, timer) =>
      readReply(model, postponing(this.partsOf({ ...call, signal }, turn), timer), onDelta),
    );
  }

  private async *partsOf(call: Call, turn: CallOptions["turn"]): Parts {
    const { api } = call.endpoint;
    if (api !== "codex") return yield* PROVIDERS[api](call);
    const cwd = await this.admitToCodex(call.session, turn?.opener);
    yield* streamCodex(call, this.base.config().models.codex, { cwd, isTurn: turn !== undefined });
  }
}

async function* postponing<T>(parts: AsyncIterable<T>, timer: NodeJS.Timeout): AsyncGenerator<T> {
  for await (const part of parts) {
    timer.refresh();
    yield part;
  }
}
