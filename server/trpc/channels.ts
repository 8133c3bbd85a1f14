import { z } from "zod";
import { SLACK_MANIFEST } from "../admin/channels/slack-manifest";
import { PAIRING_CHOICES } from "../channels/dm-scope";
import {
  CHANNEL_TYPES,
  DM_POLICIES,
  GROUP_POLICIES,
  channelId,
  platformId,
} from "../config/channels";
import { field, httpUrl, id } from "../config/values";
import { rule } from "../core/invalid-fields";
import { languages } from "../core/languages";
import { LIMITS } from "../core/limits";
import { phrase } from "../core/phrase";
import { adminProcedure, readProcedure, router, writeProcedure } from "./procedures";

const MOST_ALLOWED = 200;

const byId = z.object({ id: channelId });
const type = z.enum(CHANNEL_TYPES);
const token = z
  .string()
  .trim()
  .max(1024)
  .regex(/^[!-~]+$/, rule(phrase("must be one word of plain ASCII")));
const address = z
  .string()
  .trim()
  .max(2048)
  .refine(
    (url) => url === "" || httpUrl.safeParse(url).success,
    rule(phrase("must be an http or https URL")),
  );

const form = z
  .object({
    token,
    botToken: token,
    appToken: token,
    apiRoot: address,
    callbackUrl: address,
    enabled: z.boolean(),
    dmPolicy: z.enum(DM_POLICIES),
    allowFrom: z.array(platformId).max(MOST_ALLOWED, {
      error: () => rule(phrase("can be {most} at most", { most: MOST_ALLOWED })),
    }),
    groupPolicy: z.enum(GROUP_POLICIES),
    requireMention: z.boolean(),
    language: z.enum(languages()),
  })
  .partial()
  .extend(byId.shape);

const ok = () => ({ ok: true });

const byCode = z.object({ code: z.string().min(1).max(64) });

export const channelsRouter = router({
  list: adminProcedure.query(({ ctx }) => ctx.gateway.channels.connections.list()),

  settings: adminProcedure.query(({ ctx }) => ctx.gateway.channelSetup.settings()),

  slackManifest: adminProcedure.query(() => JSON.stringify(SLACK_MANIFEST, null, 2)),

  add: adminProcedure
    .input(form.extend({ type }))
    .mutation(({ ctx, input }) => ctx.gateway.channelSetup.add(ctx.actor, input)),

  update: adminProcedure
    .input(form)
    .mutation(({ ctx, input }) => ctx.gateway.channelSetup.update(ctx.actor, input).then(ok)),

  /** Takes what `add` or `update` would, and saves nothing. */
  test: adminProcedure
    .input(form.extend({ type: type.optional() }))
    .mutation(({ ctx, input }) => ctx.gateway.channelSetup.test(ctx.actor, input)),

  dependents: adminProcedure
    .input(byId)
    .query(({ ctx, input }) => ctx.gateway.channelSetup.dependents(input.id)),

  remove: adminProcedure
    .input(byId)
    .mutation(({ ctx, input }) => ctx.gateway.channelSetup.remove(ctx.actor, input.id).then(ok)),

  separateChats: adminProcedure.mutation(({ ctx }) =>
    ctx.gateway.channelSetup.separateChats(ctx.actor).then(ok),
  ),

  /** Those that a bot has seen, and those that the configuration lists. */
  groups: adminProcedure.query(({ ctx }) => ctx.gateway.channelGroups.list()),

  setGroup: adminProcedure
    .input(
      z.object({
        channel: id,
        groupId: platformId,
        letIn: z.boolean().optional(),
        agentId: id.nullish(),
      }),
    )
    .mutation(({ ctx, input }) => ctx.gateway.channelGroups.set(ctx.actor, input).then(ok)),

  /** Main sessions that a sender shares with someone else. `senders` names all who write there. */
  sharedMain: adminProcedure.query(({ ctx }) => ctx.gateway.mains.shared()),

  /** Replies that failed, or whose outcome is unknown. */
  undelivered: adminProcedure.query(({ ctx }) =>
    ctx.gateway.channels.outbox.undelivered(LIMITS.pageRows),
  ),

  settle: adminProcedure
    .input(z.object({ id: field.min(1), resend: z.boolean() }))
    .mutation(async ({ ctx: { gateway, actor }, input: { id, resend } }) => {
      await gateway.channels.outbox.settle(id, resend);
      await gateway.audit.record(actor, resend ? "delivery.resend" : "delivery.dismiss", null);
      return { ok: true };
    }),
});

export const pairingRouter = router({
  list: adminProcedure.query(({ ctx }) => ctx.gateway.pairing.requests()),

  /** Whether approval has a choice to offer, and whom "own-chat" would move out of Home. */
  dmScope: adminProcedure.query(({ ctx }) => ctx.gateway.mains.dmScope()),

  approve: adminProcedure
    .input(byCode.extend({ choice: z.enum(PAIRING_CHOICES).optional() }))
    .mutation(({ ctx, input }) => ctx.gateway.pairing.approve(ctx.actor, input)),

  reject: adminProcedure.input(byCode).mutation(async ({ ctx, input }) => {
    await ctx.gateway.pairing.reject(ctx.actor, input.code);
    return { ok: true };
  }),

  claim: writeProcedure
    .input(byCode)
    .mutation(({ ctx, input }) => ctx.gateway.pairing.claim(ctx.actor, input.code)),

  /** Everyone who was approved or claimed. */
  senders: adminProcedure.query(({ ctx }) => ctx.gateway.pairing.list()),

  /** The caller's own. */
  identities: readProcedure.query(({ ctx: { gateway, actor } }) =>
    actor.personId === null ? [] : gateway.pairing.list(actor.personId),
  ),

  unlink: writeProcedure
    .input(z.object({ identity: field.min(1) }))
    .mutation(async ({ ctx, input }) => {
      await ctx.gateway.pairing.unlink(ctx.actor, input.identity);
      return { ok: true };
    }),
});
