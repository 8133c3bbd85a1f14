import type { Entry } from "../core/entries";
import { isHumanMessage, textOf } from "../core/messages";

const LONG = 24;
const WINDOW_MS = 60_000;

/** Leaves out a long message that its sender had just sent, as a channel's retries make them. */
export function withoutRepeats(entries: Entry[]): Entry[] {
  const lastSeen = new Map<string, number>();
  return entries.filter((entry) => {
    if (entry.type !== "message" || !isHumanMessage(entry.message)) return true;
    if (textOf(entry.message).length < LONG) return true;
    const key = JSON.stringify([entry.message.author?.id, entry.message.content]);
    const previous = lastSeen.get(key) ?? -Infinity;
    lastSeen.set(key, entry.timestamp);
    return entry.timestamp - previous > WINDOW_MS;
  });
}
