import { z } from "zod";
import { adminProcedure, router } from "./procedures";

const options = z.object({ dryRun: z.boolean(), enforce: z.boolean(), fixDmScope: z.boolean() });

export const maintenanceRouter = router({
  storage: adminProcedure.query(({ ctx }) => ctx.gateway.maintenance.storage()),

  cleanup: adminProcedure
    // Strict, since a misspelt `dryRun` would otherwise remove sessions.
    .input(options.partial().strict().prefault({}))
    .mutation(({ ctx, input }) => ctx.gateway.maintenance.run(ctx.actor, input)),
});
