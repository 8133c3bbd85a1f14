import type { Database } from "./database";
import type { RawSql } from "./raw-sql";
import { Prisma } from "./generated/client";
import { refuseLateWrite } from "./rows";

const { sql } = Prisma;

export interface SystemEvent {
  text: string;
  topic?: string;
  at: number;
}

const MOST_WAITING = 20;

/** Inside a transaction. */
export function insertSystemEvent(raw: RawSql, key: string, event: SystemEvent): void {
  const { text, topic = null, at } = event;
  raw.run(sql`DELETE FROM SystemEvent WHERE key = ${key} AND topic = ${topic}`);
  raw.run(sql`INSERT INTO SystemEvent (key, topic, text, at)
    VALUES (${key}, ${topic}, ${text}, ${at})`);
  raw.run(sql`DELETE FROM SystemEvent WHERE seq IN (SELECT seq FROM SystemEvent
    WHERE key = ${key} ORDER BY seq DESC LIMIT -1 OFFSET ${MOST_WAITING})`);
}

/** Inside a transaction. A session's events, as the model reads them. */
export function systemLinesOf(raw: RawSql, key: string): string[] {
  const events = raw.run<SystemEvent>(
    sql`SELECT text, at FROM SystemEvent WHERE key = ${key} ORDER BY seq`,
  );
  return events.map(({ at, text }) => `System: [${new Date(at).toISOString()}] ${text}`);
}

/** Lines that wait for a session's next turn. */
export class SystemEventTable {
  constructor(private readonly db: Database) {}

  add(key: string, event: SystemEvent): Promise<void> {
    const { raw } = this.db;
    return raw.transaction(() => insertSystemEvent(raw, key, event)).catch(refuseLateWrite);
  }

  async any(key: string): Promise<boolean> {
    return (await this.db.systemEvent.count({ where: { key } })) > 0;
  }

  async move(from: string, to: string): Promise<void> {
    await this.db.systemEvent.updateMany({ where: { key: from }, data: { key: to } });
  }
}
