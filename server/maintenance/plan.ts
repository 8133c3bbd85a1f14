import type { MaintenanceConfig } from "../config/session";
import type { SessionKind } from "../core/session";
import type { SessionStub } from "../store/maintenance";

export type RowAction = "retire-dm-scope" | "prune-model-run" | "prune-stale" | "cap-overflow";

export interface Row extends SessionStub {
  running: boolean;
}

export interface Pass {
  /** The command applies the cap exactly. Writes let it overshoot, so that they trim in batches. */
  trigger: "command" | "write";
  retireDirect: boolean;
  now: number;
}

export interface Removal {
  row: Row;
  action: RowAction;
}

const PROBE_RETENTION = 24 * 60 * 60 * 1000;
const SYNTHETIC: SessionKind[] = [
  "cron",
  "hook",
  "heartbeat",
  "subagent",
  "acp",
  "probe",
  "openai",
];

export const expirableKinds = ({ conversations }: MaintenanceConfig): SessionKind[] =>
  conversations === "prune" ? [...SYNTHETIC, "dashboard", "direct"] : SYNTHETIC;

/** Whether the session may expire once it is not running. */
export const mayExpire = (config: MaintenanceConfig, session: SessionStub): boolean =>
  !session.archived && !session.pinned && expirableKinds(config).includes(session.kind);

/** The number of rows at which a write starts a trim. */
export const pressureAt = (cap: number): number =>
  cap + (cap < 50 ? 1 : Math.max(25, Math.ceil(cap / 10)));

/** What one pass removes of one agent's sessions, in order. */
export function planRemovals(rows: Row[], config: MaintenanceConfig, pass: Pass): Removal[] {
  const { maxEntries, pruneAfter } = config;
  const removals: Removal[] = [];
  let left = rows
    .filter((row) => !row.archived)
    .sort((a, b) => a.updatedAt - b.updatedAt || (a.key < b.key ? -1 : 1));

  const remove = (action: RowAction, goes: (row: Row) => boolean): void => {
    left = left.filter((row) => {
      if (row.running || !goes(row)) return true;
      removals.push({ row, action });
      return false;
    });
  };
  const age = (row: Row): number => pass.now - row.updatedAt;
  const underPressure = (): boolean =>
    left.length >= (pass.trigger === "write" ? pressureAt(maxEntries) : maxEntries + 1);

  if (pass.retireDirect) remove("retire-dm-scope", (row) => row.kind === "direct");
  // The row whose write starts a trim is running at that moment, and must count towards the cap.
  left = left.filter((row) => mayExpire(config, row) && (pass.trigger === "write" || !row.running));

  if (underPressure()) {
    remove("prune-model-run", (row) => row.kind === "probe" && age(row) > PROBE_RETENTION);
  }
  remove("prune-stale", (row) => age(row) > pruneAfter);
  if (underPressure()) {
    let excess = left.length - maxEntries;
    remove("cap-overflow", () => excess-- > 0);
  }
  return removals;
}
