import type { Database } from "./database";
import type { Direct } from "./raw-sql";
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
export function insertSystemEvent(direct: Direct, key: string, event: SystemEvent): void {
  const { text, topic = null, at } = event;
  direct.run(sql`DELETE FROM SystemEvent WHERE key = ${key} AND topic = ${topic}`);
  direct.run(sql`INSERT INTO SystemEvent (key, topic, text, at)
    VALUES (${key}, ${topic}, ${text}, ${at})`);
  direct.run(sql`DELETE FROM SystemEvent WHERE seq IN (SELECT seq FROM SystemEvent
    WHERE key = ${key} ORDER BY seq DESC LIMIT -1 OFFSET ${MOST_WAITING})`);
}

/** Inside a transaction. Removes a session's events, and returns them as the model reads them. */
export function takeSystemLines(direct: Direct, key: string): string[] | undefined {
  const waiting = sql`FROM SystemEvent WHERE key = ${key}`;
  const events = direct.run<SystemEvent>(sql`SELECT text, at ${waiting} ORDER BY seq`);
  if (events.length === 0) return undefined;
  direct.run(sql`DELETE ${waiting}`);
  return events.map(({ at, text }) => `System: [${new Date(at).toISOString()}] ${text}`);
}

/** Lines that wait for a session's next turn. */
export class SystemEventTable {
  constructor(private readonly db: Database) {}

  add(key: string, event: SystemEvent): Promise<void> {
    const { direct } = this.db;
    return direct.transaction(() => insertSystemEvent(direct, key, event)).catch(refuseLateWrite);
  }

  async any(key: string): Promise<boolean> {
    return (await this.db.systemEvent.count({ where: { key } })) > 0;
  }

  async move(from: string, to: string): Promise<void> {
    await this.db.systemEvent.updateMany({ where: { key: from }, data: { key: to } });
  }
}
