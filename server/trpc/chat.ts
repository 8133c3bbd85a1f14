import { tracked } from "@trpc/server";
import { z } from "zod";
import type { Accepted } from "../chat/chat";
import { userMessage } from "../core/messages";
import type { RunResult } from "../core/session";
import { requireRight, rightsOf } from "../sessions/access";
import { byKey, pageLimit, readProcedure, router, translated, writeProcedure } from "./procedures";

const seq = z.string().regex(/^\d{1,15}$/, "pass it as it was given");

const answer = async (
  { runId, done }: Accepted,
  wait?: boolean,
): Promise<{ runId: string } & Partial<RunResult>> => ({ runId, ...(wait && (await done)) });

export const chatRouter = router({
  send: writeProcedure
    .input(
      byKey.extend({
        message: z.string().regex(/\S/, "cannot be empty"),
        idempotencyKey: z.string().min(1).max(256).optional(),
        wait: z.boolean().optional(),
      }),
    )
    .mutation(async ({ ctx: { gateway, actor }, input: { key, message, idempotencyKey, wait } }) =>
      answer(
        await gateway.chat.send(actor, key, { message: userMessage(message), idempotencyKey }),
        wait,
      ),
    ),

  retry: writeProcedure
    .input(byKey.extend({ wait: z.boolean().optional() }))
    .mutation(async ({ ctx: { gateway, actor }, input }) =>
      answer(await gateway.chat.retry(actor, input.key), input.wait),
    ),

  history: readProcedure
    .input(
      byKey.extend({ sessionId: z.string().optional(), limit: pageLimit, cursor: seq.nullish() }),
    )
    .query(({ ctx: { gateway, actor }, input }) => gateway.history.page(actor, input)),

  abort: writeProcedure.input(byKey).mutation(async ({ ctx: { gateway, actor }, input }) => {
    const session = await gateway.sessions.get(actor, input.key);
    if (!rightsOf(actor, session).includes("speak")) requireRight(actor, session, "operate");
    await gateway.controls.stop(input.key);
    return { ok: true };
  }),

  commands: readProcedure.query(({ ctx: { gateway } }) =>
    [...gateway.chat.commands].map(([name, { usage, description, right }]) => ({
      name,
      usage,
      description,
      right,
    })),
  ),

  /** An event's id is the `seq` of the newest entry so far. `lastEventId` resumes after that. */
  events: readProcedure
    .input(byKey.extend({ lastEventId: seq.nullish() }))
    .subscription(async function* ({ ctx: { gateway, actor }, input, signal }) {
      const after = input.lastEventId ? Number(input.lastEventId) : undefined;
      for await (const { seq, event } of translated(
        gateway,
        gateway.feeds.chat(actor, input.key, after, signal),
      )) {
        yield tracked(String(seq), event);
      }
    }),
});
