import type { ChatEvent, Delay, PartialReply } from "../core/events";
import { NO_REPLY } from "../core/messages";

const LONGEST_HELD = 64;

/** The reply as it streams. Text that could still turn out to be a silent reply is held back. */
export class ReplyStream {
  shown: PartialReply = { text: "", thinking: "" };
  delay: Delay | null = null;
  private held = "";

  constructor(private readonly emit: (event: ChatEvent) => void) {}

  readonly grow = (part: keyof PartialReply, piece: string): void => {
    let delta = piece;
    if (part === "text" && this.shown.text === "") {
      this.held += piece;
      if (this.held.length < LONGEST_HELD && NO_REPLY.startsWith(this.held.trim().toUpperCase()))
        return;
      delta = this.held;
    }
    this.shown[part] += delta;
    if (delta) this.emit({ type: "draft.grew", part, delta });
  };

  setDelay(delay: Delay | null): void {
    if (delay ?? this.delay) this.emit({ type: "delay.changed", delay });
    this.delay = delay;
  }

  /** Once the reply is stored, or given up for another attempt. */
  drop(): void {
    if (this.shown.text || this.shown.thinking) this.emit({ type: "draft.dropped" });
    this.shown = { text: "", thinking: "" };
    this.held = "";
  }
}
