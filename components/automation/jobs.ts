import type { Schedule } from "@/server/core/automation";
import { type Outputs, queryClient, trpc } from "../lib/api";
import { formatTime, plural } from "../lib/format";

export type Job = Outputs["cron"]["list"][number];

export const UNITS = { day: 86_400_000, hour: 3_600_000, minute: 60_000, second: 1000 };
export type Unit = keyof typeof UNITS;

/** In the largest unit that gives a whole number. */
export function inUnits(ms: number): [count: number, unit: Unit] {
  const unit = (Object.keys(UNITS) as Unit[]).find((unit) => ms % UNITS[unit] === 0) ?? "second";
  return [ms / UNITS[unit], unit];
}

export function describeInterval(ms: number): string {
  const [count, unit] = inUnits(ms);
  return `Every ${count === 1 ? unit : plural(count, unit)}`;
}

export function describeSchedule(schedule: Schedule): string {
  if (schedule.kind === "cron") return `${schedule.expr} (${schedule.tz})`;
  return schedule.kind === "at"
    ? `Once, ${formatTime(schedule.at)}`
    : describeInterval(schedule.everyMs);
}

export const refreshJobs = (): Promise<unknown> =>
  Promise.all([
    queryClient.invalidateQueries(trpc.cron.pathFilter()),
    queryClient.invalidateQueries(trpc.tasks.pathFilter()),
  ]);
