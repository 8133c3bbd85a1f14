import { z } from "zod";
import { rule } from "../core/invalid-fields";
import { LIMITS } from "../core/limits";
import { phrase } from "../core/phrase";
import { granteeOptions } from "../people/grantees";
import { isGroupName } from "../people/groups";
import { adminProcedure, router, writeProcedure } from "./procedures";

const name = z
  .string()
  .trim()
  .min(1)
  .max(LIMITS.groupNameLength)
  .refine((text) => !text || isGroupName(text), {
    error: () => rule(phrase("must be one line, without {characters}", { characters: "${" })),
  });
const username = z.string().min(1).max(256);
const members = z.array(username).max(LIMITS.groupMembers);

/** Group names and usernames. */
export const grantees = z.object({
  groups: z.array(name).max(LIMITS.grantees).default([]),
  people: z.array(username).max(LIMITS.grantees).default([]),
});

export const groupsRouter = router({
  list: adminProcedure.query(({ ctx }) => ctx.gateway.groups.list()),

  /** The groups and people that the caller can open something to. */
  options: writeProcedure.query(({ ctx }) => granteeOptions(ctx.gateway.tables, ctx.actor)),

  create: adminProcedure
    .input(z.object({ name, members: members.default([]) }))
    .mutation(({ ctx: { gateway, actor }, input }) =>
      gateway.groups.create(actor, input.name, input.members),
    ),

  update: adminProcedure
    .input(z.object({ name, newName: name.optional(), members: members.optional() }))
    .mutation(({ ctx: { gateway, actor }, input: { name, ...change } }) =>
      gateway.groups.update(actor, name, change),
    ),

  delete: adminProcedure
    .input(z.object({ name }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      await gateway.groups.remove(actor, input.name);
      return { ok: true };
    }),
});
