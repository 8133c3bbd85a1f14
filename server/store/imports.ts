import type { Database } from "./database";

/** What an import needs in order to tell what it has stored before. */
export class ImportTable {
  constructor(private readonly db: Database) {}

  /** The first of a key's transcripts that holds the entry. */
  async locate(key: string, entryId: string): Promise<string | null> {
    const [row] = await this.db.$queryRaw<{ sessionId: string }[]>`
      SELECT sessionId FROM Transcript CROSS JOIN Entry USING (sessionId)
      WHERE key = ${key} AND id = ${entryId} ORDER BY number LIMIT 1`;
    return row?.sessionId ?? null;
  }

  /** Oldest first. */
  async entryIds(sessionId: string): Promise<string[]> {
    const rows = await this.db.entry.findMany({
      where: { sessionId },
      orderBy: { seq: "asc" },
      select: { id: true },
    });
    return rows.map(({ id }) => id);
  }

  /** Undefined if there is no such transcript, and null if it belongs to no session. */
  async keyOf(sessionId: string): Promise<string | null | undefined> {
    return (await this.db.transcript.findFirst({ where: { sessionId } }))?.key;
  }

  /** Whatever the letter case. */
  async keysWith(text: string): Promise<string[]> {
    const rows = await this.db.session.findMany({
      where: { key: { contains: text } },
      select: { key: true },
    });
    return rows.map(({ key }) => key);
  }

  async rekey(key: string, renamed: string): Promise<void> {
    await this.db.session.update({ where: { key }, data: { key: renamed } });
  }

  /** Makes a staged transcript one of a session's earlier ones. */
  async attachEarlier(key: string, sessionId: string, now: number): Promise<void> {
    await this.db.$executeRaw`UPDATE Transcript
      SET key = ${key}, endedAt = coalesce(endedAt, ${now}), endReason = coalesce(endReason, 'reset')
      WHERE sessionId = ${sessionId}`;
  }
}
