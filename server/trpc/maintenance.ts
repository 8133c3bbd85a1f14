import { z } from "zod";
import { adminProcedure, router } from "./procedures";

const options = z.object({ dryRun: z.boolean(), enforce: z.boolean(), fixDmScope: z.boolean() });

export const maintenanceRouter = router({
  storage: adminProcedure.query(({ ctx }) => ctx.gateway.maintenance.storage()),

  preview: adminProcedure
    .input(options.pick({ fixDmScope: true }).partial().prefault({}))
    .mutation(({ ctx, input }) => ctx.gateway.maintenance.preview(ctx.actor, input.fixDmScope)),

  confirm: adminProcedure
    .input(z.object({ planId: z.string().min(1).max(256) }))
    .mutation(({ ctx, input }) => ctx.gateway.maintenance.confirm(ctx.actor, input.planId)),

  cleanup: adminProcedure
    // Strict, since a misspelt `dryRun` would otherwise remove sessions.
    .input(options.partial().strict().prefault({}))
    .mutation(({ ctx, input }) => ctx.gateway.maintenance.run(ctx.actor, input)),
});
