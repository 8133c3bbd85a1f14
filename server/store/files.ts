import { setImmediate as yieldToOthers } from "node:timers/promises";
import { chunk } from "es-toolkit";
import type { FileInfo, FilePassage, FileRef, ParsedFile } from "../core/files";
import type { Database } from "./database";
import { ON_PATH } from "./entry-rows";
import { Prisma } from "./generated/client";
import { listInSql } from "./match";

const { sql } = Prisma;

// Files are written, read and removed in batches, between which other sessions run.
/** A multiple of 3, so that the chunks' Base64 joins up to that of the whole. */
const CHUNK_BYTES = 192 * 1024;
const PASSAGE_BATCH = 100;

export interface NewFile {
  ref: FileRef;
  /** The session that it is written for, and that session's owner. */
  key: string;
  ownerId: string | null;
  storedBytes: number;
  createdAt: number;
}

/** A file, and a session that holds it. */
export interface ListedFile {
  file: FileRef;
  number: number;
  createdAt: number;
  key: string;
  label: string | null;
}

type Row<T> = Omit<T, "file"> & { id: string; info: FileInfo };

/**
 * A file lasts as long as an entry refers to it, and copies of an entry share it. Triggers keep
 * `FileUse` and the file's state in step with the entries.
 */
export class FileTable {
  constructor(private readonly db: Database) {}

  /** The file stays until `release`, whether or not an entry comes to refer to it. */
  async add({
    ref: { id, ...info },
    key,
    ownerId,
    storedBytes,
    createdAt,
  }: NewFile): Promise<void> {
    await this.db.raw.query(sql`
      INSERT INTO File (id, state, key, ownerId, info, storedBytes, createdAt)
      VALUES (${id}, 'writing', ${key}, ${ownerId}, ${info}, ${storedBytes}, ${createdAt})`);
  }

  async write(id: string, { content, pictures, passages }: ParsedFile): Promise<void> {
    const { raw } = this.db;
    for (const { page, data } of [{ page: 0, data: content }, ...pictures]) {
      for (let at = 0; at < data.length; at += CHUNK_BYTES) {
        await raw.query(sql`INSERT INTO FileChunk (fileId, page, at, data)
          VALUES (${id}, ${page}, ${at}, ${data.subarray(at, at + CHUNK_BYTES)})`);
        await yieldToOthers();
      }
    }
    for (const batch of chunk(passages, PASSAGE_BATCH)) await this.addPassages(id, batch);
  }

  private async addPassages(id: string, batch: FilePassage[]): Promise<void> {
    const { raw } = this.db;
    await raw.transaction(() => {
      for (const { part, page, text, stems } of batch) {
        raw.run(sql`INSERT INTO FilePassage (fileId, part, page, text, stems)
          VALUES (${id}, ${part}, ${page}, ${text}, ${stems})`);
      }
    });
    await yieldToOthers();
  }

  /** Adds a file of another store under a new id. It stays until `release`. */
  async copyFrom(from: FileTable, id: string, copyId: string): Promise<void> {
    const [{ raw }, { raw: source }] = [this.db, from.db];
    const [file] = await source.query<Omit<NewFile, "ref"> & { info: FileInfo }>(
      sql`SELECT info, ownerId, storedBytes, createdAt FROM File WHERE id = ${id}`,
    );
    if (!file) return;
    await this.add({ ...file, ref: { ...file.info, id: copyId }, key: "" });
    const places = await source.query<{ page: number; at: number }>(
      sql`SELECT page, at FROM FileChunk WHERE fileId = ${id}`,
    );
    for (const { page, at } of places) {
      const [row] = await source.query<{ data: Buffer }>(
        sql`SELECT data FROM FileChunk WHERE fileId = ${id} AND page = ${page} AND at = ${at}`,
      );
      if (!row) return;
      await raw.query(sql`INSERT INTO FileChunk (fileId, page, at, data)
        VALUES (${copyId}, ${page}, ${at}, ${row.data})`);
      await yieldToOthers();
    }
    for await (const batch of from.passages(id)) await this.addPassages(copyId, batch);
  }

  /** From here on, a file that no entry refers to stays only while its session has a run. */
  async release(id: string): Promise<void> {
    await this.db.raw.query(
      sql`UPDATE File SET state = 'waiting' WHERE id = ${id} AND state = 'writing'`,
    );
  }

  /** Releases what a crash left half written. Call it before any work starts. */
  async releaseAll(): Promise<void> {
    await this.db.raw.query(sql`UPDATE File SET state = 'waiting' WHERE state = 'writing'`);
  }

  /** The file's bytes or, with a page, that page's picture. Nothing if there is none. */
  async *chunks(id: string, page = 0): AsyncGenerator<Buffer> {
    for (let at = 0; ; at += CHUNK_BYTES) {
      const [row] = await this.db.raw.query<{ data: Buffer }>(
        sql`SELECT data FROM FileChunk WHERE fileId = ${id} AND page = ${page} AND at = ${at}`,
      );
      if (!row) return;
      yield row.data;
      await yieldToOthers();
    }
  }

  async base64(id: string, page?: number): Promise<string> {
    let data = "";
    for await (const bytes of this.chunks(id, page)) data += bytes.toString("base64");
    return data;
  }

