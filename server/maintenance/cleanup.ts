import { setImmediate as yieldToOthers } from "node:timers/promises";
import { partition } from "es-toolkit";
import type { MaintenanceConfig } from "../config/session";
import { Phrase, joined, phrase } from "../core/phrase";
import { applyDisk } from "./disk";
import { isHeld } from "./import-hold";
import type { Removal, RowAction } from "./plan";
import { type Plan, type PlanDependencies, oldEvents, planPass, planTrim } from "./planner";

export interface CleanupOptions {
  dryRun?: boolean;
  /** Removes even where the configured mode is `warn`. */
  enforce?: boolean;
  fixDmScope?: boolean;
}

export interface CleanupReport {
  mode: MaintenanceConfig["mode"];
  dryRun: boolean;
  beforeCount: number;
  afterCount: number;
  /** With `expirableCount`, this adds up to `beforeCount`. */
  protectedCount: number;
  expirableCount: number;
  /** For `evict-budget`, `key` is an archive file, or the session whose earlier transcript goes. */
  actions: { key: string; action: RowAction | "evict-budget" }[];
  expiredFiles: string[];
  expiredAuditEvents: number;
  warnings: Phrase[];
}

const WARNINGS = {
  scopeInUse: (dmScope: string) =>
    phrase('No direct chat is retired, since session.dmScope is "{dmScope}" and still uses them.', {
      dmScope,
    }),
  manyProtected: (count: number, { maxEntries, conversations }: MaintenanceConfig) =>
    joined(
      [
        phrase(
          "{count, number} sessions are protected, and the cap of {maxEntries, number} counts only the others.",
          { count, maxEntries },
        ),
        conversations === "keep" &&
          phrase(
            'To let old threads and direct chats expire, set session.maintenance.conversations to "prune".',
          ),
      ],
      " ",
    ),
  held: phrase(
    "Nothing was pruned, since no admin had seen a cleanup after the last import. Once one has, pruning goes on.",
  ),
  kept: (count: number) =>
    phrase("A hold or an undelivered reply keeps {count, number} of the sessions that are due.", {
      count,
    }),
  overBudget: phrase(
    "The disk budget cannot be met, since current and archived conversations, the bin, what is on hold, and workspaces are never evicted. Delete some, or raise session.maintenance.maxDiskBytes.",
  ),
};

/** Plans passes over the store and carries them out. */
export class Cleanup {
  constructor(
    private readonly deps: PlanDependencies,
    private readonly stopping: AbortSignal,
  ) {}

  async plan(fixDmScope = false, unattended = false): Promise<Plan & { warnings: Phrase[] }> {
    const { maintenance: config, dmScope } = this.deps.config().session;
    const retireDirect = fixDmScope && dmScope === "main";
    const plan = await planPass(this.deps, retireDirect);
    const protectedCount = plan.beforeCount - plan.expirableCount;
    const warnings = [
      fixDmScope && !retireDirect && WARNINGS.scopeInUse(dmScope),
      !unattended &&
        protectedCount > config.maxEntries &&
        WARNINGS.manyProtected(protectedCount, config),
      !unattended && plan.kept.length > 0 && WARNINGS.kept(plan.kept.length),
      plan.disk.staysOver && WARNINGS.overBudget,
    ];
    return { ...plan, warnings: warnings.filter((warning) => warning instanceof Phrase) };
  }

  /** Returns the part of the plan that was done. The rest had come into use, or under a hold. */
  async carryOut(plan: Plan): Promise<Plan> {
    const { tables } = this.deps;
    // The budget comes first, since it makes room for the archives that removals write.
    const disk = await applyDisk(this.deps, plan.disk);
    const removals = await this.remove(plan.removals);
    const { before } = plan.audit;
    const count =
      plan.audit.count && (await tables.audit.removeOld(await oldEvents(this.deps, before)));
    if (count > 0) await tables.scrub();
    return { ...plan, disk, removals, audit: { before, count } };
  }

  /** A whole pass. In `warn` mode it lists what it would do, and does only the requested repair. */
  async run(
    { dryRun = false, enforce, fixDmScope }: CleanupOptions,
    unattended = false,
  ): Promise<CleanupReport> {
    const held = !dryRun && !enforce && isHeld(this.deps.state);
    const configured = enforce ? "enforce" : this.deps.config().session.maintenance.mode;
    const mode = held ? "warn" : configured;
    const { warnings, ...planned } = await this.plan(fixDmScope, unattended);

    let [plan, gone] = [planned, planned.removals];
    if (mode === "warn") {
      const [repairs, others] = partition(gone, ({ action }) => action === "retire-dm-scope");
      gone = dryRun ? repairs : await this.remove(repairs);
      plan = { ...plan, removals: [...gone, ...others] };
    } else if (!dryRun) {
      plan = await this.carryOut(planned);
      gone = plan.removals;
    }

    const { beforeCount, expirableCount, removals, disk } = plan;
    const evicted = [
      ...disk.archives.map(({ path }) => path),
      ...disk.transcripts.map(({ key }) => key),
    ];
    return {
      mode,
      dryRun,
      beforeCount,
      afterCount: beforeCount - gone.length,
      protectedCount: beforeCount - expirableCount,
      expirableCount,
      actions: [
        ...removals.map(({ row: { key }, action }) => ({ key, action })),
        ...evicted.map((key) => ({ key, action: "evict-budget" as const })),
      ],
      expiredFiles: [...disk.expired, ...disk.strays].map(({ path }) => path),
      expiredAuditEvents: plan.audit.count,
      warnings: held ? [...warnings, WARNINGS.held] : warnings,
    };
  }

  /** Returns how many rows were due. */
  async trim(): Promise<number> {
    const removals = await planTrim(this.deps);
    const { mode } = this.deps.config().session.maintenance;
    if (mode === "enforce" && !isHeld(this.deps.state)) await this.remove(removals);
    return removals.length;
  }

  /** Returns those that were carried out. */
  private async remove(removals: Removal[]): Promise<Removal[]> {
    const done = new Map<string, Removal>();
    for (const removal of removals) {
      const { row, action, goesWith } = removal;
      await yieldToOthers();
      if (this.stopping.aborted || (goesWith && !done.has(goesWith))) continue;
      const forGood = action === "retention";
      if (await this.deps.controls.expire(row, { forGood })) done.set(row.key, removal);
    }
    if (done.size > 0) await this.deps.tables.scrub();
    return [...done.values()];
  }
}
