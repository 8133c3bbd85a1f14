import { z } from "zod";
import { PAIRING_CHOICES } from "../channels/dm-scope";
import { LIMITS } from "../core/limits";
import { adminProcedure, readProcedure, router, writeProcedure } from "./procedures";

const byCode = z.object({ code: z.string().min(1).max(64) });

export const channelsRouter = router({
  list: adminProcedure.query(({ ctx }) => ctx.gateway.channels.connections.list()),

  /** Main sessions that a sender shares with someone else. `senders` names all who write there. */
  sharedMain: adminProcedure.query(({ ctx }) => ctx.gateway.mains.shared()),

  /** Replies that failed, or whose outcome is unknown. */
  undelivered: adminProcedure.query(({ ctx }) =>
    ctx.gateway.channels.outbox.undelivered(LIMITS.pageRows),
  ),

  settle: adminProcedure
    .input(z.object({ id: z.string().min(1), resend: z.boolean() }))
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
    .input(z.object({ identity: z.string().min(1) }))
    .mutation(async ({ ctx, input }) => {
      await ctx.gateway.pairing.unlink(ctx.actor, input.identity);
      return { ok: true };
    }),
});
