import type { StoredMessage } from "../../core/entries";
import { estimateMessage, estimateReasoning } from "../../models/estimate";
import { type Group, entriesOf, isRequest, openCalls } from "../groups";
import { shorten } from "../shorten";

const SHORTEST = 100;
// What it costs to close a call that has no result.
const OPEN_CALL = 30;

export interface Cut {
  /** How many of the oldest groups are summarised. The rest are the tail. */
  at: number;
  /** The parts of the tail's messages are cut to this many characters. */
  length: number;
}

export function weigh(group: Group, length = Infinity): number {
  const size = (entry: StoredMessage): number => {
    const { message } = length === Infinity ? entry : shorten(entry, length);
    // Some models are sent the reasoning behind their tool calls even after a compaction.
    return estimateMessage(message) + (group.calls.length > 0 ? estimateReasoning(message) : 0);
  };
  return entriesOf(group).reduce((sum, e) => sum + size(e), OPEN_CALL * openCalls(group).length);
}

/**
 * Keeps the newest whole groups that fit the budget, shortening oversized ones. While a turn is
 * under way its newest group stays whatever the budget, if it is the request or awaits results.
 */
export function findCut(groups: Group[], budget: number, underWay: boolean): Cut {
  const newest = groups.at(-1);
  if (!newest) return { at: 0, length: Infinity };

  // At four characters a token, no one part takes more than half of the tail.
  let length = Math.max(SHORTEST, 2 * budget);
  while (length > SHORTEST && weigh(newest, length) > budget) {
    length = Math.max(SHORTEST, Math.floor(length / 2));
  }

  let [at, room] = [groups.length, budget];
  for (const group of groups.toReversed()) {
    const stays = group === newest && underWay && (isRequest(group) || openCalls(group).length > 0);
    room -= weigh(group, length);
    if (room < 0 && !stays) break;
    at--;
  }
  return { at, length };
}
