import { z } from "zod";
import { requirePersonal } from "../access/account";
import { languages } from "../core/languages";
import { readProcedure, router } from "./procedures";

export const languageRouter = router({
  /** `chosen` is null while it follows the browser. */
  get: readProcedure.query(async ({ ctx: { gateway, actor } }) => {
    const person = actor.personId && (await gateway.tables.people.find({ id: actor.personId }));
    return { chosen: person ? person.language : null, available: languages() };
  }),

  set: readProcedure
    .input(z.object({ language: z.lazy(() => z.enum(languages())).nullable() }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      await gateway.tables.people.set(requirePersonal(actor), { language: input.language });
      return { ok: true };
    }),
});
