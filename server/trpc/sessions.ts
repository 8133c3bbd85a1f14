import { z } from "zod";
import { mcpServerName } from "../config/tools";
import { field } from "../config/values";
import type { Actor } from "../core/actor";
import { rule } from "../core/invalid-fields";
import { LongText } from "../core/json-pieces";
import { LIMITS } from "../core/limits";
import { phrase } from "../core/phrase";
import { FLAG_KINDS, SESSION_ORDERS } from "../core/review";
import { EFFORTS, SESSION_KINDS, VISIBILITIES } from "../core/session";
import { searchTitles } from "../search/titles";
import { forEachKey } from "../sessions/batch";
import { EXPORT_FORMATS, readExport } from "../sessions/export";
import { stateReason } from "../sessions/reasons";
import { grantees } from "./groups";
import {
  type Context,
  adminProcedure,
  byKey,
  byKeys,
  pageLimit,
  readProcedure,
  router,
  writeProcedure,
} from "./procedures";

const label = z.string().trim().min(1).max(LIMITS.labelLength);
const name = z.string().min(1).max(256);
const effort = z.enum(EFFORTS);
const query = z.string().max(LIMITS.queryLength, {
  error: () =>
    rule(
      phrase("a search query has {most, number} characters at most", {
        most: LIMITS.queryLength,
      }),
    ),
});

const toBin = { bin: z.boolean().optional() };
const remove = ({ gateway, actor }: Context & { actor: Actor }, key: string, bin = false) =>
  bin ? gateway.bin.put(actor, key) : gateway.controls.delete(actor, key);

export const newThread = z
  .object({ agentId: name, label, model: name, effort, incognito: z.boolean() })
  .extend({ serversOff: z.array(mcpServerName).max(LIMITS.serversOff) })
  .partial()
  .prefault({});

