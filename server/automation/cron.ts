import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { Mutex } from "async-mutex";
import type { Actor } from "../core/actor";
import type { JobSettings } from "../core/automation";
import { GatewayError, explain } from "../core/errors";
import { mainKey, sessionKey } from "../core/keys";
import type { Models } from "../models/models";
import type { Audit } from "../people/audit";
import type { Sessions } from "../sessions/sessions";
import type { Base } from "../store/base";
import type { CronJob, CronJobTable } from "../store/cron-jobs";
import type { Ending, Errands } from "./errands";
import type { Heartbeat } from "./heartbeat";
import { requireRecipient } from "./output";
import { backoffAfter, nextTime } from "./schedule";

export type JobRow = CronJob & { running: boolean };

/** Keeps the jobs, and starts each when it is due. */
export class Cron {
  /** Edits, ticks and endings each read a job and write it back whole. */
  private readonly lock = new Mutex();
  /** No job is due before this, so that a quiet tick asks nothing of the store. */
  private quietUntil = 0;

  constructor(
    private readonly base: Base,
    private readonly services: {
      sessions: Sessions;
      models: Models;
      audit: Audit;
      errands: Errands;
      heartbeat: Heartbeat;
    },
  ) {
    services.errands.onEnd = ({ jobId, task }, ending) =>
      this.lock.runExclusive(async () => {
        const job = jobId && (await this.table.find(jobId));
        const isCounted = job && job.lastRun?.key === task.childKey;
        if (job && !isCounted) await this.save(await this.after(job, ending, task.childKey));
      });
  }

  private get table(): CronJobTable {
    return this.base.stores.durable.cronJobs;
  }

  async list(): Promise<JobRow[]> {
    return (await this.table.list()).map((job) => this.toRow(job));
  }

  async add(actor: Actor, settings: JobSettings): Promise<JobRow> {
    const state = { nextRunAt: null, lastRun: null, failures: 0, createdAt: this.base.clock.now() };
    const job = await this.scheduled(this.checked({ ...settings, ...state, id: randomUUID() }));
    await this.services.audit.record(actor, "cron.add", job.id);
    return this.toRow(await this.lock.runExclusive(() => this.save(job)));
  }

  update(actor: Actor, id: string, change: Partial<JobSettings>): Promise<JobRow> {
    return this.withJob(actor, "cron.update", id, async (before) => {
      let job = { ...before, ...change };
      // A job whose agent, model or channel has left the configuration can still be switched off.
      if (!isDeepStrictEqual(change, { enabled: false })) job = this.checked(job);
      if (!isDeepStrictEqual(job.schedule, before.schedule) || (job.enabled && !before.enabled)) {
        job = await this.scheduled({ ...job, failures: 0 });
      }
      return this.toRow(await this.save(job.enabled ? job : { ...job, nextRunAt: null }));
    });
  }

  /** A run that is under way goes on to its end. */
  remove(actor: Actor, id: string): Promise<void> {
    return this.withJob(actor, "cron.remove", id, () => this.table.remove(id));
  }

  /** Runs a job, enabled or not, beside its schedule. */
  runNow(actor: Actor, id: string): Promise<JobRow> {
    return this.withJob(actor, "cron.run", id, async (job) => {
      if (this.services.errands.isRunning(id)) {
        throw new GatewayError("conflict", "This job is running already. Wait for it to end.");
      }
      return this.toRow(await this.save(await this.run(job, null)));
    });
  }

  /** However many times a job missed while the gateway was down, it runs once. */
  async tick(): Promise<void> {
    const { config, clock, log } = this.base;
    if (!config().cron.enabled || clock.now() < this.quietUntil) return;
    await this.lock.runExclusive(async () => {
      for (const job of await this.table.due(clock.now())) {
        if (this.services.errands.isRunning(job.id)) continue;
        const moved = {
          ...job,
          nextRunAt: await nextTime(job.schedule, clock.now(), job.createdAt),
        };
        // With this key, a crash before the job is saved does not start the same run twice.
        const ran = await this.run(moved, `cron:${job.id}:${job.nextRunAt}`).catch(
          (err: unknown) => {
            log.warn({ err, job: job.id }, "a cron job could not start");
            return this.after(moved, { status: "failed", error: explain(err) });
          },
        );
        await this.save(ran);
      }
      this.quietUntil = (await this.table.earliest()) ?? Infinity;
    });
  }

  private async run(job: CronJob, idempotencyKey: string | null): Promise<CronJob> {
    const { errands, heartbeat } = this.services;
    const { id, agentId, name, message, model, delivery, timeoutSeconds } = job;
    if (job.target === "main") {
      await heartbeat.notify(agentId, { text: message, topic: `cron:${id}` }, true);
      return this.after(job, { status: "succeeded" }, mainKey(agentId));
    }
    this.checked(job);
    const time = new Date(this.base.clock.now()).toISOString();
    await errands.dispatch({
      kind: "cron",
      jobId: id,
      requesterKey: mainKey(agentId),
      childKey: (runId) => sessionKey(agentId, `cron:${id}:run:${runId}`),
      text: `[Scheduled job "${name}", run at ${time}. Nobody is here to answer questions.]\n${message}`,
      model: model ?? undefined,
      agentId,
      name,
      delivery,
      timeoutSeconds,
      idempotencyKey,
    });
    return job;
  }

  /** The job once a run has ended. Times that passed during the run or its backoff are skipped. */
  private async after(job: CronJob, ending: Ending, key?: string): Promise<CronJob> {
    const at = this.base.clock.now();
    const hasFailed = ending.status === "failed" || ending.status === "timed_out";
    const failures = hasFailed ? job.failures + 1 : 0;
    const notBefore = at + backoffAfter(failures);
    const { schedule, createdAt } = job;
    const skips = job.nextRunAt !== null && job.nextRunAt < notBefore && schedule.kind !== "at";
    const nextRunAt = skips ? await nextTime(schedule, notBefore - 1, createdAt) : job.nextRunAt;
    return { ...job, failures, nextRunAt, lastRun: { ...ending, at, key } };
  }

  private checked(job: CronJob): CronJob {
    const { sessions, models } = this.services;
    sessions.requireAgent(job.agentId);
    requireRecipient(this.base.config(), job.delivery);
    return { ...job, model: job.model && models.choose(job.model) };
  }

  private async scheduled(job: CronJob): Promise<CronJob> {
    const next = await nextTime(job.schedule, this.base.clock.now(), job.createdAt);
    if (next !== null) return { ...job, nextRunAt: job.enabled ? next : null };
    throw new GatewayError("bad_request", "schedule: it names no time in the future.");
  }

  private save(job: CronJob): Promise<CronJob> {
    this.quietUntil = 0;
    return this.table.save(job);
  }

  private toRow(job: CronJob): JobRow {
    return { ...job, running: this.services.errands.isRunning(job.id) };
  }

  private withJob<T>(
    actor: Actor,
    action: string,
    id: string,
    work: (job: CronJob) => Promise<T>,
  ): Promise<T> {
    return this.lock.runExclusive(async () => {
      const job = await this.table.find(id);
      if (!job) throw new GatewayError("not_found", "There is no such job.");
      const result = await work(job);
      await this.services.audit.record(actor, action, id);
      return result;
    });
  }
}
