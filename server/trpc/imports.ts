import { z } from "zod";
import { operatorProcedure, router, translated } from "./procedures";

// Each answers with a stream: progress, and then the result.
export const importsRouter = router({
  run: operatorProcedure
    .input(
      z.object({
        path: z.string().min(1),
        owner: z.string().optional(),
        dryRun: z.boolean().default(false),
      }),
    )
    .mutation(async ({ ctx: { gateway }, input: { owner, ...request } }) => {
      const ownerId = owner === undefined ? null : (await gateway.people.get(owner)).id;
      return translated(gateway, gateway.imports.run({ ...request, ownerId }));
    }),
});
