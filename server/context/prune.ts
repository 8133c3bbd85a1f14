import type { PruningConfig } from "../config/agents";
import type { StoredMessage } from "../core/entries";
import type { Block } from "../core/messages";
import type { Model } from "../models/catalog";
import { estimateMessage } from "../models/estimate";
import { clear, shorten } from "./shorten";

// Pruning depends on the transcript alone. So between two steps each request extends the one before,
// with no state to keep, and a provider's prompt cache goes on working.

const PROTECTED_TURNS = 3;
const TRIM_ABOVE = 4000;
const TRIM_TO = 3000;
const LARGE_ARGUMENTS = 300;
const STEPS_PER_WINDOW = 8;

type IsChosen = (toolName: string) => boolean;

const size = (entry: StoredMessage): number => estimateMessage(entry.message);

function choose({ allow, deny }: PruningConfig["tools"]): IsChosen {
  const toPattern = (glob: string): RegExp =>
    new RegExp(`^${glob.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`, "i");
  const [allowed, denied] = [allow.map(toPattern), deny.map(toPattern)];
  return (name) =>
    !denied.some((p) => p.test(name)) && (allow.length === 0 || allowed.some((p) => p.test(name)));
}

/** How many of the first `end` entries precede their last assistant turns. */
function unprotected(entries: StoredMessage[], end: number): number {
  let turns = 0;
  for (let i = end - 1; i >= 0; i--) {
    if (entries[i]?.message.role === "assistant" && ++turns === PROTECTED_TURNS) return i;
  }
  return 0;
}

const isResultOf = ({ message }: StoredMessage, isChosen: IsChosen): boolean =>
  message.role === "toolResult" && isChosen(message.toolName);

function mask(entry: StoredMessage, isChosen: IsChosen): StoredMessage {
  const isChosenCall = (block: Block): boolean => block.type === "toolCall" && isChosen(block.name);
  if (entry.message.role === "assistant") return shorten(entry, LARGE_ARGUMENTS, isChosenCall);
  if (!isResultOf(entry, isChosen)) return entry;
  const cleared = clear(entry);
  return size(cleared) < size(entry) ? cleared : entry;
}

function inBatches(entries: StoredMessage[], isChosen: IsChosen, model: Model): StoredMessage[] {
  const masked: StoredMessage[] = [];
  let [frontier, saved] = [0, 0];
  for (const entry of entries.slice(0, unprotected(entries, entries.length))) {
    const smaller = mask(entry, isChosen);
    masked.push(smaller);
    saved += size(entry) - size(smaller);
    if (saved >= model.window / STEPS_PER_WINDOW) [frontier, saved] = [masked.length, 0];
  }
  return [...masked.slice(0, frontier), ...entries.slice(frontier)];
}

function afterPause(
  entries: StoredMessage[],
  isChosen: IsChosen,
  model: Model,
  ttl: number,
): StoredMessage[] {
  const resumed = entries.findLastIndex(
    (entry, i) =>
      entry.message.role !== "assistant" &&
      entry.timestamp - (entries[i - 1]?.timestamp ?? Infinity) >= ttl,
  );
  const frontier = unprotected(entries, resumed + 1);
  const isOld = (entry: StoredMessage, i: number): boolean =>
    i < frontier && isResultOf(entry, isChosen);
  const trimmed = entries.map((entry, i) =>
    isOld(entry, i) && shorten(entry, TRIM_ABOVE) !== entry ? shorten(entry, TRIM_TO) : entry,
  );

  let excess = trimmed.slice(0, resumed + 1).reduce((sum, e) => sum + size(e), -model.window / 2);
  return trimmed.map((entry, i) => {
    if (excess <= 0 || !isOld(entry, i)) return entry;
    const smaller = mask(entry, isChosen);
    excess -= size(entry) - size(smaller);
    return smaller;
  });
}

/** Trims old tool results for one request. Entries that it leaves alone are returned as they are. */
export function prune(
  entries: StoredMessage[],
  config: PruningConfig,
  model: Model,
): StoredMessage[] {
  if (config.mode === "off") return entries;
  const isChosen = choose(config.tools);
  return config.mode === "batch"
    ? inBatches(entries, isChosen, model)
    : afterPause(entries, isChosen, model, config.ttl);
}
