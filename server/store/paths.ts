import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { CompactionEntry } from "../core/entries";
import { sessionNotFound } from "../core/errors";
import type { Session } from "../core/session";
import { type PathMove, Tree, type TreeRow } from "../core/tree";
import { among } from "./batches";
import type { Database } from "./database";
import { appendEntry } from "./entry-rows";
import { Prisma } from "./generated/client";

const { sql } = Prisma;

const TREE_BATCH = 2000;

export interface PathChange {
  /** That of the transcript that is to be current, and then those of its predecessors. */
  paths: [PathMove, ...PathMove[]];
  /** Successor transcripts that the new path does not lead into. */
  abandoned: string[];
  fields: Pick<Session, "boundaryId" | "contextFrom" | "compactionCount" | "totalTokens">;
  /** Added to the end of the new path. */
  compaction?: CompactionEntry;
}

/** Which entries of a transcript's tree are its path. */
export class PathTable {
  constructor(private readonly db: Database) {}

  /** Without versions, a transcript is its path, and nobody needs to read its tree. */
  async hasVersions(sessionId: string): Promise<boolean> {
    const query = sql`SELECT 1 FROM OffPath WHERE sessionId = ${sessionId} LIMIT 1`;
    return (await this.db.raw.query(query)).length > 0;
  }

  async tree(sessionId: string): Promise<Tree> {
    const tree = new Tree(sessionId);
    for (let after = 0; ; await yieldToOthers()) {
      const rows = await this.db.raw.query<TreeRow>(sql`
        SELECT seq, id, type, parentSeq, seq NOT IN (SELECT seq FROM OffPath) AS onPath
        FROM Entry LEFT JOIN Parent USING (seq)
        WHERE sessionId = ${sessionId} AND seq > ${after} ORDER BY seq LIMIT ${TREE_BATCH}`);
      for (const row of rows) tree.add({ ...row, onPath: Boolean(row.onPath) });
      const last = rows[TREE_BATCH - 1];
      if (!last) return tree;
      after = last.seq;
    }
  }

  /** Wholly or not at all. Writes that were prepared for the path before are refused afterwards. */
  change(
    { key, generation }: Session,
    { paths, abandoned, fields, compaction }: PathChange,
    now: number,
  ): Promise<Session> {
    const { raw } = this.db;
    const [{ sessionId }] = paths;
    const { boundaryId, contextFrom, compactionCount, totalTokens } = fields;
    const end = (id: string, reason: string | null): unknown =>
      raw.run(sql`UPDATE Transcript SET endReason = ${reason},
        endedAt = iif(${reason} IS NULL, NULL, coalesce(endedAt, ${now})) WHERE sessionId = ${id}`);
    const leave = (where: Prisma.Sql): unknown =>
      raw.run(sql`INSERT OR IGNORE INTO OffPath (seq, sessionId)
        SELECT seq, sessionId FROM Entry WHERE ${where}`);

    return raw.transaction(() => {
      for (const id of abandoned) end(id, "abandoned");
      for (const path of paths) {
        end(path.sessionId, path.sessionId === sessionId ? null : "compacted");
        raw.run(sql`DELETE FROM OffPath WHERE ${among(path.entering)}`);
        leave(among(path.leaving));
        leave(sql`sessionId = ${path.sessionId} AND seq > ${path.last}`);
      }
      const [session] = raw.run<Session>(sql`UPDATE Session SET generation = generation + 1,
          sessionId = ${sessionId}, boundaryId = ${boundaryId}, contextFrom = ${contextFrom},
          compactionCount = ${compactionCount}, totalTokens = ${totalTokens},
          activeBytes = (SELECT total(octet_length(json)) FROM Entry
            WHERE sessionId = ${sessionId} AND seq NOT IN (SELECT seq FROM OffPath)
            AND seq > coalesce(
              (SELECT seq FROM Entry WHERE sessionId = ${sessionId} AND id = ${boundaryId}), 0))
        WHERE key = ${key} AND generation = ${generation} RETURNING *`);
      if (!session) throw sessionNotFound();
      const change = { activeBytes: 0, updatedAt: now };
      return compaction ? appendEntry(raw, session, compaction, change).session : session;
    });
  }
}
