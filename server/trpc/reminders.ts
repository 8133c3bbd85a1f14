import { z } from "zod";
import { timeZone } from "../config/values";
import { readProcedure, router } from "./procedures";

// They ask for no write scope, since someone who is now a viewer may still end their own.
export const remindersRouter = router({
  list: readProcedure.query(({ ctx: { gateway, actor } }) => gateway.reminders.list(actor)),

  end: readProcedure
    .input(z.object({ id: z.string().min(1).max(64) }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      await gateway.reminders.end(actor, input.id);
      return { ok: true };
    }),

  setTimeZone: readProcedure
    .input(z.object({ timeZone: timeZone.max(64), ifUnset: z.boolean().optional() }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      await gateway.reminders.setTimeZone(actor, input.timeZone, input.ifUnset);
      return { ok: true };
    }),
});
