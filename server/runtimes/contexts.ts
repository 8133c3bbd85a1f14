import { type Active, readActive } from "../context/history";
import { type Breakdown, breakDown } from "../context/breakdown";
import type { Compactor } from "../context/compaction/compactor";
import type { Target } from "../context/derive";
import type { Outcome } from "../context/compaction/request";
import { type Source, type UserMessage, textOf } from "../core/messages";
import type { Session } from "../core/session";
import type { Model } from "../models/catalog";
import type { Models } from "../models/models";
import type { Preamble } from "../models/request";
import type { Base } from "../store/base";
import type { Tool } from "../tools/tool";

export interface Equipment extends Preamble {
  tools: Tool[];
}

/** The system prompt and tools of a session, for a model with the given window. */
export type Equip = (session: Session, window: number, opener?: UserMessage) => Promise<Equipment>;

export interface Recalled {
  text: string;
  sources: Source[];
}

/** What other conversations say about a message. */
export type Remember = (
  session: Session,
  text: string,
  window: number,
) => Promise<Recalled | undefined>;

/** What sets one turn apart: the message that began it, and what was recalled for it. */
export interface Cue {
  opener?: UserMessage;
  recalled?: Recalled;
}

/** In estimated tokens. The rate drifts with each answer, and the system prompt must not follow it. */
const steadyWindow = ({ window, rate }: Model): number =>
  window / Math.max(1, Math.ceil(rate - 0.25));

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
    private readonly remember: Remember,
  ) {}

  async cue({ session, entries }: Active): Promise<Cue> {
    const opener = entries.map(({ message }) => message).findLast((m) => m.role === "user");
    // A resumed turn's opening may have been compacted away, and then nobody vouches for it.
    if (!opener) return { opener: { role: "user", content: [], synthetic: true } };
    if (opener.synthetic) return { opener };
    const window = steadyWindow(this.models.of(session));
    return { opener, recalled: await this.remember(session, textOf(opener), window) };
  }

  async target(
    session: Session,
    model: Model = this.models.of(session),
    { opener, recalled }: Cue = {},
  ): Promise<Equipped> {
    const preamble = await this.equip(session, steadyWindow(model), opener);
    const pruning = this.base.config().agents.defaults.contextPruning;
    return { model, preamble, pruning, addendum: recalled?.text };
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
