import { z } from "zod";
import { byKey, pageLimit, readProcedure, router, writeProcedure } from "./procedures";

export const fileId = z.string().max(64);

const cursor = z.int().min(1).nullish();

export const filesRouter = router({
  list: readProcedure
    .input(z.object({ limit: pageLimit, cursor }).prefault({}))
    .query(({ ctx: { gateway, actor }, input }) => gateway.sessionFiles.list(actor, input)),

  text: readProcedure
    .input(byKey.extend({ id: fileId, cursor }))
    .query(({ ctx: { gateway, actor }, input }) => gateway.sessionFiles.text(actor, input)),

  /** Frees an upload that will not be sent. */
  discard: writeProcedure
    .input(z.object({ id: fileId }))
    .mutation(({ ctx: { gateway, actor }, input }) => {
      gateway.uploads.discard(actor.personId, input.id);
      return { ok: true };
    }),
});
