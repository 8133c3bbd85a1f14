import { setImmediate as yieldToOthers } from "node:timers/promises";
import { chunk, omit, uniq } from "es-toolkit";
import type { Entry } from "../core/entries";
import { pace } from "../core/pace";
import { spaced } from "../core/terms";
import type { Database } from "./database";
import { Prisma } from "./generated/client";
import { NUMBER, PIECES, SHIFT, indexPieces } from "./indexing";
import { listInSql } from "./match";
import { type TranscriptFilter, condition, isNarrow } from "./transcript-filter";

/** Words next to each other, or the start of one word. */
export type Pattern = { stems: string[] } | { prefix: string };

/** A message, or a piece of a long one, as the index holds it. */
export interface Indexed {
  /** Below zero for a piece after the first. */
  seq: number;
  /** The `seq` of the entry before it in its transcript. */
  previous: number | null;
  speaker: string;
  at: number;
  speech: string;
  forms: string;
  tools: string;
}

/** A row of the index that holds what was sought. */
export interface Holder {
  /** As in `Indexed`. */
  seq: number;
  /** The `seq` of its message, which all the pieces of a long one share. */
  entry: number;
}

/** What a search reads besides the words of people and the agent on a transcript's path. */
export interface Extent {
  includeTools: boolean;
  everyVersion: boolean;
}

export interface Located {
  key: string;
  sessionId: string;
  entry: Entry;
  /** The piece of it that was asked for. */
  part: number;
}

/** A narrow filter is listed once. An admin's holds nearly everything, so each row is checked. */
function within(filter: TranscriptFilter, everyVersion: boolean): Prisma.Sql {
  const from = Prisma.sql`SELECT t.number FROM Transcript t JOIN Session s ON s.key = t.key
    ${everyVersion ? Prisma.empty : Prisma.sql`AND t.endReason IS NOT 'abandoned'`}`;
  if (isNarrow(filter)) {
    const lists = filter.map((clause) => Prisma.sql`${from} WHERE ${condition(clause)}`);
    return Prisma.sql`${NUMBER} IN (${Prisma.join(lists, " UNION ALL ")})`;
  }
  const fits = Prisma.join(filter.map(condition), " OR ");
  return Prisma.sql`EXISTS (${from} WHERE t.number = ${NUMBER} AND (${fits}))`;
}

/** The `seq` of the entry that has this place in the index. */
const entryAt = (place: Prisma.Sql): Prisma.Sql =>
  Prisma.sql`iif(${place} > 0, ${place}, (SELECT seq FROM IndexPiece WHERE id = ${place} + ${PIECES}))`;

const ENTRY = entryAt(Prisma.sql`(EntryIndex.rowid >> ${SHIFT})`);

const onPath = (seq: Prisma.Sql, everyVersion: boolean): Prisma.Sql =>
  everyVersion ? Prisma.empty : Prisma.sql`AND ${seq} NOT IN (SELECT seq FROM OffPath)`;

/** Phrases are cut short here, which can only add to the matches. Callers check those. */
export const PHRASE_WORDS = 16;
/** In one step of a search, so many times is a message read for a phrase. */
const PHRASE_CHECKS = 400;

// Words hold only letters and digits, so nothing that was typed is ever syntax.
function expressions(pattern: Pattern, includeTools: boolean): string[] {
  const columns = includeTools ? "speech tools" : "speech";
  if ("prefix" in pattern) return [`{${columns} forms}:"${pattern.prefix}"*`];
  return pattern.stems.slice(0, PHRASE_WORDS).map((stem) => `{${columns}}:"${stem}"`);
}

/**
 * The index's own search for a phrase cannot be stopped before its next match, and compares every
 * place of every word on the way. So it is asked for the words, and their order is read in the text.
 */
function orderChecks(patterns: Pattern[], includeTools: boolean): Prisma.Sql[] {
  return patterns.flatMap((pattern) => {
    if ("prefix" in pattern || pattern.stems.length < 2) return [];
    const phrase = spaced(pattern.stems.slice(0, PHRASE_WORDS));
    return Prisma.sql`(instr(speech, ${phrase}) OR ${includeTools} AND instr(tools, ${phrase}))`;
  });
}

/** All matches of a prefix are merged before the first is read, which for more would take too long. */
const COMMON = 50_000;
const READ_BATCH = 50;

export class SearchIndex {
  constructor(private readonly db: Database) {}

  /** Whether some messages are still indexed as an earlier release did it. */
  async isRebuilding(): Promise<boolean> {
    const rebuilds = Prisma.sql`SELECT 1 FROM IndexRebuild WHERE source = 'Entry'`;
    return (await this.db.raw.query(rebuilds)).length > 0;
  }

  /** The keys of the sessions within the filter, most recently used first. */
  async keys(filter: TranscriptFilter, limit: number): Promise<string[]> {
    if (filter.length === 0) return [];
    const rows = await this.db.$queryRaw<{ key: string }[]>`
      SELECT s.key FROM Session s CROSS JOIN Transcript t ON t.sessionId = s.sessionId
      WHERE ${Prisma.join(filter.map(condition), " OR ")}
      ORDER BY s.updatedAt DESC LIMIT ${BigInt(limit)}`;
    return rows.map((row) => row.key);
  }

