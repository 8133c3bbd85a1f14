import { randomUUID } from "node:crypto";
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { type CompactionEntry, type Entry, isOnPath } from "../core/entries";
import type { Session, Transcript } from "../core/session";
import { among, fitting, sizesOf } from "./batches";
import type { Database } from "./database";
import { insertEntries, toJson } from "./entry-rows";
import { removeUnusedFiles } from "./files";
import { Prisma } from "./generated/client";
import { indexPieces, unindexPieces } from "./indexing";
import { listInSql } from "./match";

const WRITE_BATCH = 40;
const WRITE_BATCH_BYTES = 48 * 1024;
const PURGE_BATCH = 20;
/** Holds about as many words as one piece of the index can. */
const PURGE_BATCH_BYTES = 1500;

/** The session fields that make a staged transcript the current one. */
export type Staged = Pick<
  Session,
  "sessionId" | "boundaryId" | "contextFrom" | "compactionCount" | "activeBytes" | "bytes"
>;

/** Whole transcripts on their way in or out, in batches. Meanwhile they belong to no session. */
export class StagingTable {
  constructor(private readonly db: Database) {}

  /**
   * Writes a whole transcript that belongs to no session yet. `defersIndex` is asked of each batch
   * whether to leave its indexing to the background.
   */
  async stage(
    entries: AsyncIterable<Entry> | Iterable<Entry>,
    transcript: Pick<Transcript, "startedAt"> & Partial<Transcript>,
    defersIndex?: (bytes: number) => boolean,
  ): Promise<Staged> {
    const { sessionId = randomUUID(), startedAt } = transcript;
    const { predecessorId = null, endedAt = null, endReason = null } = transcript;
    await this.db.raw.query(Prisma.sql`
      INSERT INTO Transcript (sessionId, predecessorId, startedAt, endedAt, endReason)
      VALUES (${sessionId}, ${predecessorId}, ${startedAt}, ${endedAt}, ${endReason})`);
    const staged = { sessionId, compactionCount: 0, activeBytes: 0, bytes: 0 };
    let boundary: CompactionEntry | undefined;
    let batch: { entry: Entry; json: string }[] = [];
    let written = 0;

    const write = async (): Promise<void> => {
      await yieldToOthers();
      const defers = defersIndex?.(staged.bytes - written) ?? false;
      await this.db.raw.transaction(() => insertEntries(this.db.raw, sessionId, batch, defers));
      await indexPieces(this.db.raw, Prisma.sql`t.sessionId = ${sessionId}`);
      [batch, written] = [[], staged.bytes];
      await yieldToOthers();
    };

    try {
      for await (const entry of entries) {
        const json = toJson(entry);
        const bytes = Buffer.byteLength(json);
        staged.bytes += bytes;
        if (isOnPath(entry)) staged.activeBytes += bytes;
        if (entry.type === "compaction" && isOnPath(entry)) {
          boundary = entry;
          staged.compactionCount++;
          staged.activeBytes = 0;
        }
        batch.push({ entry, json });
        if (batch.length === WRITE_BATCH || staged.bytes - written > WRITE_BATCH_BYTES)
          await write();
      }
      await write();
    } catch (error) {
      await this.purge([sessionId]);
      throw error;
    }

    if (!boundary) return { ...staged, boundaryId: null, contextFrom: 0 };
    const marks = await this.db.entry.aggregate({
      where: { sessionId, id: { in: [boundary.firstKeptEntryId, boundary.id] } },
      _min: { seq: true },
    });
    return { ...staged, boundaryId: boundary.id, contextFrom: marks._min.seq ?? 0 };
  }

  /** Removes transcripts for good, and the files that no other refers to. */
  async purge(sessionIds: string[]): Promise<void> {
    const detached = await this.db.raw.query<{ number: number }>(Prisma.sql`UPDATE Transcript
      SET key = NULL WHERE sessionId IN ${listInSql(sessionIds)} RETURNING number`);
    // By number, because an import may meanwhile stage a new transcript under one of these ids.
    for (const { number } of detached) {
      const within = Prisma.sql`sessionId = (SELECT sessionId FROM Transcript WHERE number = ${number})`;
      for (let isLast = false; !isLast; await yieldToOthers()) {
        const rows = await sizesOf(this.db.raw, within, PURGE_BATCH);
        const seqs = fitting(rows, PURGE_BATCH_BYTES).map(({ seq }) => seq);
        await unindexPieces(this.db.raw, seqs);
        await this.db.raw.query(Prisma.sql`DELETE FROM Entry WHERE ${among(seqs)}`);
        isLast = seqs.length === rows.length && rows.length < PURGE_BATCH;
      }
      await this.db.transcript.deleteMany({ where: { number } });
    }
    await removeUnusedFiles(this.db);
  }

  /** Transcripts that a crash left half written or half removed. Ask before any work starts. */
  async abandoned(): Promise<string[]> {
    const rows = await this.db.raw.query<{ sessionId: string }>(
      Prisma.sql`SELECT sessionId FROM Transcript WHERE key IS NULL`,
    );
    return rows.map((row) => row.sessionId);
  }
}
