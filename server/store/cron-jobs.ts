import type { JobSettings } from "../core/automation";
import type { Database } from "./database";
import { fromRow, toJson } from "./rows";
import type { TaskOutcome } from "./tasks";

export interface CronJob extends JobSettings {
  id: string;
  nextRunAt: number | null;
  /** `key` is the run's session, which may since have expired. */
  lastRun: { at: number; status: TaskOutcome; key?: string; error?: string } | null;
  failures: number;
  createdAt: number;
}

const toJob = fromRow<CronJob>;

export class CronJobTable {
  constructor(private readonly db: Database) {}

  async save(job: CronJob): Promise<CronJob> {
    const data = { ...job, lastRun: toJson(job.lastRun) };
    await this.db.cronJob.upsert({ where: { id: job.id }, create: data, update: data });
    return job;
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
