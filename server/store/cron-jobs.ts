import type { JobSettings } from "../core/automation";
import type { EndState } from "../core/run";
import type { Database } from "./database";
import type { RawSql } from "./raw-sql";
import { Prisma } from "./generated/client";
import { fromRow } from "./rows";

export interface LastRun {
  at: number;
  status: EndState;
  /** The run's session, which may since have expired. */
  key?: string;
  error?: string;
}

export interface CronJob extends JobSettings {
  id: string;
  nextRunAt: number | null;
  lastRun: LastRun | null;
  failures: number;
  createdAt: number;
}

const toJob = fromRow<CronJob>;

/** Inside a transaction. */
export function recordJobRun(raw: RawSql, id: string, lastRun: LastRun): void {
  const hasFailed = lastRun.status === "failed" || lastRun.status === "timed_out";
  raw.run(Prisma.sql`UPDATE CronJob
    SET lastRun = ${lastRun}, failures = iif(${hasFailed}, failures + 1, 0) WHERE id = ${id}`);
}

export class CronJobTable {
  constructor(private readonly db: Database) {}

  async add(job: Omit<CronJob, "lastRun" | "failures">): Promise<CronJob> {
    return toJob(await this.db.cronJob.create({ data: job }));
  }

  async update(id: string, data: Partial<Omit<CronJob, "lastRun">>): Promise<CronJob> {
    return toJob(await this.db.cronJob.update({ where: { id }, data }));
  }

  /** For a run that had no turn of its own. */
  record(id: string, lastRun: LastRun): Promise<void> {
    const { raw } = this.db;
    return raw.transaction(() => recordJobRun(raw, id, lastRun));
  }

  async find(id: string): Promise<CronJob | null> {
    const row = await this.db.cronJob.findFirst({ where: { id } });
    return row && toJob(row);
  }

  async list(): Promise<CronJob[]> {
    const orderBy = [{ name: "asc" }, { id: "asc" }] as const;
    return (await this.db.cronJob.findMany({ orderBy: [...orderBy] })).map(toJob);
  }

  async due(now: number): Promise<CronJob[]> {
    const where = { nextRunAt: { lte: now } };
    return (await this.db.cronJob.findMany({ where, orderBy: { nextRunAt: "asc" } })).map(toJob);
  }

  async earliest(): Promise<number | null> {
    const { _min } = await this.db.cronJob.aggregate({ _min: { nextRunAt: true } });
    return fromRow<Pick<CronJob, "nextRunAt">>(_min).nextRunAt;
  }

  async remove(id: string): Promise<void> {
    await this.db.cronJob.deleteMany({ where: { id } });
  }
}
