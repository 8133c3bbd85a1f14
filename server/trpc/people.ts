import { z } from "zod";
import { ROLES, SCOPES, isAdmin } from "../core/actor";
import { adminProcedure, pageLimit, publicProcedure, readProcedure, router } from "./procedures";

const username = z.string().min(1).max(256);
const password = z.string();
const role = z.enum(ROLES);

export const authRouter = router({
  /** What the sign-in page needs. `me` is null when signed out. */
  state: publicProcedure.query(async ({ ctx: { gateway, actor } }) => ({
    needsSetup: (await gateway.signIn.setupToken()) !== null,
    me: actor,
  })),

  setup: publicProcedure
    .input(z.object({ token: z.string(), username, password }))
    .mutation(({ ctx, input: { token, ...account } }) => ctx.gateway.signIn.setUp(token, account)),

  changePassword: readProcedure
    .input(z.object({ current: password, password }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      await gateway.people.changeOwnPassword(actor, input.current, input.password);
      return { ok: true };
    }),
});

export const usersRouter = router({
  list: adminProcedure.query(({ ctx }) => ctx.gateway.people.list()),

  add: adminProcedure
    .input(z.object({ username, password, role }))
    .mutation(({ ctx: { gateway, actor }, input }) => gateway.people.add(actor, input)),

  update: adminProcedure
    .input(z.object({ role, password, disabled: z.boolean() }).partial().extend({ username }))
    .mutation(({ ctx: { gateway, actor }, input: { username, ...change } }) =>
      gateway.people.update(actor, username, change),
    ),
});

export const tokensRouter = router({
  create: readProcedure
    .input(
      z
        .object({ username, scope: z.enum(SCOPES), name: z.string().trim().min(1).max(100) })
        .partial()
        .prefault({}),
    )
    .mutation(({ ctx: { gateway, actor }, input }) => gateway.tokens.create(actor, input)),

  /** One's own or, for an admin who asks, everyone's. */
  list: readProcedure
    .input(z.object({ everyone: z.boolean().optional() }).prefault({}))
    .query(({ ctx: { gateway, actor }, input }) =>
      gateway.tokens.list(input.everyone && isAdmin(actor) ? undefined : (actor.personId ?? "")),
    ),

  revoke: readProcedure
    .input(z.object({ id: z.string() }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      await gateway.tokens.revoke(actor, input.id);
      return { ok: true };
    }),
});

export const auditRouter = router({
  list: adminProcedure
    .input(
      z
        .object({ actor: z.string(), action: z.string(), cursor: z.int().nullable() })
        .partial()
        .extend({ limit: pageLimit })
        .prefault({}),
    )
    .query(async ({ ctx, input: { cursor, ...query } }) => {
      const events = await ctx.gateway.audit.list({ ...query, before: cursor ?? undefined });
      return { events, nextCursor: events[query.limit - 1]?.seq ?? null };
    }),
});
