import type { Target } from "../context/derive";
import type { Recalled } from "../context/remember";
import type { AssistantMessage } from "../core/messages";
import type { Principals } from "../core/run";
import type { Delegation } from "../tools/tool";
import type { ReplyStream } from "./reply-stream";
import type { TurnHistory } from "./turn-history";

/** A turn under way. */
export interface Turn {
  principals: Principals;
  history: TurnHistory;
  stream: ReplyStream;
  signal: AbortSignal;
  delegation: Delegation;
  recalled?: Recalled;
  /** The model calls so far, on whichever models. */
  steps: number;
}

/** A model's reply, with what its request was built for. */
export interface Answer {
  reply: AssistantMessage;
  target: Target;
}

/** What answers a turn: Tacet's own loop, or a program that has one of its own. */
export interface Runtime {
  /**
   * Goes on from whatever the transcript holds, so it also resumes a turn or takes one over from
   * a model that failed. It stores its tool calls and results, and returns the final reply unstored.
   */
  run(turn: Turn, ref: string): Promise<Answer>;
}