  /** From a part on, in batches. */
  async *passages(id: string, part = 1): AsyncGenerator<FilePassage[]> {
    for (let from = part; ; from += PASSAGE_BATCH) {
      const batch = await this.db.raw.query<FilePassage>(sql`SELECT part, page, text, stems
        FROM FilePassage WHERE fileId = ${id} AND part >= ${from}
        ORDER BY part LIMIT ${PASSAGE_BATCH}`);
      if (batch.length > 0) yield batch;
      if (batch.length < PASSAGE_BATCH) return;
      await yieldToOthers();
    }
  }

  async passage(id: string, part: number): Promise<FilePassage | undefined> {
    const [row] = await this.db.raw.query<FilePassage>(
      sql`SELECT part, page, text, stems FROM FilePassage WHERE fileId = ${id} AND part = ${part}`,
    );
    return row;
  }

  /** The part with which a page starts. */
  async startOf(id: string, page: number): Promise<number | undefined> {
    const [row] = await this.db.raw.query<{ part: number | null }>(
      sql`SELECT min(part) AS part FROM FilePassage WHERE fileId = ${id} AND page = ${page}`,
    );
    return row?.part ?? undefined;
  }

  /** The file, if an entry of one of these transcripts refers to it. */
  async find(sessionIds: string[], id: string): Promise<FileRef | null> {
    const [row] = await this.db.raw.query<{ info: FileInfo }>(sql`
      SELECT info FROM File WHERE id = ${id} AND EXISTS (SELECT 1 FROM FileUse
        WHERE fileId = File.id AND sessionId IN ${listInSql(sessionIds)})`);
    return row ? { id, ...row.info } : null;
  }

  /** For a caller that has the right to the file by other means. */
  async get(id: string): Promise<FileRef | null> {
    const [row] = await this.db.raw.query<{ info: FileInfo }>(
      sql`SELECT info FROM File WHERE id = ${id} AND state != 'removed'`,
    );
    return row ? { id, ...row.info } : null;
  }

  /** Whether the path of a transcript, or of one that it continues, refers to a file. */
  async anyIn(sessionId: string): Promise<boolean> {
    const rows = await this.db.raw.query(sql`
      WITH RECURSIVE lineage (sessionId) AS (SELECT ${sessionId}
        UNION SELECT predecessorId FROM lineage JOIN Transcript USING (sessionId))
      SELECT 1 FROM lineage CROSS JOIN FileUse USING (sessionId) WHERE ${ON_PATH} LIMIT 1`);
    return rows.length > 0;
  }

  /** The files in one person's sessions, newest first, each with the first session that holds it. */
  async ownedBy(ownerId: string, limit: number, before = Infinity): Promise<ListedFile[]> {
    const rows = await this.db.raw.query<Row<ListedFile>>(sql`
      SELECT f.id, f.info, f.number, f.createdAt, s.key, s.label, min(u.seq)
      FROM Session s CROSS JOIN Transcript t ON t.key = s.key
        CROSS JOIN FileUse u ON u.sessionId = t.sessionId CROSS JOIN File f ON f.id = u.fileId
      WHERE s.ownerId = ${ownerId} AND s.binnedAt IS NULL AND f.number < ${before}
      GROUP BY f.number ORDER BY f.number DESC LIMIT ${limit}`);
    return rows.map(({ id, info, number, createdAt, key, label }) => ({
      number,
      createdAt,
      key,
      label,
      file: { id, ...info },
    }));
  }

  /** What the files of one owner's sessions, or of everyone's, take. */
  async usage(ownerId?: string): Promise<number> {
    const [row] = await this.db.raw.query<{ bytes: number }>(sql`
      SELECT total(storedBytes) AS bytes FROM File
      WHERE state != 'removed' AND (${ownerId ?? null} IS NULL OR ownerId = ${ownerId ?? null})`);
    return row?.bytes ?? 0;
  }

  /** What the files take that would go with these transcripts. */
  async bytesOnlyIn(sessionIds: string[]): Promise<number> {
    const listed = listInSql(sessionIds);
    const [row] = await this.db.raw.query<{ bytes: number }>(sql`
      SELECT total(storedBytes) AS bytes FROM File
      WHERE id IN (SELECT fileId FROM FileUse WHERE sessionId IN ${listed})
      AND NOT EXISTS (SELECT 1 FROM FileUse WHERE fileId = File.id AND sessionId NOT IN ${listed})`);
    return row?.bytes ?? 0;
  }
}

/** Removes the files that no entry refers to any more, and those whose message never arrived. */
export async function removeUnusedFiles({ raw }: Database): Promise<void> {
  await raw.query(sql`UPDATE File SET state = 'removed' WHERE state = 'waiting'
    AND NOT EXISTS (SELECT 1 FROM Run WHERE Run.key = File.key AND endedAt IS NULL)`);
  const removed = await raw.query<{ id: string }>(sql`SELECT id FROM File WHERE state = 'removed'`);
  for (const { id } of removed) {
    for (const [name, limit] of Object.entries({ FileChunk: 1, FilePassage: PASSAGE_BATCH })) {
      const table = Prisma.raw(name);
      const remove = sql`DELETE FROM ${table} WHERE rowid IN
        (SELECT rowid FROM ${table} WHERE fileId = ${id} LIMIT ${limit}) RETURNING 1`;
      while ((await raw.query(remove)).length > 0) await yieldToOthers();
    }
    await raw.query(sql`DELETE FROM File WHERE id = ${id}`);
  }
}
