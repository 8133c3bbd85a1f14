import { z } from "zod";
import { MODEL_APIS, OFFLINE_PROVIDER } from "../config/models";
import { count, id } from "../config/values";
import { adminProcedure, router } from "./procedures";

const ref = z.string().trim().min(1).max(256);
const price = z.number().min(0);

const draft = z.object({
  id: id.refine((name) => name !== OFFLINE_PROVIDER && !(name in {}), "is reserved"),
  api: z.enum(MODEL_APIS),
  baseUrl: z.string().trim().min(1).max(2048).optional(),
  apiKey: z
    .string()
    .trim()
    .max(8192)
    .regex(/^[ -~]*$/, "must be one line of plain ASCII")
    .optional(),
  models: z
    .array(
      z.object({
        id: ref,
        contextWindow: count.optional(),
        cost: z.object({ input: price, output: price }).optional(),
      }),
    )
    .min(1, "name at least one model")
    .max(200),
});

export const modelsRouter = router({
  overview: adminProcedure.query(({ ctx }) => ctx.gateway.modelSetup.overview()),

  saveProvider: adminProcedure.input(draft).mutation(async ({ ctx: { gateway, actor }, input }) => {
    await gateway.modelSetup.saveProvider(actor, input);
    return { ok: true };
  }),

  removeProvider: adminProcedure
    .input(z.object({ id }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      await gateway.modelSetup.removeProvider(actor, input.id);
      return { ok: true };
    }),

  setDefault: adminProcedure
    .input(z.object({ primary: ref, fallbacks: z.array(ref).max(20).default([]) }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      await gateway.modelSetup.setDefault(actor, input.primary, input.fallbacks);
      return { ok: true };
    }),

  test: adminProcedure
    .input(z.object({ ref, draft: draft.optional() }))
    .mutation(({ ctx: { gateway, actor }, input }) =>
      gateway.modelSetup.test(actor, input.ref, input.draft),
    ),
});
