// What forgetting leaves of an entry.
import { pick } from "es-toolkit";
import type { CompactionEntry } from "./entries";
import { FORGOTTEN, type Message, textBlock, toolCallsOf } from "./messages";

/** What is left keeps the turn's shape: who spoke, and the calls that results answer. */
export function emptied(message: Message): Message {
  const forgotten = true;
  if (message.role === "user") {
    return { ...pick(message, ["role", "author", "synthetic"]), content: [], forgotten };
  }
  if (message.role === "toolResult") {
    const call = pick(message, ["role", "toolCallId", "toolName", "isError", "outside"]);
    return { ...call, content: [textBlock(FORGOTTEN)], forgotten };
  }
  const content = toolCallsOf(message).map(({ type, id, name }) => ({
    type,
    id,
    name,
    arguments: {},
  }));
  const reply = pick(message, ["role", "provider", "model", "stopReason", "usage"]);
  return { ...reply, content, forgotten };
}

export const blanked = (entry: CompactionEntry): CompactionEntry => ({
  ...pick(entry, ["type", "id", "timestamp", "firstKeptEntryId", "reason", "shortened"]),
  ...pick(entry, ["tokensBefore", "tokensAfter"]),
  summary: "",
  model: null,
  ledger: { pins: [], items: [], omitted: 0 },
  outdated: true,
});
