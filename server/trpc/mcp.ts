import { z } from "zod";
import { APPROVAL_POLICIES, allowedHosts, mcpServerName } from "../config/tools";
import { field, httpUrl } from "../config/values";
import { ROLES, isAdmin } from "../core/actor";
import { rule } from "../core/invalid-fields";
import { LIMITS } from "../core/limits";
import { phrase } from "../core/phrase";
import { adminProcedure, byKey, router, readProcedure, writeProcedure } from "./procedures";

const MOST_FIELDS = 100;

const text = z.string().max(8192);
const short = z.string().trim().max(256);
const address = z.string().trim().max(2048).pipe(httpUrl);
const names = z.array(short.min(1)).max(LIMITS.grantees);
const approval = z.enum(APPROVAL_POLICIES);
const byId = z.object({ id: short.min(1) });

const pairs = (name: RegExp, value: z.ZodString) =>
  z
    .record(z.string().max(256), value)
    .refine((all) => Object.keys(all).length <= MOST_FIELDS, {
      error: () => rule(phrase("can be {most} at most", { most: MOST_FIELDS })),
    })
    .refine(
      (all) => Object.keys(all).every((key) => name.test(key)),
      rule(phrase("one has no valid name")),
    )
    .meta({ maxProperties: MOST_FIELDS });

const form = z
  .object({
    command: text.trim().min(1),
    args: z.array(text).max(MOST_FIELDS),
    env: pairs(/^\w+$/, text),
    url: address,
    headers: pairs(
      /^[\w-]+$/,
      text.regex(/^[ -~]*$/, rule(phrase("must be plain ASCII on one line"))),
    ),
    oauth: z.object({ clientId: short, clientSecret: text, scope: text }).partial().nullable(),
    approval,
    timeoutSeconds: z.number().positive().max(86_400),
    roles: z.array(z.enum(ROLES)).max(ROLES.length),
    groups: names,
    people: names,
    allowChannels: z.boolean(),
    allowHooks: z.boolean(),
  })
  .partial();

const ok = () => ({ ok: true });

export const mcpRouter = router({
  list: writeProcedure.query(({ ctx: { gateway, actor } }) => gateway.mcpUse.list(actor)),

  add: writeProcedure
    .input(form.extend({ name: field.trim().pipe(mcpServerName), own: z.boolean().optional() }))
    .mutation(async ({ ctx: { gateway, actor }, input: { name, own, ...rest } }) => ({
      id: await gateway.mcpSetup.add(actor, name, own ?? !isAdmin(actor), rest),
    })),

  update: writeProcedure
    .input(form.extend(byId.shape))
    .mutation(({ ctx: { gateway, actor }, input: { id, ...rest } }) =>
      gateway.mcpSetup.update(actor, id, rest).then(ok),
    ),

  setTool: writeProcedure
    .input(
      byId.extend({
        tool: z.string().min(1).max(256),
        enabled: z.boolean().optional(),
        approval: approval.nullish(),
      }),
    )
    .mutation(({ ctx: { gateway, actor }, input: { id, tool, ...change } }) =>
      gateway.mcpSetup.setTool(actor, id, tool, change).then(ok),
    ),

  remove: writeProcedure
    .input(byId)
    .mutation(({ ctx: { gateway, actor }, input }) =>
      gateway.mcpSetup.remove(actor, input.id).then(ok),
    ),

  test: writeProcedure
    .input(byId)
    .mutation(({ ctx: { gateway, actor }, input }) => gateway.mcpUse.test(actor, input.id)),

  policy: writeProcedure.query(({ ctx: { gateway, actor } }) => {
    const { enabled, allowHosts } = gateway.config().mcp.ownServers;
    return { ownServers: enabled, allowHosts: isAdmin(actor) ? allowHosts : [] };
  }),

  setOwnServers: adminProcedure
    .input(z.object({ enabled: z.boolean(), allowHosts: allowedHosts }).partial())
    .mutation(({ ctx: { gateway, actor }, input }) =>
      gateway.mcpSetup.setOwnServers(actor, input).then(ok),
    ),

  signIn: writeProcedure
    .input(byId.extend({ origin: address }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => ({
      url: await gateway.mcpUse.signIn(actor, input.id, input.origin),
    })),

  finishSignIn: writeProcedure
    .input(z.object({ state: short, code: text, iss: text.optional() }))
    .mutation(({ ctx: { gateway, actor }, input }) => gateway.mcpUse.finishSignIn(actor, input)),

  signOut: writeProcedure
    .input(byId)
    .mutation(({ ctx: { gateway, actor }, input }) =>
      gateway.mcpUse.signOut(actor, input.id).then(ok),
    ),

  offered: readProcedure
    .input(byKey.extend({ agentId: short }).partial().prefault({}))
    .query(({ ctx: { gateway, actor }, input }) => gateway.mcpUse.offered(actor, input)),

  switch: writeProcedure
    .input(byKey.extend({ name: mcpServerName, on: z.boolean() }))
    .mutation(({ ctx: { gateway, actor }, input: { key, name, on } }) =>
      gateway.mcpUse.switch(actor, key, name, on).then(ok),
    ),
});
