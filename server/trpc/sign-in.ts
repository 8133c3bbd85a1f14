import { z } from "zod";
import { EMAIL_TRUST, TWO_STEP } from "../config/gateway";
import { field } from "../config/values";
import { redirectUri } from "../http/auth-route";
import { adminProcedure, publicProcedure, readProcedure, router } from "./procedures";

const password = field;
const code = z.string().max(64);
const token = z.string().max(256);

export const twoStepRouter = router({
  status: readProcedure.query(({ ctx: { gateway, actor } }) => gateway.twoStep.status(actor)),

  begin: readProcedure
    .input(z.object({ password }))
    .mutation(({ ctx: { gateway, actor }, input }) => gateway.twoStep.begin(actor, input.password)),

  confirm: readProcedure
    .input(z.object({ ticket: z.string().max(4096), code }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      await gateway.twoStep.confirm(actor, input.ticket, input.code);
      return { ok: true };
    }),

  renewRecoveryCodes: readProcedure
    .input(z.object({ code }))
    .mutation(({ ctx: { gateway, actor }, input }) =>
      gateway.twoStep.renewRecoveryCodes(actor, input.code),
    ),

  turnOff: readProcedure
    .input(z.object({ code }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      await gateway.twoStep.turnOff(actor, input.code);
      return { ok: true };
    }),

  reset: adminProcedure
    .input(z.object({ username: z.string().max(256) }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      await gateway.twoStep.reset(actor, input.username);
      return { ok: true };
    }),
});

export const resetLinksRouter = router({
  /** `url` is null unless the gateway knows its public address. */
  create: adminProcedure
    .input(z.object({ username: z.string().max(256) }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      const created = await gateway.resets.create(actor, input.username);
      const { publicUrl } = gateway.config().gateway;
      return { ...created, url: publicUrl ? new URL(created.path, publicUrl).href : null };
    }),

  open: publicProcedure.input(z.object({ token })).query(async ({ ctx, input }) => {
    const { username } = await ctx.gateway.resets.open(input.token);
    return { username };
  }),

  setPassword: publicProcedure
    .input(z.object({ token, password }))
    .mutation(async ({ ctx, input }) => {
      await ctx.gateway.resets.setPassword(input.token, input.password);
      return { ok: true };
    }),
});

const text = z.string().trim().max(2048);
const list = z.array(text.min(1).max(256)).max(50);

const provider = z
  .object({
    name: text.max(64),
    issuer: text.transform((url) => url.replace(/\/\.well-known\/openid-configuration$/, "")),
    clientId: text,
    clientSecret: text.min(1),
    emailTrust: z.enum(EMAIL_TRUST),
    allowedDomains: list,
    scopes: list.max(20),
    role: z.enum(["viewer", "member"]),
    groupsClaim: text,
    rolesClaim: text,
    roles: z.object({ admin: list, member: list, viewer: list }),
  })
  .partial();

export const signInSetupRouter = router({
  settings: adminProcedure.query(async ({ ctx }) => ({
    ...(await ctx.gateway.signInSetup.settings()),
    redirectUri: redirectUri().href,
  })),

  saveProvider: adminProcedure
    .input(provider)
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      await gateway.signInSetup.saveProvider(actor, input);
      return { ok: true };
    }),

  removeProvider: adminProcedure.mutation(async ({ ctx: { gateway, actor } }) => {
    await gateway.signInSetup.removeProvider(actor);
    return { ok: true };
  }),

  beginTest: adminProcedure.input(provider).mutation(({ ctx: { gateway, actor }, input }) => {
    gateway.signInSetup.beginTest(actor, input);
    return { ok: true };
  }),

  /** Null until the provider has answered. */
  testResult: adminProcedure.query(
    ({ ctx: { gateway, actor } }) => gateway.signInSetup.tests.get(actor.signInId)?.result ?? null,
  ),

  setPasswords: adminProcedure
    .input(z.object({ on: z.boolean() }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      await gateway.signInSetup.setPasswords(actor, input.on);
      return { ok: true };
    }),

  setTwoStep: adminProcedure
    .input(z.object({ twoStep: z.enum(TWO_STEP) }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      await gateway.signInSetup.setTwoStep(actor, input.twoStep);
      return { ok: true };
    }),
});
