import { z } from "zod";
import { mayCreateAgent } from "../access/agents";
import { audienceOfPerson } from "../access/audience";
import { id } from "../config/values";
import { LIMITS } from "../core/limits";
import { oneLine } from "../core/text";
import { fileId } from "./files";
import { grantees } from "./groups";
import { adminProcedure, readProcedure, router, writeProcedure } from "./procedures";

const byId = z.object({ id: z.string().max(256) });
const name = z
  .string()
  .trim()
  .min(1)
  .max(80)
  .transform((text) => oneLine(text, 80));

const change = z
  .object({
    name,
    description: z.string().trim().max(300),
    instructions: z.string().trim().max(LIMITS.instructionsLength),
    model: z.string().min(1).max(256).nullable(),
    tools: z.array(z.string().min(1).max(128)).max(LIMITS.tools).nullable(),
    starters: z.array(z.string().trim().min(1).max(300)).max(6),
    files: z.array(fileId).max(LIMITS.agentFiles),
    everyone: z.boolean(),
    groups: grantees.shape.groups.unwrap(),
    people: grantees.shape.people.unwrap(),
    editors: grantees,
  })
  .partial();

export const agentsRouter = router({
  list: readProcedure.query(({ ctx: { gateway, actor } }) => gateway.agentDirectory.list(actor)),

  get: readProcedure.input(byId).query(
    ({
      ctx: {
        gateway: { agentDirectory },
        actor,
      },
      input,
    }) => agentDirectory.details(actor, agentDirectory.get(actor, input.id)),
  ),

  /** Whether the caller can make an agent, and the tools that they can choose for one. */
  options: readProcedure.query(async ({ ctx: { gateway, actor } }) => ({
    mayCreate: mayCreateAgent(gateway, actor),
    membersMayCreate: gateway.config().agents.membersMayCreate,
    tools: await gateway.toolSets.choices(audienceOfPerson(actor)),
  })),

  create: writeProcedure
    .input(change.extend({ id: id.optional(), name }))
    .mutation(async ({ ctx: { gateway, actor }, input }) =>
      gateway.agentDirectory.details(actor, await gateway.agents.create(actor, input)),
    ),

  update: writeProcedure
    .input(change.extend({ ...byId.shape, version: z.int().optional() }))
    .mutation(async ({ ctx: { gateway, actor }, input: { id, version, ...change } }) =>
      gateway.agentDirectory.details(
        actor,
        await gateway.agents.update(actor, id, change, version),
      ),
    ),

  delete: writeProcedure.input(byId).mutation(async ({ ctx: { gateway, actor }, input }) => {
    await gateway.agents.remove(actor, input.id);
    return { ok: true };
  }),

  setPolicy: adminProcedure
    .input(z.object({ membersMayCreate: z.boolean() }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      await gateway.agents.setPolicy(actor, input.membersMayCreate);
      return { ok: true };
    }),
});
