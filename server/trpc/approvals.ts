import { z } from "zod";
import { byKey, readProcedure, router, writeProcedure } from "./procedures";

const decision = z.object({
  id: z.string().min(1).max(256),
  allow: z.boolean(),
  forThread: z.boolean().optional(),
  reason: z.string().trim().max(2000).optional(),
});

export const approvalsRouter = router({
  list: readProcedure
    .input(byKey.partial().nullish())
    .query(({ ctx: { gateway, actor }, input }) => gateway.decisions.list(actor, input?.key)),

  decide: writeProcedure.input(decision).mutation(async ({ ctx: { gateway, actor }, input }) => {
    await gateway.decisions.decide(actor, input);
    return { ok: true };
  }),

  allowed: readProcedure
    .input(byKey)
    .query(({ ctx: { gateway, actor }, input }) => gateway.decisions.allowed(actor, input.key)),

  revoke: writeProcedure
    .input(byKey.extend({ scope: z.string().min(1).max(2048) }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      await gateway.decisions.revoke(actor, input.key, input.scope);
      return { ok: true };
    }),

  waive: writeProcedure
    .input(byKey.extend({ waived: z.boolean().default(true) }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      await gateway.decisions.waive(actor, input.key, input.waived);
      return { ok: true };
    }),
});
