import { z } from "zod";
import { timeoutSeconds } from "../config/automation";
import { platformId } from "../config/channels";
import { id, timeZone } from "../config/values";
import { DEFAULT_AGENT } from "../core/keys";
import { LIMITS } from "../core/limits";
import { listTasks } from "../runs/tasks";
import { adminProcedure, pageLimit, readProcedure, router } from "./procedures";

const YEAR_MS = 366 * 24 * 60 * 60_000;

const schedule = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("at"),
    at: z.union(
      [z.int().max(8.64e15), z.iso.datetime({ offset: true }).transform(Date.parse)],
      'must be epoch milliseconds, or a time with its offset such as "2030-01-15T09:00:00Z"',
    ),
  }),
  z.object({
    kind: z.literal("every"),
    everyMs: z.int().min(1000, "must be a second or more").max(YEAR_MS, "must be a year at most"),
  }),
  z.object({
    kind: z.literal("cron"),
    expr: z.string().trim().min(1, "must not be empty").max(200),
    tz: timeZone.default(() => Intl.DateTimeFormat().resolvedOptions().timeZone),
  }),
]);

const settings = z.strictObject({
  name: z.string().trim().min(1, "must not be empty").max(LIMITS.labelLength),
  agentId: id,
  enabled: z.boolean(),
  schedule,
  target: z.enum(["isolated", "main"]),
  message: z.string().trim().min(1, "must not be empty").max(100_000),
  model: z.string().min(1).nullable(),
  timeoutSeconds: timeoutSeconds.unwrap(),
  delivery: z.union(
    [
      z.enum(["none", "last"]),
      z.object({ channel: id, to: platformId, threadId: platformId.optional() }),
    ],
    'must be "none", "last" or { channel, to }',
  ),
});

const { shape } = settings;
const newJob = settings.extend({
  agentId: id.default(DEFAULT_AGENT),
  enabled: shape.enabled.default(true),
  target: shape.target.default("isolated"),
  model: shape.model.default(null),
  timeoutSeconds,
  delivery: shape.delivery.default("none"),
});

const byId = z.object({ id: z.string().min(1).max(64) });

export const cronRouter = router({
  list: adminProcedure.query(({ ctx }) => ctx.gateway.cron.list()),

  add: adminProcedure
    .input(newJob)
    .mutation(({ ctx, input }) => ctx.gateway.cron.add(ctx.actor, input)),

  update: adminProcedure
    .input(settings.partial().extend(byId.shape))
    .mutation(({ ctx, input: { id, ...change } }) =>
      ctx.gateway.cron.update(ctx.actor, id, change),
    ),

  run: adminProcedure
    .input(byId)
    .mutation(({ ctx, input }) => ctx.gateway.cron.runNow(ctx.actor, input.id)),

  remove: adminProcedure.input(byId).mutation(async ({ ctx, input }) => {
    await ctx.gateway.cron.remove(ctx.actor, input.id);
    return { ok: true };
  }),
});

export const automationRouter = router({
  /** What the configuration has switched on. */
  status: adminProcedure.query(({ ctx }) => {
    const { cron, hooks, agents } = ctx.gateway.config();
    return { cron, hooks: hooks.enabled, heartbeatEvery: agents.defaults.heartbeat.every ?? null };
  }),
});

export const tasksRouter = router({
  list: readProcedure
    .input(z.object({ limit: pageLimit }).prefault({}))
    .query(({ ctx, input }) => listTasks(ctx.gateway.stores, ctx.actor, input.limit)),
});
