import { z } from "zod";
import { SEARCH_PROVIDERS, allowedHosts } from "../config/tools";
import { LIMITS } from "../core/limits";
import { adminProcedure, router } from "./procedures";

const text = z.string().trim().max(LIMITS.addressLength);

const form = z
  .object({
    fetch: z.boolean(),
    allowHosts: allowedHosts,
    search: z.boolean(),
    provider: z.enum(SEARCH_PROVIDERS),
    searxngUrl: text,
    braveKey: text,
  })
  .partial();

export const webRouter = router({
  settings: adminProcedure.query(({ ctx: { gateway } }) => gateway.webSetup.settings()),

  save: adminProcedure
    .input(form)
    .mutation(({ ctx: { gateway, actor }, input }) => gateway.webSetup.save(actor, input)),

  test: adminProcedure
    .input(form)
    .mutation(({ ctx: { gateway }, input, signal }) =>
      gateway.webSetup.test(input, signal ?? new AbortController().signal),
    ),
});
