import { sliceText } from "../core/text";
import type { OnDelta } from "./reply";

const [OPEN, CLOSE] = ["<think>", "</think>"];
/** Of white space before the tag. It bounds what is held back. */
const LONGEST_LEAD = 64;

/** For a text that was stored whole. */
export function withoutThinkTags(text: string): string {
  if (!text.trimStart().startsWith(OPEN)) return text;
  const end = text.indexOf(CLOSE);
  return end < 0 ? "" : text.slice(end + CLOSE.length).trimStart();
}

/**
 * A server without a reasoning parser leaves the model's thoughts at the start of its text. This
 * parts the two as they stream, wherever the pieces happen to end.
 */
export class ThinkTags {
  private state: "before" | "inside" | "after" | "text" = "before";
  private held = "";

  constructor(private readonly emit: OnDelta) {}

  push(piece: string): void {
    if (this.state === "text") return this.emit("text", piece);
    this.held += piece;
    if (this.state === "before") {
      const start = this.held.trimStart();
      if (start.startsWith(OPEN)) [this.state, this.held] = ["inside", start.slice(OPEN.length)];
      else if (!OPEN.startsWith(start) || this.held.length > LONGEST_LEAD) this.end();
    }
    if (this.state === "inside") {
      const end = this.held.indexOf(CLOSE);
      const thought = sliceText(this.held, 0, end < 0 ? this.held.length - CLOSE.length : end);
      if (thought) this.emit("thinking", thought);
      this.held = this.held.slice(thought.length + (end < 0 ? 0 : CLOSE.length));
      if (end >= 0) this.state = "after";
    }
    if (this.state === "after" && (this.held = this.held.trimStart())) {
      // Another thought may follow.
      this.state = "before";
      this.push("");
    }
  }

  /** Gives up what is held back. All that follows is text. */
  end(): void {
    const { state, held } = this;
    [this.state, this.held] = ["text", ""];
    if (held) this.emit(state === "inside" ? "thinking" : "text", held);
  }
}
