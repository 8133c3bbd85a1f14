import { z } from "zod";
import { platformId } from "./channels";
import { count, duration, id, section, timeZone } from "./values";

export const timeoutSeconds = z.number().positive().max(86_400).default(600);

export const hooksSection = section({
  enabled: z.boolean().default(false),
  token: z.string().regex(/^\S+$/, "must not be empty or hold spaces").optional(),
  allowRequestSessionKey: z.boolean().default(false),
}).refine(({ enabled, token }) => !enabled || token !== undefined, {
  path: ["token"],
  error: "is required when hooks are enabled",
});

export const cronSection = section({
  enabled: z.boolean().default(true),
  sessionRetention: duration.prefault("24h"),
  reminders: section({
    enabled: z.boolean().default(true),
    maxPerPerson: count.max(200).default(20),
    minInterval: duration.prefault("15m"),
  }).prefault({}),
});

const timeOfDay = z
  .string()
  .regex(/^(([01]\d|2[0-3]):[0-5]\d|24:00)$/, 'must be a time such as "08:00" or "24:00"');

const activeHours = section({
  start: timeOfDay,
  end: timeOfDay,
  timezone: timeZone.optional(),
}).refine(({ start, end }) => start !== end, { path: ["end"], error: "must differ from start" });
export type ActiveHours = z.output<typeof activeHours>;

export const heartbeatSection = section({
  every: duration.optional(),
  /** `last`, `none` or a channel's id. */
  target: id.default("last"),
  to: platformId.optional(),
  activeHours: activeHours.optional(),
  prompt: z.string().min(1).optional(),
  model: z.string().min(1).optional(),
  isolatedSession: z.boolean().default(false),
}).refine(({ target, to }) => ["last", "none"].includes(target) === (to === undefined), {
  path: ["to"],
  error: "is required when the target is a channel, and only then",
});
export type HeartbeatConfig = z.output<typeof heartbeatSection>;
