import { z } from "zod";
import { LIMITS } from "../core/limits";
import { RATINGS } from "../core/review";
import { forEachKey } from "../sessions/batch";
import { adminProcedure, byKey, readProcedure, router, writeProcedure } from "./procedures";

const id = z.string().min(1).max(256);
const remark = z.string().trim().max(LIMITS.remarkLength);

export const ratingsRouter = router({
  mine: readProcedure
    .input(byKey)
    .query(({ ctx: { gateway, actor }, input }) => gateway.ratings.mine(actor, input.key)),

  set: writeProcedure
    .input(
      byKey.extend({
        entryId: id,
        rating: z.enum(RATINGS).nullable(),
        comment: remark.default(""),
      }),
    )
    .mutation(async ({ ctx: { gateway, actor }, input: { key, ...verdict } }) => {
      await gateway.ratings.set(actor, key, verdict);
      return { ok: true };
    }),
});

export const reviewRouter = router({
  get: adminProcedure
    .input(byKey)
    .query(({ ctx: { gateway, actor }, input }) => gateway.reviews.get(actor, input.key)),

  mark: adminProcedure
    .input(
      z.object({
        sessions: z
          .array(byKey.extend({ through: z.int().min(0).optional() }))
          .min(1)
          .max(LIMITS.pageRows),
        reviewed: z.boolean().default(true),
      }),
    )
    .mutation(({ ctx: { gateway, actor }, input: { sessions, reviewed } }) => {
      const seen = new Map(sessions.map(({ key, through }) => [key, through]));
      return forEachKey([...seen.keys()], (key) =>
        gateway.reviews.mark(actor, key, reviewed, seen.get(key)),
      );
    }),

  feedback: adminProcedure
    .input(byKey)
    .query(({ ctx: { gateway, actor }, input }) => gateway.reviews.feedback(actor, input.key)),

  addNote: adminProcedure
    .input(byKey.extend({ text: remark.min(1) }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => ({
      id: await gateway.reviews.addNote(actor, input.key, input.text),
    })),

  removeNote: adminProcedure
    .input(byKey.extend({ id }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      await gateway.reviews.removeNote(actor, input.key, input.id);
      return { ok: true };
    }),
});
