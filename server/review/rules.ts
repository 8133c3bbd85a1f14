import type { Message } from "../core/messages";
import type { Figures, FlagKind } from "../core/review";
import { isRepeat } from "../runtimes/repeats";

const FAILURES_IN_A_ROW = 3;
const CALLS_IN_A_LOOP = 100;
/** A turn below both is never unusual, however cheap the others are. */
const NOTABLE = { microdollars: 500_000, tokens: 500_000 };
const TIMES_THE_AVERAGE = 10;

type Spent = Pick<Figures, "tokens" | "microdollars">;

/** Follows the tool results of one turn. */
export class ToolWatch {
  private calls = 0;
  private failures = 0;

  flagsFor(message: Message): FlagKind[] {
    if (message.role !== "toolResult") return [];
    const { approval = "allowed", isError } = message;
    if (approval !== "allowed") return approval === "withdrawn" ? [] : ["denied"];
    this.calls++;
    this.failures = isError ? this.failures + 1 : 0;
    return [
      ...(this.failures >= FAILURES_IN_A_ROW ? ["tools" as const] : []),
      ...(this.calls >= CALLS_IN_A_LOOP || isRepeat(message) ? ["loop" as const] : []),
    ];
  }
}

/** A turn on models without a price is measured in tokens. */
const measureOf = (turn: Spent): keyof Spent => (turn.microdollars > 0 ? "microdollars" : "tokens");

export const isNotable = (turn: Spent): boolean =>
  turn[measureOf(turn)] >= NOTABLE[measureOf(turn)];

export const isFarAbove = (turn: Spent, average: Spent): boolean =>
  turn[measureOf(turn)] >= TIMES_THE_AVERAGE * average[measureOf(turn)];
