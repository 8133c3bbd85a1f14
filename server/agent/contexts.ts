import { readActive } from "../compaction/active";
import { type Breakdown, breakDown } from "../compaction/breakdown";
import type { Compactor } from "../compaction/compactor";
import type { Target } from "../compaction/context";
import type { Outcome } from "../compaction/job";
import type { Session } from "../core/session";
import type { Model } from "../models/catalog";
import type { Models } from "../models/models";
import type { Preamble } from "../models/request";
import type { Base } from "../store/base";
import type { Tool } from "./tool";

export interface Equipment extends Preamble {
  tools: Tool[];
}

/** The system prompt and tools of a session, for a model with the given window. */
export type Equip = (session: Session, window: number) => Promise<Equipment>;

export interface Equipped extends Target {
  preamble: Equipment;
}

/** A session's context as its next turn would have it. */
export class Contexts {
  constructor(
    private readonly base: Base,
    private readonly models: Models,
    private readonly compactor: Compactor,
    private readonly equip: Equip,
  ) {}

  async target(session: Session, model: Model = this.models.of(session)): Promise<Equipped> {
    const preamble = await this.equip(session, model.window / model.rate);
    return { model, preamble, pruning: this.base.config().agents.defaults.contextPruning };
  }

  async breakdown(session: Session): Promise<Breakdown> {
    const active = await readActive(this.base.stores.of(session.key), session);
    const { compaction } = this.base.config().agents.defaults;
    return breakDown(active, await this.target(session), compaction);
  }

  async compact(session: Session, instructions?: string): Promise<Outcome> {
    const target = await this.target(session);
    return this.compactor.force(session, { reason: "manual", target, instructions });
  }
}
