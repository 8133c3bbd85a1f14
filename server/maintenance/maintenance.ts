import { randomUUID } from "node:crypto";
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { Mutex } from "async-mutex";
import type { MaintenanceConfig } from "../config/session";
import type { Actor } from "../core/actor";
import { GatewayError } from "../core/errors";
import type { Events } from "../core/events";
import type { Log } from "../core/log";
import { type Phrase, phrase } from "../core/phrase";
import type { Directory } from "../sessions/directory";
import type { Tables } from "../store/stores";
import type { Bin } from "./bin";
import { Cleanup, type CleanupOptions, type CleanupReport } from "./cleanup";
import { type DiskUsage, measure } from "./disk";
import { listFiles } from "./files";
import { release } from "./import-hold";
import type { Plan, PlanDependencies } from "./planner";
import { Pressure } from "./pressure";
import { type Amounts, type PreviewItem, amountsOf, describePlan } from "./preview";

export interface Storage extends DiskUsage {
  sessionCount: number;
  settings: MaintenanceConfig;
}

export interface Preview {
  /** Names the plan to `confirm`. */
  planId: string;
  amounts: Amounts;
  items: PreviewItem[];
  kept: PreviewItem[];
  warnings: Phrase[];
}

/** The previews that can still be confirmed. An older one makes way. */
const OPEN_PLANS = 8;
const SWEEP_EVERY_MS = 60 * 60_000;
const INDEX_EVERY_MS = 60_000;
/** How long a repeated message is still recognised, and a failed delivery still listed. */
export const RECEIPT_RETENTION_MS = 7 * 24 * 60 * 60_000;

interface Dependencies extends PlanDependencies {
  tables: PlanDependencies["tables"] & Tables<"indexRebuild">;
  directory: Directory;
  log: Log;
  events: Events;
  bin: Bin;
}

/** Runs one pass at a time: when asked, every hour, and when writes go past the cap. */
export class Maintenance {
  private readonly lock = new Mutex();
  private readonly stopping = new AbortController();
  private readonly cleanup: Cleanup;
  private readonly plans = new Map<string, Plan>();
  private rebuilding?: Promise<void>;
  private timers: NodeJS.Timeout[] = [];
  private unsubscribe?: () => void;

  constructor(private readonly deps: Dependencies) {
    this.cleanup = new Cleanup(deps, this.stopping.signal);
  }

  /** Begins with no sweep, so that start-up pays for none. */
  start(): void {
    const pressure = new Pressure(this.deps);
    this.unsubscribe = this.deps.events.sessions.on((event) => {
      if (pressure.note(event)) void this.inBackground(() => pressure.relieve(() => this.trim()));
    });
    this.timers = [
      setInterval(() => void this.sweep(), SWEEP_EVERY_MS),
      setInterval(() => void this.indexBacklog(), INDEX_EVERY_MS),
    ];
    void this.indexBacklog();
  }

  /** Indexes what an upgrade, an import or a long message has left, unless that is under way. */
  indexBacklog(): Promise<void> {
    return (this.rebuilding ??= this.deps.tables.indexRebuild
      .run(this.stopping.signal)
      .catch((err: unknown) => this.deps.log.error({ err }, "search index not completed"))
      .finally(() => (this.rebuilding = undefined)));
  }

  async stop(): Promise<void> {
    this.timers.forEach(clearInterval);
    this.unsubscribe?.();
    this.stopping.abort();
    await this.idle();
  }

  /** Resolves when no pass runs or waits. */
  async idle(): Promise<void> {
    await this.rebuilding;
    while (this.lock.isLocked()) await this.lock.waitForUnlock();
  }

  async run(actor: Actor, options: CleanupOptions): Promise<CleanupReport> {
    if (!options.dryRun) await this.deps.audit.record(actor, "maintenance.cleanup", null);
    const report = await this.lock.runExclusive(() => this.cleanup.run(options));
    release(this.deps.state);
    return report;
  }

  async preview(actor: Actor, fixDmScope?: boolean): Promise<Preview> {
    const { warnings, ...plan } = await this.lock.runExclusive(() => this.cleanup.plan(fixDmScope));
    const planId = randomUUID();
    this.plans.set(planId, plan);
    for (const id of [...this.plans.keys()].slice(0, -OPEN_PLANS)) this.plans.delete(id);
    const described = await describePlan(this.deps, actor, plan);
    release(this.deps.state);
    return { planId, amounts: amountsOf(plan), ...described, warnings };
  }

  /** Carries out a previewed plan once, whatever the rules and the clock say by now. */
  async confirm(actor: Actor, planId: string): Promise<{ planned: Amounts; removed: Amounts }> {
    const plan = this.plans.get(planId);
    if (!plan) {
      const message = phrase("That preview has been run, or is no longer known. Preview again.");
      throw new GatewayError("conflict", message);
    }
    this.plans.delete(planId);
    await this.deps.audit.record(actor, "maintenance.cleanup", null);
    const done = await this.lock.runExclusive(() => this.cleanup.carryOut(plan));
    return { planned: amountsOf(plan), removed: amountsOf(done) };
  }

  /** The hourly pass. */
  sweep(): Promise<void> {
    return this.inBackground(async () => {
      const { log, clock, tables, bin } = this.deps;
      await bin.expire(this.stopping.signal);
      const { mode, actions, expiredFiles, warnings, ...counts } = await this.cleanup.run({}, true);
      const due = { mode, ...counts, actions: actions.length, expiredFiles: expiredFiles.length };
      if (due.actions + due.expiredFiles + due.expiredAuditEvents > 0)
        log[mode === "warn" ? "warn" : "info"](due, "maintenance pass");
      for (const warning of warnings) log.warn(String(warning));
      await tables.maintenance.forgetReceipts(clock.now() - RECEIPT_RETENTION_MS);
    });
  }

  async storage(): Promise<Storage> {
    const { state, tables, config } = this.deps;
    return {
      ...(await measure(this.deps, (await listFiles(state)).archives)),
      sessionCount: await tables.maintenance.countSessions(),
      settings: config().session.maintenance,
    };
  }

  private async trim(): Promise<void> {
    const { mode, maxEntries } = this.deps.config().session.maintenance;
    const due = await this.cleanup.trim();
    if (due === 0) return;
    this.deps.log[mode === "warn" ? "warn" : "info"](
      { mode, maxEntries, due },
      "sessions are over the cap",
    );
  }

  private inBackground(work: () => Promise<void>): Promise<void> {
    return this.lock.runExclusive(async () => {
      // The write that led here goes on to its turn first.
      await yieldToOthers();
      if (this.stopping.signal.aborted) return;
      await work().catch((err: unknown) => this.deps.log.error({ err }, "maintenance failed"));
    });
  }
}