export const sessionsRouter = router({
  create: writeProcedure
    .input(newThread)
    .mutation(async ({ ctx: { gateway, actor }, input }) =>
      gateway.directory.row(actor, await gateway.sessions.create(actor, input)),
    ),

  get: readProcedure
    .input(byKey)
    .query(async ({ ctx: { gateway, actor }, input }) =>
      gateway.directory.row(actor, await gateway.sessions.see(actor, input.key)),
    ),

  list: readProcedure
    .input(
      z
        .object({
          cursor: field.nullable(),
          archived: z.boolean(),
          everyone: z.boolean(),
          pinned: z.boolean(),
          team: z.boolean(),
          folderId: name.nullable(),
          owner: name,
          agentId: name,
          channel: name,
          kind: z.enum(SESSION_KINDS),
          exceptKind: z.enum(SESSION_KINDS),
          activeMinutes: z.number().positive(),
          since: z.int(),
          until: z.int(),
          flagged: z.boolean(),
          flag: z.enum(FLAG_KINDS),
          group: name,
          model: name,
          sort: z.enum(SESSION_ORDERS),
        })
        .partial()
        .extend({ limit: pageLimit })
        .prefault({}),
    )
    .query(({ ctx: { gateway, actor }, input }) => gateway.directory.list(actor, input)),

  search: readProcedure
    .input(
      z
        .object({
          key: byKey.shape.key,
          offset: z.int().min(0).max(1000),
          includeTools: z.boolean(),
          everyone: z.boolean(),
          prefix: z.boolean(),
        })
        .partial()
        .extend({
          query,
          limit: pageLimit.unwrap().default(20),
        }),
    )
    .query(async ({ ctx: { gateway, actor }, input }) => ({
      results: await gateway.search.search(actor, input),
    })),

  searchTitles: readProcedure
    .input(z.object({ query, limit: pageLimit.unwrap().default(20) }))
    .query(async ({ ctx: { gateway, actor }, input }) => {
      const found = await searchTitles(gateway.stores, actor, input);
      return {
        sessions: await Promise.all(found.map((each) => gateway.directory.row(actor, each))),
      };
    }),

  // This and `delete` ask for no write scope, since a viewer may withdraw their own threads.
  patch: readProcedure
    .input(
      byKey.extend({
        label: label.nullish(),
        pinned: z.boolean().optional(),
        archived: z.boolean().optional(),
        model: name.nullish(),
        effort: effort.nullish(),
        visibility: z.enum(VISIBILITIES).optional(),
        sharedWith: grantees.nullish(),
      }),
    )
    .mutation(async ({ ctx: { gateway, actor }, input: { key, ...patch } }) =>
      gateway.directory.row(actor, await gateway.settings.patch(actor, key, patch)),
    ),

  reset: writeProcedure
    .input(byKey)
    .mutation(async ({ ctx: { gateway, actor }, input }) =>
      gateway.directory.row(actor, await gateway.controls.resetFor(actor, input.key)),
    ),

  delete: readProcedure.input(byKey.extend(toBin)).mutation(async ({ ctx, input }) => {
    await remove(ctx, input.key, input.bin);
    return { ok: true };
  }),

  archiveMany: writeProcedure
    .input(byKeys.extend({ archived: z.boolean().default(true) }))
    .mutation(({ ctx: { gateway, actor }, input: { keys, archived } }) =>
      forEachKey(keys, (key) => gateway.settings.patch(actor, key, { archived })),
    ),

  deleteMany: readProcedure
    .input(byKeys.extend(toBin))
    .mutation(({ ctx, input }) => forEachKey(input.keys, (key) => remove(ctx, key, input.bin))),

  compact: writeProcedure
    .input(byKey.extend({ instructions: z.string().max(LIMITS.queryLength).optional() }))
    .mutation(({ ctx: { gateway, actor }, input }) =>
      gateway.chat.compact(actor, input.key, input.instructions),
    ),

  /** From a message, from a compaction (a branch), or without `entryId` from the end. */
  fork: writeProcedure
    .input(byKey.extend({ entryId: name.optional() }))
    .mutation(async ({ ctx: { gateway, actor }, input }) =>
      gateway.directory.row(actor, await gateway.copies.fork(actor, input.key, input.entryId)),
    ),

  /** Copies an incognito thread into a new, ordinary one. */
  keep: writeProcedure
    .input(byKey)
    .mutation(async ({ ctx: { gateway, actor }, input }) =>
      gateway.directory.row(actor, await gateway.copies.keep(actor, input.key)),
    ),

  extend: writeProcedure
    .input(byKey)
    .mutation(async ({ ctx: { gateway, actor }, input }) =>
      gateway.directory.row(actor, await gateway.incognito.extend(actor, input.key)),
    ),

  restore: writeProcedure
    .input(byKey.extend({ entryId: name }))
    .mutation(async ({ ctx: { gateway, actor }, input }) =>
      gateway.directory.row(actor, await gateway.controls.restore(actor, input.key, input.entryId)),
    ),

  /** The next request by its parts. */
  context: readProcedure
    .input(byKey)
    .query(async ({ ctx: { gateway, actor }, input }) =>
      gateway.contexts.breakdown(await gateway.sessions.get(actor, input.key)),
    ),

  contextSeries: readProcedure
    .input(byKey)
    .query(({ ctx: { gateway, actor }, input }) => gateway.history.contextSeries(actor, input.key)),

  transcripts: readProcedure
    .input(byKey)
    .query(
      async ({ ctx: { gateway, actor }, input }) =>
        (await gateway.history.open(actor, input.key)).transcripts,
    ),

  export: readProcedure
    .input(
      byKey.extend({ format: z.enum(EXPORT_FORMATS).default("jsonl"), sessionId: name.optional() }),
    )
    .query(async ({ ctx: { gateway, actor }, input }) => {
      const { filename, pieces } = await readExport(gateway, actor, input);
      return { filename, text: new LongText(pieces) };
    }),

  /** Under `review.access: "reason"`, opens someone's session to the admin who asks. */
  stateReason: adminProcedure
    .input(
      byKey.extend({
        reason: z
          .string()
          .trim()
          .min(1, rule(phrase("must not be empty")))
          .max(500),
      }),
    )
    .mutation(({ ctx: { gateway, actor }, input }) => stateReason(gateway, actor, input)),

  /** What admins did with a thread, for its owner. */
  reviews: readProcedure
    .input(byKey)
    .query(async ({ ctx: { gateway, actor }, input }) => gateway.history.reviews(actor, input.key)),

  events: readProcedure
    .input(z.object({ everyone: z.boolean().optional() }).nullish())
    .subscription(({ ctx: { gateway, actor }, input, signal }) =>
      gateway.feeds.sessions(actor, input?.everyone, signal),
    ),
});
