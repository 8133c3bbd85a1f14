import type { Environment } from "../config/load";
import { type GetConfig, agentIds } from "../config/schema";
import { GatewayError } from "../core/errors";
import type { Events } from "../core/events";
import type { Session } from "../core/session";
import {
  type Model,
  chainOf,
  configuredModels,
  describeModel,
  findRef,
  hasProvider,
} from "./catalog";
import type { Classification } from "./classify";
import { estimateRequest } from "./estimate";
import { type Lessons, applyLessons, learnFromFailure } from "./learning";
import type { ModelRequest } from "./request";

interface Dependencies {
  config: GetConfig;
  events: Events;
  env: Environment;
}

/** The configured models, as corrected by what their providers have answered since start-up. */
export class Models {
  private readonly lessons = new Map<string, Lessons>();

  constructor(private readonly deps: Dependencies) {
    deps.events.config.on(({ changed }) => changed("models") && this.lessons.clear());
  }

  get(ref: string): Model {
    return applyLessons(
      describeModel(this.deps.config(), this.deps.env, ref),
      this.lessons.get(ref),
    );
  }

  /** The model that a session's next turn starts on. */
  of(session: Pick<Session, "agentId" | "model">): Model {
    return this.get(chainOf(this.deps.config(), session)[0]);
  }

  /** Every model that the configuration names. */
  list(): Model[] {
    const config = this.deps.config();
    const refs = [
      ...agentIds(config).flatMap((agentId) => chainOf(config, { agentId, model: null })),
      ...configuredModels(config),
      ...Object.keys(config.agents.defaults.models),
    ];
    return [...new Set(refs)].filter((ref) => hasProvider(config, ref)).map((ref) => this.get(ref));
  }

  /** The reference that a person means by a name, if they may be taken to mean one. */
  find(name: string): string | undefined {
    const ref = findRef(this.deps.config(), name);
    return ref && !ref.endsWith("/") && hasProvider(this.deps.config(), ref) ? ref : undefined;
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

  learnFromFailure(model: Model, request: ModelRequest, failure: Classification): void {
    const sizes = { estimate: estimateRequest(request), maxTokens: request.maxTokens };
    const known = applyLessons(model, this.lessons.get(model.ref));
    this.learn(model, learnFromFailure(known, failure, sizes));
  }
}
