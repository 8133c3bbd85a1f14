import type { CompactionReason } from "../../core/entries";
import type { Model } from "../../models/catalog";
import type { Plugins } from "../../plugins/plugins";
import type { Sessions } from "../../sessions/sessions";
import type { Base } from "../../store/base";
import type { Active } from "../history";
import type { Target } from "../derive";
import type { Progress } from "./summariser";
import type { SummaryWriter } from "./writer";

export interface Outcome {
  status: "done" | "skipped" | "failed";
  tokensBefore: number;
  tokensAfter: number;
  /** Why it was skipped or failed, or is only an extract. */
  reason?: string;
}

export interface Order {
  reason: CompactionReason;
  target: Target;
  instructions?: string;
}

/** What the workers know about a session's compaction, which can change while it runs. */
export interface Standing {
  signal: AbortSignal;
  /** A turn cannot go on without it, so an extract is better than nothing. */
  isNeeded(): boolean;
  /** Why the summariser is not worth waiting for now. */
  hopeless?: Error;
  /** The summary so far of the given stretch of history, from an earlier attempt if there was one. */
  progress(stretch: string, previous: string): Progress;
  failed(error: unknown): void;
}

/** Lets the agent save notes from a context that is about to be compacted. It never fails. */
export type Flush = (active: Active, model: Model, signal: AbortSignal) => Promise<void>;

export interface Workshop {
  base: Base;
  sessions: Sessions;
  plugins: Plugins;
  writer: SummaryWriter;
  flush: Flush;
}
