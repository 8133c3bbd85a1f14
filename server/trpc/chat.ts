import { tracked } from "@trpc/server";
import { z } from "zod";
import { LIMITS } from "../core/limits";
import type { Run, RunResult } from "../core/run";
import { messageWith, withoutFiles } from "../files/attachments";
import type { Gateway } from "../gateway";
import { byKey, pageLimit, readProcedure, router, translated, writeProcedure } from "./procedures";

const seq = z.string().regex(/^\d{1,15}$/, "pass it as it was given");

const upload = z.object({ name: z.string().min(1).max(255), data: z.base64() });

/** Empties images and attached files, which `chat.attachment` then gives one at a time. */
const omitFiles = z.boolean().optional();

const answer = async (
  { runs }: Gateway,
  run: Run,
  wait?: boolean,
): Promise<{ runId: string } & Partial<RunResult>> => ({
  runId: run.id,
  ...(wait && (await runs.result(run))),
});

export const chatRouter = router({
  send: writeProcedure
    .input(
      byKey
        .extend({
          message: z.string(),
          attachments: z.array(upload).max(LIMITS.attachments).default([]),
          idempotencyKey: z.string().min(1).max(256).optional(),
          wait: z.boolean().optional(),
        })
        .refine(({ message, attachments }) => /\S/.test(message) || attachments.length > 0, {
          path: ["message"],
          error: "cannot be empty",
        }),
    )
    .mutation(async ({ ctx: { gateway, actor }, input: { key, idempotencyKey, ...input } }) => {
      const message = messageWith(input.message, input.attachments);
      return answer(
        gateway,
        await gateway.chat.send(actor, key, message, idempotencyKey),
        input.wait,
      );
    }),

  retry: writeProcedure
    .input(byKey.extend({ wait: z.boolean().optional() }))
    .mutation(async ({ ctx: { gateway, actor }, input }) =>
      answer(gateway, await gateway.chat.retry(actor, input.key), input.wait),
    ),

  history: readProcedure
    .input(
      byKey.extend({
        sessionId: z.string().optional(),
        limit: pageLimit,
        cursor: seq.nullish(),
        omitFiles,
      }),
    )
    .query(async ({ ctx: { gateway, actor }, input }) => {
      const page = await gateway.history.page(actor, input);
      return input.omitFiles ? { ...page, entries: page.entries.map(withoutFiles) } : page;
    }),

  attachment: readProcedure
    .input(byKey.extend({ sessionId: z.string(), entryId: z.string(), index: z.int().min(0) }))
    .query(({ ctx: { gateway, actor }, input }) => gateway.history.block(actor, input)),

  markRead: readProcedure.input(byKey).mutation(async ({ ctx: { gateway, actor }, input }) => {
    await gateway.sessions.markRead(actor, input.key);
    return { ok: true };
  }),

  abort: writeProcedure.input(byKey).mutation(async ({ ctx: { gateway, actor }, input }) => {
    await gateway.controls.abort(actor, input.key);
    return { ok: true };
  }),

  commands: readProcedure.query(({ ctx: { gateway } }) =>
    [...gateway.commands].map(([name, { usage, description, right }]) => ({
      name,
      usage,
      description,
      right,
    })),
  ),

  /** An event's id is the `seq` of the newest entry so far. `lastEventId` resumes after that. */
  events: readProcedure
    .input(byKey.extend({ lastEventId: seq.nullish(), omitFiles }))
    .subscription(async function* ({ ctx: { gateway, actor }, input, signal }) {
      const after = input.lastEventId ? Number(input.lastEventId) : undefined;
      for await (const { seq, event } of translated(
        gateway,
        gateway.feeds.chat(actor, input.key, after, signal),
      )) {
        const omits = input.omitFiles && event.type === "entry.appended";
        yield tracked(String(seq), omits ? { ...event, entry: withoutFiles(event.entry) } : event);
      }
    }),
});
