import { z } from "zod";
import { byKeys, readProcedure, router } from "./procedures";

const id = z.string().min(1).max(64);
const name = z.string().trim().min(1).max(60);

// They ask for no write scope, since a viewer may sort the threads that they read.
export const foldersRouter = router({
  list: readProcedure.query(({ ctx: { gateway, actor } }) => gateway.folders.list(actor)),

  create: readProcedure
    .input(z.object({ name }))
    .mutation(({ ctx: { gateway, actor }, input }) => gateway.folders.create(actor, input.name)),

  rename: readProcedure
    .input(z.object({ id, name }))
    .mutation(({ ctx: { gateway, actor }, input }) => gateway.folders.rename(actor, input)),

  delete: readProcedure
    .input(z.object({ id }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      await gateway.folders.remove(actor, input.id);
      return { ok: true };
    }),

  move: readProcedure
    .input(byKeys.extend({ folderId: id.nullable() }))
    .mutation(({ ctx: { gateway, actor }, input }) =>
      gateway.folders.move(actor, input.keys, input.folderId),
    ),
});
