import { z } from "zod";
import { count, id, section, timeZone } from "./values";

const HOUR = "must be an hour from 0 to 23";

const policy = section({
  mode: z.enum(["none", "daily", "idle"]).optional(),
  atHour: z.int(HOUR).min(0, HOUR).max(23, HOUR).optional(),
  idleMinutes: count.optional(),
  timezone: timeZone.optional(),
});
export type ResetPolicy = z.output<typeof policy>;

export const resetFields = {
  reset: policy.prefault({}),
  resetByType: section({
    direct: policy.optional(),
    group: policy.optional(),
    thread: policy.optional(),
  }).prefault({}),
  resetByChannel: z.record(id, policy).default({}),
};

type ResetFields = z.output<z.ZodObject<typeof resetFields>>;

/** An idle policy without minutes would silently never fire. A type may inherit them. */
export function checkResets(fields: ResetFields, context: z.RefinementCtx): void {
  const check = ({ mode, idleMinutes }: ResetPolicy, ...path: string[]): void => {
    if (mode !== "idle" || idleMinutes !== undefined) return;
    const message = 'is required when the mode is "idle"';
    context.addIssue({ code: "custom", path: [...path, "idleMinutes"], message });
  };
  check(fields.reset, "reset");
  for (const [type, entry] of Object.entries(fields.resetByType)) {
    check({ idleMinutes: fields.reset.idleMinutes, ...entry }, "resetByType", type);
  }
  for (const [channel, entry] of Object.entries(fields.resetByChannel)) {
    check(entry, "resetByChannel", channel);
  }
}
