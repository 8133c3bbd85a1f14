import { z } from "zod";
import { checkStore } from "../admin/doctor/store";
import { operatorProcedure, router, translated } from "./procedures";

// Each answers with a stream: progress, and then the result.
export const doctorRouter = router({
  check: operatorProcedure
    .input(z.object({ fix: z.boolean() }))
    .mutation(({ ctx: { gateway }, input }) =>
      translated(gateway, checkStore(gateway, gateway.imports, input.fix)),
    ),

  evidence: operatorProcedure
    .input(z.object({ importing: z.boolean(), allAgents: z.boolean() }))
    .mutation(({ ctx: { gateway }, input }) =>
      translated(gateway, gateway.imports.evidence(input)),
    ),
});
