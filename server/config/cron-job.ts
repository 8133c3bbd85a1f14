// What a cron job can be, whether an admin sends it or an import brings it.
import { z } from "zod";
import { rule } from "../core/invalid-fields";
import { DEFAULT_AGENT } from "../core/keys";
import { LIMITS } from "../core/limits";
import { phrase } from "../core/phrase";
import { timeoutSeconds } from "./automation";
import { platformId } from "./channels";
import { field, id, timeZone } from "./values";

const YEAR_MS = 366 * 24 * 60 * 60_000;

const schedule = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("at"),
    at: z.union(
      [z.int().max(8.64e15), z.iso.datetime({ offset: true }).max(64).transform(Date.parse)],
      rule(
        phrase(
          'must be epoch milliseconds, or a time with its offset such as "2030-01-15T09:00:00Z"',
        ),
      ),
    ),
  }),
  z.object({
    kind: z.literal("every"),
    everyMs: z
      .int()
      .min(1000, rule(phrase("must be a second or more")))
      .max(YEAR_MS, rule(phrase("must be a year at most"))),
  }),
  z.object({
    kind: z.literal("cron"),
    expr: z
      .string()
      .trim()
      .min(1, rule(phrase("must not be empty")))
      .max(200),
    tz: timeZone.default(() => Intl.DateTimeFormat().resolvedOptions().timeZone),
  }),
]);

export const jobSettings = z.strictObject({
  name: z
    .string()
    .trim()
    .min(1, rule(phrase("must not be empty")))
    .max(LIMITS.labelLength),
  agentId: id,
  enabled: z.boolean(),
  schedule,
  target: z.enum(["isolated", "main"]),
  message: z
    .string()
    .trim()
    .min(1, rule(phrase("must not be empty")))
    .max(100_000),
  model: field.min(1).nullable(),
  timeoutSeconds: timeoutSeconds.unwrap(),
  delivery: z.union(
    [
      z.enum(["none", "last"]),
      z.object({ channel: id, to: platformId, threadId: platformId.optional() }),
    ],
    {
      error: () => rule(phrase('must be "none", "last" or {shape}', { shape: "{ channel, to }" })),
    },
  ),
});

const { shape } = jobSettings;
export const newJob = jobSettings.extend({
  agentId: id.default(DEFAULT_AGENT),
  enabled: shape.enabled.default(true),
  target: shape.target.default("isolated"),
  model: shape.model.default(null),
  timeoutSeconds,
  delivery: shape.delivery.default("none"),
});
