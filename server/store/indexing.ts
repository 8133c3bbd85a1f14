import { setImmediate as yieldToOthers } from "node:timers/promises";
import { range } from "es-toolkit";
import { type MessageEntry, type Stored, isMessageEntry } from "../core/entries";
import {
  type Message,
  errorTextOf,
  leavesOf,
  systemTextOf,
  textOf,
  toolCallsOf,
} from "../core/messages";
import { type Piece, piecesOf } from "../core/pieces";
import { indexText } from "../core/terms";
import { Prisma } from "./generated/client";
import { listInSql } from "./match";
import type { RawSql } from "./raw-sql";

const { sql } = Prisma;

/** In `IndexPiece.indexed`. Were it merely waiting, it would be indexed again meanwhile. */
const TAKEN_OUT = 2;

// A row's id is its entry's `seq` above its transcript's `number`. So a search tells who may see a
// message from the id alone, without a look-up for each of a common word's many rows.
export const SHIFT = Prisma.raw("28");
export const NUMBER = Prisma.raw(`(EntryIndex.rowid & ${2 ** 28 - 1})`);
/** A further piece of a long message has its own id less this in place of the `seq`, so below zero. */
export const PIECES = Prisma.raw("(1 << 34)");

/** What these say is a query or a copy, and would crowd out the message that it came from. */
export const LOOK_UPS = new Set([
  "files",
  "recall",
  "sessions_search",
  "sessions_history",
  "memory_search",
]);

function toolTextOf(message: Message): string {
  if (message.role === "toolResult") return LOOK_UPS.has(message.toolName) ? "" : textOf(message);
  if (message.role === "user") return systemTextOf(message);
  const calls = toolCallsOf(message)
    .filter((call) => !LOOK_UPS.has(call.name))
    .flatMap((call) => [call.name, ...leavesOf(call)]);
  return [...calls, errorTextOf(message)].join("\n");
}

interface Texts {
  speaker: Piece[];
  at: number;
  speech: Piece[];
  tools: Piece[];
}

const textsOf = ({ timestamp, message }: MessageEntry): Texts => ({
  speaker: piecesOf((message.role === "user" && message.author?.name) || ""),
  at: timestamp,
  speech: piecesOf(message.role === "toolResult" ? "" : textOf(message)),
  tools: piecesOf(toolTextOf(message)),
});

function toRow(place: Prisma.Sql, texts: Texts, part: number): Prisma.Sql {
  const speech = indexText(texts.speech[part]?.text ?? "");
  const tools = indexText(texts.tools[part]?.text ?? "");
  const speaker = indexText(texts.speaker[0]?.text ?? "");
  return sql`(${place}, ${speaker.stems}, ${texts.at}, ${speech.stems}, ${speech.forms}, ${tools.stems})`;
}

function insertRows(raw: RawSql, sessionId: string, rows: Prisma.Sql[]): void {
  raw.run(sql`INSERT INTO EntryIndex (rowid, speaker, at, speech, forms, tools)
    SELECT column1 << ${SHIFT} | number, column2, column3, column4, column5, column6
    FROM Transcript, (VALUES ${Prisma.join(rows)}) WHERE sessionId = ${sessionId}`);
}

function deleteRow(raw: RawSql, place: Prisma.Sql): void {
  raw.run(sql`DELETE FROM EntryIndex
    WHERE rowid BETWEEN ${place} << ${SHIFT} AND (${place} + 1 << ${SHIFT}) - 1`);
}

/**
 * Adds the messages among the entries to the full-text index. Triggers remove them. Of a long
 * message it adds the first piece, and leaves the others to `indexPieces`.
 */
export function indexEntries(raw: RawSql, sessionId: string, entries: Stored[]): void {
  const rows = entries.filter(isMessageEntry).map((entry) => {
    const texts = textsOf(entry);
    const parts = range(1, Math.max(texts.speech.length, texts.tools.length));
    if (parts.length > 0) {
      raw.run(
        sql`INSERT INTO IndexPiece (seq, part) SELECT ${entry.seq}, value FROM json_each(${parts})`,
      );
    }
    return toRow(sql`${entry.seq}`, texts, 0);
  });
  if (rows.length > 0) insertRows(raw, sessionId, rows);
}

export function unindexEntry(raw: RawSql, seq: number): void {
  raw.run(sql`DELETE FROM IndexPiece WHERE seq = ${seq}`);
  deleteRow(raw, sql`${seq}`);
}

/** Indexes the pieces that are waiting, one at a time. `where` tests a `Transcript` as `t`. */
export async function indexPieces(
  raw: RawSql,
  where = sql`TRUE`,
  signal?: AbortSignal,
): Promise<void> {
  while (!signal?.aborted) {
    const [entry] = await raw.query<{ json: string; sessionId: string; pieces: string }>(sql`
      SELECT json, sessionId, (SELECT json_group_array(json_array(id, part)) FROM IndexPiece
        WHERE seq = Entry.seq AND NOT indexed) AS pieces
      FROM Entry WHERE seq = (SELECT seq FROM IndexPiece CROSS JOIN Entry USING (seq)
        CROSS JOIN Transcript t USING (sessionId) WHERE indexed = 0 AND ${where} LIMIT 1)`);
    if (!entry) return;
    const texts = textsOf(JSON.parse(entry.json) as MessageEntry);
    for (const [id, part] of JSON.parse(entry.pieces) as [number, number][]) {
      await yieldToOthers();
      if (signal?.aborted) return;
      await raw.transaction(() => {
        // If the message was forgotten meanwhile, its pieces have gone. No id is used again.
        const [taken] = raw.run<object>(
          sql`UPDATE IndexPiece SET indexed = 1 WHERE id = ${id} AND NOT indexed RETURNING id`,
        );
        if (taken) insertRows(raw, entry.sessionId, [toRow(sql`${id} - ${PIECES}`, texts, part)]);
      });
    }
  }
}

/**
 * Ahead of removing or rewriting entries, takes their further pieces out, each in a step of its own.
 * If that never comes, `restorePieces` brings them back.
 */
export async function unindexPieces(raw: RawSql, seqs: number[]): Promise<void> {
  const pieces = await raw.query<{ id: number }>(
    sql`SELECT id FROM IndexPiece WHERE seq IN ${listInSql(seqs)}`,
  );
  for (const { id } of pieces) {
    await raw.transaction(() => {
      deleteRow(raw, sql`${id} - ${PIECES}`);
      raw.run(sql`UPDATE IndexPiece SET indexed = ${TAKEN_OUT} WHERE id = ${id}`);
    });
    await yieldToOthers();
  }
}

/** Call it before any work starts. */
export async function restorePieces(raw: RawSql): Promise<void> {
  await raw.query(sql`UPDATE IndexPiece SET indexed = 0 WHERE indexed = ${TAKEN_OUT}`);
}
