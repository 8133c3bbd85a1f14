import { z } from "zod";
import { byKeys, pageLimit, readProcedure, router } from "./procedures";

// Like `sessions.delete`, these ask for no write scope, since a viewer may withdraw their own threads.
export const binRouter = router({
  list: readProcedure
    .input(
      z
        .object({
          everyone: z.boolean().default(false),
          limit: pageLimit,
          cursor: z.int().min(0).nullish(),
        })
        .prefault({}),
    )
    .query(({ ctx, input }) => ctx.gateway.bin.list(ctx.actor, input)),

  restore: readProcedure
    .input(byKeys)
    .mutation(({ ctx, input }) => ctx.gateway.bin.restore(ctx.actor, input.keys)),

  purge: readProcedure
    .input(byKeys)
    .mutation(({ ctx, input }) => ctx.gateway.bin.purge(ctx.actor, input.keys)),
});