  /** For each group, the newest rows within the filter that hold all its patterns. */
  async holders(
    filter: TranscriptFilter,
    groups: Pattern[][],
    { includeTools, everyVersion, limit }: Extent & { limit: number },
  ): Promise<Holder[][]> {
    if (filter.length === 0) return groups.map(() => []);
    const fits = Prisma.join(filter.map(condition), " OR ");
    await indexPieces(
      this.db.raw,
      Prisma.sql`EXISTS (SELECT 1 FROM Session s WHERE s.key = t.key AND (${fits}))`,
    );
    const found = new Map<string, Holder[]>();
    const lists: Holder[][] = [];
    for (const group of groups) {
      const patterns = await Promise.all(group.map((pattern) => this.affordable(pattern)));
      const match = uniq(patterns.flatMap((each) => expressions(each, includeTools))).join(" AND ");
      const checks = orderChecks(patterns, includeTools);
      const name = JSON.stringify([match, uniq(checks.flatMap(({ values }) => values))]);
      const test = Prisma.sql`EntryIndex MATCH ${match} AND +${within(filter, everyVersion)}
        ${onPath(ENTRY, everyVersion)}`;
      if (!found.has(name)) found.set(name, await this.newest(test, checks, limit));
      lists.push(found.get(name) ?? []);
    }
    return lists;
  }

  /** The newest rows that pass the test and the checks. */
  private async newest(test: Prisma.Sql, checks: Prisma.Sql[], limit: number): Promise<Holder[]> {
    const step = checks.length > 0 ? Math.ceil(PHRASE_CHECKS / checks.length) : limit;
    const fits = Prisma.join([Prisma.sql`TRUE`, ...checks], " AND ");
    const holders: Holder[] = [];
    for (let below = Prisma.empty; holders.length < limit;) {
      const rows = await this.db.raw.query<Holder & { fits: number }>(Prisma.sql`
        SELECT rowid >> ${SHIFT} AS seq, ${ENTRY} AS entry, ${fits} AS fits FROM EntryIndex
        WHERE ${test} ${below} ORDER BY rowid DESC LIMIT ${step}`);
      for (const { seq, entry, fits } of rows) if (fits) holders.push({ seq, entry });
      await yieldToOthers();
      if (rows.length < step) break;
      below = Prisma.sql`AND rowid < ${rows.at(-1)?.seq} << ${SHIFT}`;
    }
    return holders.slice(0, limit);
  }

  /** A prefix that is itself a very common word is taken for that word. */
  private async affordable(pattern: Pattern): Promise<Pattern> {
    if (!("prefix" in pattern)) return pattern;
    const rows = await this.db.raw.query(Prisma.sql`SELECT 1 FROM EntryIndex
      WHERE EntryIndex MATCH ${`"${pattern.prefix}"`} LIMIT 1 OFFSET ${COMMON}`);
    return rows.length > 0 ? { stems: [pattern.prefix] } : pattern;
  }

  /** The messages of both lists, and those up to two entries away from the ones in `centres`. */
  async read(seqs: number[], centres: number[], { everyVersion }: Extent): Promise<Indexed[]> {
    const near = (side: string, order: string): Prisma.Sql => Prisma.sql`
      SELECT n.seq FROM centre c JOIN Entry n ON n.seq IN (SELECT seq FROM Entry
        WHERE sessionId = c.sessionId AND seq ${Prisma.raw(side)} c.seq
          ${onPath(Prisma.sql`seq`, everyVersion)}
        ORDER BY seq ${Prisma.raw(order)} LIMIT 2)`;
    const wanted = await this.db.raw.query<{ seq: number }>(Prisma.sql`
      WITH centre AS (SELECT seq, sessionId FROM Entry
        WHERE seq IN ${listInSql(centres)})
      SELECT value AS seq FROM json_each(${[...seqs, ...centres]})
      UNION ${near("<", "DESC")} UNION ${near(">", "ASC")}`);

    const messages: Indexed[] = [];
    const breathe = pace();
    for (const batch of chunk(wanted, READ_BATCH)) {
      const place = Prisma.sql`place.value`;
      const rows = await this.db.raw.query<Indexed>(Prisma.sql`
        SELECT ${place} AS seq, speaker, at, speech, forms, tools,
          (SELECT max(seq) FROM Entry WHERE sessionId = e.sessionId AND seq < ${place}
            ${onPath(Prisma.sql`seq`, everyVersion)}) AS previous
        FROM json_each(${batch.map(({ seq }) => seq)}) place
          CROSS JOIN Entry e ON e.seq = ${entryAt(place)}
          CROSS JOIN Transcript t ON t.sessionId = e.sessionId
          CROSS JOIN EntryIndex ON EntryIndex.rowid = ${place} << ${SHIFT} | t.number`);
      messages.push(...rows);
      await breathe();
    }
    return messages;
  }

  /** The entry that a row of the index belongs to, unless its session has gone. */
  async locate(seq: number): Promise<Located | undefined> {
    const [row] = await this.db.raw.query<Omit<Located, "entry"> & { json: string }>(Prisma.sql`
      SELECT t.key, e.sessionId, e.json,
        coalesce((SELECT part FROM IndexPiece WHERE id = ${seq} + ${PIECES}), 0) AS part
      FROM Entry e CROSS JOIN Transcript t ON t.sessionId = e.sessionId
      WHERE e.seq = ${entryAt(Prisma.sql`${seq}`)} AND t.key IS NOT NULL`);
    return row && { ...omit(row, ["json"]), entry: JSON.parse(row.json) as Entry };
  }
}
