import { messageEntry } from "../core/entries";
import type { UserMessage } from "../core/messages";
import type { Route, RunResult, Session } from "../core/session";
import type { Database } from "./database";
import { type Appended, appendEntry } from "./entry-rows";
import { Prisma } from "./generated/client";
import { type SessionChange, fromRow, refuseLateWrite, toJson } from "./rows";

const { sql } = Prisma;

/** A message that waits for its turn, or the turn under way. */
export interface Run {
  id: string;
  key: string;
  idempotencyKey: string | null;
  /** Null once the message has joined the transcript. */
  message: UserMessage | null;
  /** Where the reply goes, if the message came from a chat platform. */
  route: Route | null;
  /** Null until the run ends. */
  result: RunResult | null;
  /** How often a restart has taken the run up again. */
  attempts: number;
  receivedAt: number;
}

export interface SystemEvent {
  text: string;
  topic?: string | null;
  at: number;
}

const MAX_SYSTEM_EVENTS = 20;

const toRun = fromRow<Run>;

const systemLine = ({ at, text }: SystemEvent): string =>
  `System: [${new Date(at).toISOString()}] ${text}`;

/** What waits for a session's next turns: messages and system events. */
export class Inbox {
  constructor(private readonly db: Database) {}

  async add(run: Run): Promise<void> {
    const { id, key, idempotencyKey, message, route, result, attempts, receivedAt } = run;
    const bytes = Buffer.byteLength(JSON.stringify(message ?? result));
    const insert = sql`INSERT INTO Run
      (id, key, idempotencyKey, status, message, bytes, route, result, attempts, receivedAt)
      VALUES (${id}, ${key}, ${idempotencyKey}, ${result?.status ?? "queued"}, ${message},
        ${bytes}, ${route}, ${result}, ${attempts}, ${receivedAt})`;
    await this.db.direct.query(insert).catch(refuseLateWrite);
  }

  async findRepeat(key: string, idempotencyKey: string): Promise<Run | null> {
    const row = await this.db.run.findFirst({ where: { key, idempotencyKey } });
    return row && toRun(row);
  }

  /** In the order of arrival. */
  async unfinished(): Promise<Run[]> {
    const where = { status: { in: ["queued", "running"] } };
    return (await this.db.run.findMany({ where, orderBy: { seq: "asc" } })).map(toRun);
  }

  /** Moves the runs' message, and the waiting system events, into the transcript in one step. */
  start(
    session: Session,
    runs: Run[],
    message: UserMessage,
    change: SessionChange,
    now: number,
  ): Promise<Appended> {
    const { direct } = this.db;
    return direct.transaction(() => {
      for (const { id } of runs) {
        direct.run(
          sql`UPDATE Run SET status = 'running', message = NULL, bytes = 0 WHERE id = ${id}`,
        );
      }
      const waiting = sql`FROM SystemEvent WHERE key = ${session.key}`;
      const events = direct.run<SystemEvent>(sql`SELECT text, at ${waiting} ORDER BY seq`);
      if (events.length > 0) direct.run(sql`DELETE ${waiting}`);
      const systemLines = events.length > 0 ? events.map(systemLine) : undefined;
      return appendEntry(direct, session, messageEntry({ ...message, systemLines }, now), change);
    });
  }

  async countAttempt({ id }: Run): Promise<void> {
    await this.db.run.updateMany({ where: { id }, data: { attempts: { increment: 1 } } });
  }

  async finish({ id, idempotencyKey }: Run, result: RunResult): Promise<void> {
    if (idempotencyKey === null) {
      await this.db.direct.query(sql`DELETE FROM Run WHERE id = ${id}`);
      return;
    }
    const bytes = Buffer.byteLength(result.reply);
    const data = { status: result.status, message: toJson(null), result: toJson(result), bytes };
    await this.db.run.updateMany({ where: { id }, data });
  }

  /** Drops the results kept for a session's repeated messages. */
  async forgetFinished(key: string): Promise<void> {
    await this.db.run.deleteMany({ where: { key, status: { notIn: ["queued", "running"] } } });
  }

  async hasSystemEvents(key: string): Promise<boolean> {
    return (await this.db.systemEvent.count({ where: { key } })) > 0;
  }

  async moveSystemEvents(from: string, to: string): Promise<void> {
    await this.db.systemEvent.updateMany({ where: { key: from }, data: { key: to } });
  }

  async addSystemEvent(key: string, event: SystemEvent): Promise<void> {
    await this.db
      .$transaction(async (tx) => {
        if (event.topic) await tx.systemEvent.deleteMany({ where: { key, topic: event.topic } });
        await tx.systemEvent.create({ data: { key, ...event } });
        const excess = await tx.systemEvent.findFirst({
          where: { key },
          orderBy: { seq: "desc" },
          skip: MAX_SYSTEM_EVENTS,
        });
        if (excess) await tx.systemEvent.deleteMany({ where: { key, seq: { lte: excess.seq } } });
      })
      .catch(refuseLateWrite);
  }
}
