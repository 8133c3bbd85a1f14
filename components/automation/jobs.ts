import type { Schedule } from "@/server/core/automation";
import { type Outputs, queryClient, trpc } from "../lib/api";
import { formatTime, inUnits, plural } from "../lib/format";

export type Job = Outputs["cron"]["list"][number];

export function describeInterval(ms: number): string {
  const [count, unit] = inUnits(ms);
  return `Every ${count === 1 ? unit : plural(count, unit)}`;
}

export function describeSchedule(schedule: Schedule): string {
  if (schedule.kind === "cron") {
    const daily = /^\d\d?:/.test(schedule.expr) ? "Every day at " : "";
    return `${daily}${schedule.expr} (${schedule.tz})`;
  }
  return schedule.kind === "at"
    ? `Once, ${formatTime(schedule.at)}`
    : describeInterval(schedule.everyMs);
}

export const refreshJobs = (): Promise<unknown> =>
  Promise.all([
    queryClient.invalidateQueries(trpc.cron.pathFilter()),
    queryClient.invalidateQueries(trpc.tasks.pathFilter()),
  ]);
