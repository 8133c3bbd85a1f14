import type { Delivery } from "../core/delivery";
import type { MessageEntry } from "../core/entries";
import type { UserMessage } from "../core/messages";
import { OPEN_STATES, type Run, TASK_ORIGINS, isTask } from "../core/run";
import type { Session } from "../core/session";
import { type LastRun, endWaitingJobs, recordJobRun, startWaitingJobs } from "./cron-jobs";
import type { Database } from "./database";
import { insertDelivery } from "./deliveries";
import { type Appended, appendEntry } from "./entry-rows";
import { Prisma } from "./generated/client";
import { type Match, anyInSql } from "./match";
import type { RawSql } from "./raw-sql";
import { type SessionChange, fromRow, refuseLateWrite } from "./rows";
import { type SystemEvent, insertSystemEvent, systemLinesOf } from "./system-events";

const { sql, join } = Prisma;

/** The message that opens a turn, and what it changes of the session. */
export interface Opening {
  session: Session;
  entry: MessageEntry & { message: UserMessage };
  change: SessionChange;
}

/** All that the end of a turn writes. */
export interface RunEnding {
  /** Several if their messages were collected into one turn. */
  runs: Run[];
  delivery?: Delivery;
  /** A sub-agent's report, as a run in its parent or, if that takes no turns, as a system event. */
  report?: Run;
  systemEvent?: SystemEvent & { key: string };
  /** Without an `id`, it is the outcome of any jobs whose system events the turn read. */
  job?: { id: string | null; lastRun: LastRun };
}

const toRun = fromRow<Run>;

/** What a run holds towards incognito's limits. */
export const sizeOf = ({ message, client, result }: Run): number =>
  Buffer.byteLength(JSON.stringify([message ?? result, client]));

function insert(raw: RawSql, run: Run): void {
  const { id, key, principals, origin, state, idempotencyKey, message, entryId, route } = run;
  const { requesterKey, jobId, name, timeoutSeconds, result, attempts, receivedAt, endedAt } = run;
  const { client, model } = run;
  const bytes = sizeOf(run);
  raw.run(sql`INSERT INTO Run (id, key, principals, origin, state, idempotencyKey, message,
      entryId, route, requesterKey, jobId, name, timeoutSeconds, result, bytes, attempts,
      receivedAt, endedAt, client, model)
    VALUES (${join([id, key, principals, origin, state, idempotencyKey, message, entryId, route])},
      ${join([requesterKey, jobId, name, timeoutSeconds, result, bytes, attempts, receivedAt, endedAt])},
      ${client}, ${model})`);
}

/** Only `runs/` writes through this. */
export class RunTable {
  constructor(private readonly db: Database) {}

  add(run: Run): Promise<void> {
    const { raw } = this.db;
    return raw.transaction(() => insert(raw, run)).catch(refuseLateWrite);
  }

  /** Moves the runs' message, and the waiting system events, into the transcript in one step. */
  start(runs: Run[], { session, entry, change }: Opening): Promise<Appended> {
    const { raw } = this.db;
    return raw.transaction(() => {
      for (const { id } of runs) {
        raw.run(sql`UPDATE Run SET state = 'running', entryId = ${entry.id}, message = NULL,
          bytes = 0 WHERE id = ${id}`);
      }
      const waiting = systemLinesOf(raw, session.key);
      if (waiting.length > 0) {
        if (runs[0]) startWaitingJobs(raw, session.key, runs[0].id);
        raw.run(sql`DELETE FROM SystemEvent WHERE key = ${session.key}`);
      }
      const lines = [...(entry.message.systemLines ?? []), ...waiting];
      const message = { ...entry.message, systemLines: lines.length > 0 ? lines : undefined };
      return appendEntry(raw, session, { ...entry, message }, change);
    });
  }

  /** An ended run stays as it is. */
  async setState({ id }: Run, state: "running" | "waiting"): Promise<void> {
    await this.db.raw.query(
      sql`UPDATE Run SET state = ${state} WHERE id = ${id} AND endedAt IS NULL`,
    );
  }

  async countAttempt({ id }: Run): Promise<void> {
    await this.db.run.updateMany({ where: { id }, data: { attempts: { increment: 1 } } });
  }

  /** Wholly or not at all, so that no reply is delivered twice or left undelivered. */
  end({ runs, delivery, report, systemEvent, job }: RunEnding): Promise<void> {
    const { raw } = this.db;
    const write = (): void => {
      for (const run of runs) {
        raw.run(sql`DELETE FROM Run WHERE id = ${run.id}`);
        if (isTask(run) || run.idempotencyKey !== null)
          insert(raw, { ...run, message: null, client: null });
      }
      if (delivery) insertDelivery(raw, delivery);
      if (report) insert(raw, report);
      if (systemEvent) insertSystemEvent(raw, systemEvent.key, systemEvent);
      if (job?.id) recordJobRun(raw, job.id, job.lastRun);
      else if (job) endWaitingJobs(raw, job.lastRun);
    };
    return raw.transaction(write).catch(refuseLateWrite);
  }

  /** A message's key counts within its session, and a task's among all of its requester's. */
  async findRepeat(
    where: ({ key: string } | { requesterKey: string }) & { idempotencyKey: string },
  ): Promise<Run | null> {
    const row = await this.db.run.findFirst({ where });
    return row && toRun(row);
  }

  /** In the order of arrival. */
  async unfinished(): Promise<Run[]> {
    const where = { state: { in: [...OPEN_STATES] } };
    return (await this.db.run.findMany({ where, orderBy: { seq: "asc" } })).map(toRun);
  }

  /** Drops the results kept for a session's repeated messages. */
  async forgetFinished(key: string): Promise<void> {
    const where = { key, endedAt: { not: null }, origin: { notIn: [...TASK_ORIGINS] } };
    await this.db.run.deleteMany({ where });
  }

  /** The tasks whose sessions fit one of the matches, newest first. */
  async tasks(visible: Match[], limit: number): Promise<Run[]> {
    const rows = await this.db.raw.query<Parameters<typeof toRun>[0]>(Prisma.sql`
      SELECT * FROM Run WHERE origin IN (${Prisma.join(TASK_ORIGINS)})
        AND EXISTS (SELECT 1 FROM Session WHERE key = Run.key AND ${anyInSql(visible)})
      ORDER BY seq DESC LIMIT ${limit}`);
    return rows.map(toRun);
  }

  /** The runs of the sub-agents that a session started. */
  subagentsOf(requesterKey: string): Promise<Pick<Run, "key" | "receivedAt" | "endedAt">[]> {
    return this.db.raw.query(sql`SELECT key, receivedAt, endedAt FROM Run
      WHERE requesterKey = ${requesterKey} AND origin = 'subagent'`);
  }

  /** The key of the session that started a sub-agent. */
  async parentOf(key: string): Promise<string | undefined> {
    const [row] = await this.db.raw.query<{ requesterKey: string }>(
      sql`SELECT requesterKey FROM Run WHERE key = ${key} AND origin = 'subagent'`,
    );
    return row?.requesterKey;
  }
}
