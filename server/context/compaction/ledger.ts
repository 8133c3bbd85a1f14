import type { Ledger, LedgerItem, StoredMessage } from "../../core/entries";
import {
  type Message,
  type ToolCallBlock,
  leavesOf,
  textOf,
  toolCallsOf,
} from "../../core/messages";
import { pace } from "../../core/pace";
import { oneLine } from "../../core/text";
import { estimateText } from "../../models/estimate";
import { type Group, entriesOf, toGroups } from "../groups";
import { ledgerLine, pinLine } from "../head";
import { findIdentifiers, partsOf, settingOf } from "./identifiers";

const CHANGES_A_FILE = /write|edit|patch|create|delete|move|rename/i;
// The headings, and the line that counts what was left out.
const FRAME = 50;
// More of one source than this never fit, so further ones are only counted.
const MOST_ITEMS = 2000;

/** What users wrote comes first. What the assistant used counts for more than what it only saw. */
const SOURCES: LedgerItem["source"][] = ["user", "assistant", "toolResult"];

const sourceOf = (message: Message): LedgerItem["source"] =>
  message.role === "user" && message.synthetic ? "toolResult" : message.role;

function pathOf({ arguments: input }: ToolCallBlock): string | undefined {
  const path = input.path ?? input.file_path ?? input.file;
  return typeof path === "string" ? oneLine(path, 200) : undefined;
}

function* outcomesOf({ calls }: Group): Generator<LedgerItem> {
  for (const { call, result } of calls.toReversed()) {
    if (result?.message.role !== "toolResult") continue;
    const path = pathOf(call);
    if (result.message.isError) {
      const value = `${call.name} ${path ?? oneLine(JSON.stringify(call.arguments), 80)}`;
      const setting = oneLine(textOf(result.message), 80);
      yield { kind: "failure", value, setting, source: "assistant" };
    } else if (path && CHANGES_A_FILE.test(call.name)) {
      yield { kind: "file", value: path, setting: "", source: "assistant" };
    }
  }
}

/** Items by their source, each newest first. */
class Findings {
  private readonly seen = new Set<string>();
  private readonly items = new Map(
    SOURCES.map((source) => [source, new Map<string, LedgerItem>()]),
  );

  get count(): number {
    return this.seen.size;
  }

  add(item: Omit<LedgerItem, "setting">, setting: () => string): void {
    const key = `${item.kind} ${item.value}`;
    const items = this.items.get(item.source);
    this.seen.add(key);
    if (!items || items.has(key) || items.size === MOST_ITEMS) return;
    items.set(key, { ...item, setting: setting() });
  }

  ranked(): LedgerItem[] {
    const best = new Map<string, LedgerItem>();
    for (const items of this.items.values()) {
      for (const [key, item] of items) if (!best.has(key)) best.set(key, item);
    }
    return [...best.values()];
  }
}

export interface LedgerInput {
  span: StoredMessage[];
  previous?: Ledger;
  pins: string[];
  keepsIdentifiers: boolean;
  /** In estimated tokens. */
  budget: number;
}

export async function buildLedger(input: LedgerInput): Promise<Ledger> {
  const { span, previous, pins, keepsIdentifiers, budget } = input;
  const findings = new Findings();
  const breathe = pace();

  for (const group of toGroups(span).reverse()) {
    for (const item of outcomesOf(group)) findings.add(item, () => item.setting);
    for (const { message } of keepsIdentifiers ? entriesOf(group).reverse() : []) {
      const text = [textOf(message), ...toolCallsOf(message).flatMap(leavesOf)].join("\n");
      const source = sourceOf(message);
      for (const { 0: part, index } of partsOf(text)) {
        for (const { value, index: at } of findIdentifiers(part)) {
          const item = { kind: "identifier" as const, value, source };
          findings.add(item, () => settingOf(text, { value, index: index + at }));
        }
        await breathe();
      }
    }
  }
  for (const item of previous?.items ?? []) {
    if (keepsIdentifiers || item.kind !== "identifier") findings.add(item, () => item.setting);
  }

  let room = budget - FRAME - estimateText(pins.map(pinLine).join("\n"));
  const items = findings.ranked().filter((item) => {
    const cost = estimateText(`${ledgerLine(item)}\n`);
    if (cost > room) return false;
    room -= cost;
    return true;
  });
  return { pins, items, omitted: (previous?.omitted ?? 0) + findings.count - items.length };
}
