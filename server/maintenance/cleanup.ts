import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { GetConfig } from "../config/schema";
import type { MaintenanceConfig } from "../config/session";
import type { State } from "../config/state";
import type { Clock } from "../core/clock";
import { formatCount } from "../core/text";
import type { Controls } from "../runs/controls";
import type { SessionStores, Tables } from "../store/stores";
import { applyDisk, planDisk } from "./disk";
import { isHeld } from "./hold";
import {
  type Pass,
  type Removal,
  type Row,
  type RowAction,
  expirableKinds,
  mayExpire,
  planRemovals,
} from "./plan";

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
  warnings: string[];
}

const WARNINGS = {
  scopeInUse: (dmScope: string) =>
    `No direct chat is retired, since session.dmScope is "${dmScope}" and still uses them.`,
  manyProtected: (count: number, { maxEntries, conversations }: MaintenanceConfig) =>
    `${formatCount(count)} sessions are protected, and the cap of ${formatCount(maxEntries)} counts only the others.` +
    (conversations === "keep"
      ? ' To let old threads and direct chats expire, set session.maintenance.conversations to "prune".'
      : ""),
  held: "Nothing was pruned, since no admin had seen a cleanup after the last import. Once one has, pruning goes on.",
  overBudget:
    "The disk budget cannot be met, since current and archived conversations, and workspaces, are never evicted. Delete some, or raise session.maintenance.maxDiskBytes.",
};

export interface CleanupDependencies {
  stores: SessionStores;
  config: GetConfig;
  state: State;
  clock: Clock;
  tables: Tables<"scrub" | "maintenance">;
  controls: Controls;
}

/** Plans passes over the store and carries them out. */
export class Cleanup {
  constructor(
    private readonly deps: CleanupDependencies,
    private readonly stopping: AbortSignal,
  ) {}

  /** A whole pass. In `warn` mode it lists what it would do, and does only the requested repair. */
  async run(
    { dryRun = false, enforce, fixDmScope }: CleanupOptions,
    unattended = false,
  ): Promise<CleanupReport> {
    const { maintenance: config, dmScope } = this.deps.config().session;
    const held = !dryRun && !enforce && isHeld(this.deps.state);
    const configured = enforce ? "enforce" : config.mode;
    const mode = held ? "warn" : configured;
    const retireDirect = fixDmScope === true && dmScope === "main";

    const rows = await this.rows(retireDirect);
    const beforeCount = await this.deps.tables.maintenance.countSessions();
    const expirableCount = rows.filter((row) => mayExpire(config, row) && !row.running).length;
    const protectedCount = beforeCount - expirableCount;
    const planned = this.plan(rows, "command", retireDirect);
    const disk = await planDisk(this.deps, new Set(planned.map(({ row }) => row.key)));

    const due = planned.filter(({ action }) => mode === "enforce" || action === "retire-dm-scope");
    // The budget comes first, since it makes room for the archives that removals write.
    if (!dryRun && mode === "enforce") await applyDisk(this.deps, disk);
    const spared = dryRun ? new Set() : await this.remove(due);

    const warnings = [
      fixDmScope && !retireDirect && WARNINGS.scopeInUse(dmScope),
      !unattended &&
        protectedCount > config.maxEntries &&
        WARNINGS.manyProtected(protectedCount, config),
      held && WARNINGS.held,
      disk.staysOver && WARNINGS.overBudget,
    ];
    return {
      mode,
      dryRun,
      beforeCount,
      afterCount: beforeCount - due.length + spared.size,
      protectedCount,
      expirableCount,
      actions: [
        ...planned.flatMap(({ row: { key }, action }) => (spared.has(key) ? [] : { key, action })),
        ...[
          ...disk.archives.map((file) => file.path),
          ...disk.transcripts.map(({ key }) => key),
        ].map((key) => ({ key, action: "evict-budget" as const })),
      ],
      expiredFiles: disk.expired.map((file) => file.path),
      warnings: warnings.filter((warning) => typeof warning === "string"),
    };
  }

  /** The short pass that writes start. It looks at no file. Returns how many rows were due. */
  async trim(): Promise<number> {
    const removals = this.plan(await this.rows(false), "write", false);
    const { mode } = this.deps.config().session.maintenance;
    if (mode === "enforce" && !isHeld(this.deps.state)) await this.remove(removals);
    return removals.length;
  }

  private async rows(withDirect: boolean): Promise<Row[]> {
    const kinds = expirableKinds(this.deps.config().session.maintenance);
    const stubs = await this.deps.tables.maintenance.stubs(
      withDirect ? [...kinds, "direct"] : kinds,
    );
    return stubs.map((stub) => ({ ...stub, running: this.deps.controls.isBusy(stub.key) }));
  }

  private plan(rows: Row[], trigger: Pass["trigger"], retireDirect: boolean): Removal[] {
    const config = this.deps.config().session.maintenance;
    const pass = { trigger, retireDirect, now: this.deps.clock.now() };
    const agents = [...new Set(rows.map((row) => row.agentId))].sort();
    return agents.flatMap((id) =>
      planRemovals(
        rows.filter((row) => row.agentId === id),
        config,
        pass,
      ),
    );
  }

  /** Returns the keys that were spared, because they came into use after the plan was made. */
  private async remove(removals: Removal[]): Promise<Set<string>> {
    const spared = new Set<string>();
    for (const { row } of removals) {
      await yieldToOthers();
      if (this.stopping.aborted || !(await this.deps.controls.expire(row))) spared.add(row.key);
    }
    if (removals.length > spared.size) await this.deps.tables.scrub();
    return spared;
  }
}
