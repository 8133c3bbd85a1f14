import { Mutex } from "async-mutex";
import type { GetConfig } from "../config/schema";
import type { State } from "../config/state";
import type { Clock } from "../core/clock";
import type { Log } from "../core/log";
import { isHeld } from "../maintenance/import-hold";
import type { Approvals } from "../runs/approvals";
import type { Controls } from "../runs/controls";
import type { Runs } from "../runs/runs";
import type { Tables } from "../store/stores";
import type { Cron } from "./cron";
import type { Heartbeat } from "./heartbeat";
import type { ReminderRuns } from "./reminder-runs";

const TICK_MS = 1000;
const EXPIRY_CHECK_MS = 60_000;
const EXPIRY_BATCH = 100;

interface Dependencies {
  config: GetConfig;
  state: State;
  clock: Clock;
  log: Log;
  tables: Tables<"maintenance">;
  runs: Runs;
  approvals: Approvals;
  controls: Controls;
  cron: Cron;
  heartbeat: Heartbeat;
  reminderRuns: ReminderRuns;
}

/**
 * The turns that the clock starts. It looks at the clock every second instead of setting timers,
 * so a suspended machine, a corrected clock and an edited configuration need no care of their own.
 */
export class Automation {
  private readonly ticking = new Mutex();
  private timer?: NodeJS.Timeout;
  private expiredAt: number;

  constructor(private readonly deps: Dependencies) {
    this.expiredAt = deps.clock.now();
  }

  /** Call once the inbox is resumed, so that a job which is still running does not start again. */
  start(): void {
    this.timer = setInterval(() => this.ticking.isLocked() || void this.tick(), TICK_MS);
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    await this.ticking.waitForUnlock();
  }

  /** Starts whatever is due. It does not wait for any turn. */
  tick(): Promise<void> {
    const { log, runs, cron, heartbeat, reminderRuns } = this.deps;
    return this.ticking.runExclusive(async () => {
      const failed = (err: unknown): void => log.error({ err }, "automation failed");
      runs.stopOverdue();
      this.deps.approvals.expireOverdue();
      await cron.tick().catch(failed);
      await reminderRuns.tick().catch(failed);
      await heartbeat.tick().catch(failed);
      await this.expireCronSessions().catch(failed);
    });
  }

  private async expireCronSessions(): Promise<void> {
    const { config, state, clock, tables, controls } = this.deps;
    if (clock.now() < this.expiredAt + EXPIRY_CHECK_MS) return;
    this.expiredAt = clock.now();
    // A retention rule takes the place of this one.
    if (isHeld(state) || config().session.retention.kinds.cron) return;
    const since = clock.now() - config().cron.sessionRetention;
    for (const session of await tables.maintenance.staleCronSessions(since, EXPIRY_BATCH)) {
      await controls.expire(session);
    }
  }
}
