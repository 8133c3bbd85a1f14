import type { StoredMessage } from "../core/entries";
import { type ToolCallBlock, isHumanMessage, toolCallsOf } from "../core/messages";

/** A user's message, or an assistant's with the results of its calls. No cut passes through one. */
export interface Group {
  lead: StoredMessage;
  calls: { call: ToolCallBlock; result?: StoredMessage }[];
}

/** Ids repeat, so a result answers the first open call of its id. One without a call is dropped. */
export function toGroups(entries: StoredMessage[]): Group[] {
  const groups: Group[] = [];
  for (const entry of entries) {
    const { message } = entry;
    if (message.role !== "toolResult") {
      groups.push({ lead: entry, calls: toolCallsOf(message).map((call) => ({ call })) });
      continue;
    }
    const open = groups.at(-1)?.calls.find((c) => !c.result && c.call.id === message.toolCallId);
    if (open) open.result = entry;
  }
  return groups;
}

export const entriesOf = ({ lead, calls }: Group): StoredMessage[] => [
  lead,
  ...calls.flatMap(({ result }) => result ?? []),
];

export const isRequest = (group: Group): boolean => isHumanMessage(group.lead.message);

export const openCalls = (group?: Group): ToolCallBlock[] =>
  group?.calls.flatMap(({ call, result }) => (result ? [] : call)) ?? [];

export const OUTCOME_UNKNOWN =
  "This call was interrupted and its outcome is unknown. Check before you repeat it.";
