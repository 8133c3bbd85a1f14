import { z } from "zod";
import { adminProcedure, readProcedure, router } from "./procedures";

export const incognitoRouter = router({
  setDefault: readProcedure
    .input(z.object({ on: z.boolean().nullable() }))
    .mutation(({ ctx: { gateway, actor }, input }) =>
      gateway.incognito.setDefault(actor, input.on),
    ),

  setPolicy: adminProcedure
    .input(z.object({ default: z.boolean(), allowKeep: z.boolean() }).partial())
    .mutation(({ ctx: { gateway, actor }, input }) => gateway.incognito.setPolicy(actor, input)),
});
