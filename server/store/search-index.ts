import type { Entry } from "../core/entries";
import { textOf, toolCallsOf } from "../core/messages";
import { foldForSearch } from "../core/terms";
import type { Database, Transaction } from "./database";

/** A transcript's id as one token, so that the index itself narrows a search to it. */
const scopeOf = (sessionId: string): string => `s${sessionId.replace(/[^a-z0-9]/gi, "")}0`;

const phrase = (text: string): string => `"${foldForSearch(text).replace(/["\0]/g, " ")}"`;

/** Adds a message to the full-text index. A trigger removes it. */
export async function indexEntry(
  tx: Transaction,
  sessionId: string,
  seq: number,
  entry: Entry,
): Promise<void> {
  if (entry.type !== "message") return;
  const { message } = entry;
  const isResult = message.role === "toolResult";
  const calls = toolCallsOf(message).flatMap((call) => [call.name, ...leaves(call.arguments)]);
  const speech = foldForSearch(isResult ? "" : textOf(message));
  const tools = foldForSearch(isResult ? textOf(message) : calls.join("\n"));
  await tx.$executeRaw`INSERT INTO EntryIndex (rowid, scope, speech, tools)
    VALUES (${BigInt(seq)}, ${scopeOf(sessionId)}, ${speech}, ${tools})`;
}

const leaves = (value: unknown): string[] =>
  typeof value === "object" && value !== null
    ? Object.values(value).flatMap(leaves)
    : [String(value)];

export class SearchIndex {
  constructor(private readonly db: Database) {}

  /** The `seq` of the messages that hold any of the phrases, best first. No character is syntax. */
  async search(sessionIds: string[], phrases: string[], limit: number): Promise<number[]> {
    if (phrases.length === 0) return [];
    const scopes = sessionIds.map(scopeOf).join(" OR ");
    const match = `scope:(${scopes}) AND {speech tools}:(${phrases.map(phrase).join(" OR ")})`;
    const rows = await this.db.$queryRaw<{ seq: bigint | number }[]>`
      SELECT rowid AS seq FROM EntryIndex WHERE EntryIndex MATCH ${match}
      ORDER BY bm25(EntryIndex, 0, 2, 1) LIMIT ${BigInt(limit)}`;
    return rows.map(({ seq }) => Number(seq));
  }
}
