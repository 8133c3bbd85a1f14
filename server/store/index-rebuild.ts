import { setTimeout as sleep } from "node:timers/promises";
import { takeWhile } from "es-toolkit";
import { isMessageEntry } from "../core/entries";
import { hasRunningScript, indexText } from "../core/terms";
import { fitting } from "./batches";
import type { Database } from "./database";
import { type EntryRow, toEntry } from "./entry-rows";
import { Prisma } from "./generated/client";
import { indexEntries, indexPieces, restorePieces, unindexEntry } from "./indexing";
import { listInSql } from "./match";
import type { RawSql } from "./raw-sql";

const { sql } = Prisma;

/** How long one transaction may hold up the others, give or take a row, and how long it then rests. */
const SLICE_MS = 10;
/** Entries that are indexed in one statement, for a fraction of the cost of one by one. */
const BATCH = 40;
const BATCH_BYTES = 32 * 1024;

interface Row {
  id: number;
  text: string;
  sessionId: string;
}

interface Source {
  columns: Prisma.Sql;
  index(raw: RawSql, row: Row): void;
}

function indexEntry(raw: RawSql, { id, text, sessionId }: Row): void {
  unindexEntry(raw, id);
  indexEntries(raw, sessionId, [toEntry({ seq: id, json: text })]);
}

const SOURCES: Record<string, Source> = {
  Entry: { columns: sql`json AS text, sessionId`, index: indexEntry },
  FilePassage: {
    columns: sql`text`,
    index: (raw, { id, text }) =>
      raw.run(sql`UPDATE FilePassage SET stems = ${indexText(text).stems} WHERE rowid = ${id}`),
  },
};

/** The indexing that is left for the background. It goes on from where it was stopped. */
export class IndexRebuild {
  constructor(private readonly db: Database) {}

  /** What a forgetting had taken out when it was cut short. */
  restore(): Promise<void> {
    return restorePieces(this.db.raw);
  }

  async run(signal: AbortSignal): Promise<void> {
    const { raw } = this.db;
    for (const [name, source] of Object.entries(SOURCES)) {
      while (!signal.aborted && (await raw.transaction(() => this.rebuild(name, source))))
        await sleep(SLICE_MS);
    }
    // Tool output, which is most, comes last.
    for (const withTools of [false, true]) {
      for (let after = 0; !signal.aborted; await sleep(SLICE_MS)) {
        after = await raw.transaction(() => this.indexDeferred(after, withTools));
        if (after === Infinity) break;
      }
    }
    await indexPieces(raw, undefined, signal);
  }

  /** A slice of the entries that an import has left. Returns the `seq` that it has come to. */
  private indexDeferred(from: number, withTools: boolean): number {
    const { raw } = this.db;
    let after = from;
    for (const end = performance.now() + SLICE_MS; performance.now() < end;) {
      const next = raw.run<{ seq: number; bytes: number; sessionId: string }>(sql`
        SELECT seq, octet_length(json) AS bytes, sessionId FROM Unindexed CROSS JOIN Entry USING (seq)
        WHERE seq > ${after} ORDER BY seq LIMIT ${BATCH}`);
      const [first] = next;
      if (!first) return Infinity;
      const together = takeWhile(next, ({ sessionId }) => sessionId === first.sessionId);
      const seqs = fitting(together, BATCH_BYTES).map(({ seq }) => (after = seq));
      const entries = raw
        .run<EntryRow>(sql`SELECT seq, json FROM Entry WHERE seq IN ${listInSql(seqs)}`)
        .map(toEntry)
        .filter(
          (entry) => withTools || !isMessageEntry(entry) || entry.message.role !== "toolResult",
        );
      for (const { seq } of entries) {
        // Forgetting may have indexed it meanwhile.
        unindexEntry(raw, seq);
        raw.run(sql`DELETE FROM Unindexed WHERE seq = ${seq}`);
      }
      indexEntries(raw, first.sessionId, entries);
    }
    return after;
  }

  /** Earlier releases cut the scripts that have no spaces into words differently. True if there is more. */
  private rebuild(name: string, source: Source): boolean {
    const { raw } = this.db;
    const [state] = raw.run<{ done: number }>(
      sql`SELECT done FROM IndexRebuild WHERE source = ${name}`,
    );
    if (!state) return false;
    for (const end = performance.now() + SLICE_MS; performance.now() < end;) {
      const [row] = raw.run<Row>(sql`SELECT rowid AS id, ${source.columns} FROM ${Prisma.raw(name)}
        WHERE rowid < ${state.done} ORDER BY rowid DESC LIMIT 1`);
      if (!row) {
        raw.run(sql`DELETE FROM IndexRebuild WHERE source = ${name}`);
        return false;
      }
      if (hasRunningScript(row.text)) source.index(raw, row);
      state.done = row.id;
    }
    raw.run(sql`UPDATE IndexRebuild SET done = ${state.done} WHERE source = ${name}`);
    return true;
  }
}
