import { tracked } from "@trpc/server";
import { omit } from "es-toolkit";
import { z } from "zod";
import type { Typed } from "../commands/chat";
import { field, longText } from "../config/values";
import { type Actor, requireScope } from "../core/actor";
import { rule } from "../core/invalid-fields";
import type { EntryEvent } from "../core/events";
import { LIMITS } from "../core/limits";
import { memoizeWeakly } from "../core/memoize";
import { fileNamesOf, textBlock, typedTextOf } from "../core/messages";
import { type Phrase, phrase, restored } from "../core/phrase";
import type { Run, RunResult } from "../core/run";
import { decodeBase64 } from "../files/base64";
import { withoutFiles } from "../files/blocks";
import type { Gateway } from "../gateway";
import { fileName } from "../http/input";
import { fileId } from "./files";
import { byKey, pageLimit, readProcedure, router, writeProcedure } from "./procedures";
import { newThread } from "./sessions";

const errorOf = (result: RunResult | null): Phrase | undefined =>
  result?.error === undefined ? undefined : restored(result.error, result.phrase);

const eventWithoutFiles = memoizeWeakly((event: EntryEvent): EntryEvent => ({
  ...event,
  entry: withoutFiles(event.entry),
}));

const seq = z.string().regex(/^\d{1,15}$/, rule(phrase("pass it as it was given")));

const entryId = z.string().max(256);

const byEntry = byKey.extend({ entryId });

const byRun = byKey.extend({ runId: z.string().max(256) });

const base64 = longText.transform((data, context) =>
  decodeBase64(data).catch(() => (context.addIssue(rule(phrase("must be Base64"))), z.NEVER)),
);

const upload = z.object({ name: fileName, data: base64 });

const typed = z
  .object({
    message: longText,
    attachments: z.array(upload).max(LIMITS.attachments).default([]),
    uploads: z.array(fileId).max(LIMITS.attachments).default([]),
    wait: z.boolean().optional(),
  })
  .refine(
    (input) => /\S/.test(input.message) || input.attachments.length + input.uploads.length > 0,
    {
      path: ["message"],
      error: rule(phrase("cannot be empty")),
    },
  )
  .refine(({ attachments, uploads }) => attachments.length + uploads.length <= LIMITS.attachments, {
    path: ["uploads"],
    error: () => rule(phrase("a message holds {most} files at most", { most: LIMITS.attachments })),
  });

const messageOf = ({ message, attachments, uploads }: z.output<typeof typed>): Typed => ({
  role: "user",
  content: message.trim() ? [textBlock(message)] : [],
  files: [...attachments.map(({ name, data }) => ({ name, bytes: data })), ...uploads],
});

/** Empties images and attached files, which `chat.attachment` then gives one at a time. */
const omitFiles = z.boolean().optional();

export interface Answer extends Partial<Omit<RunResult, "error" | "phrase">> {
  error?: Phrase;
  runId: string;
  /** For a sender who does not wait: it was a command, so no model is given its text or files. */
  command?: Pick<Answer, "error">;
}

async function answer(
  { runs, credentials }: Gateway,
  actor: Actor,
  run: Run,
  wait?: boolean,
): Promise<Answer> {
  if (!wait) {
    const command = run.origin === "command" ? { error: errorOf(run.result) } : undefined;
    return { runId: run.id, command };
  }
  const result = await runs.result(run);
  // The sign-in may have ended during the wait.
  requireScope(await credentials.refresh(actor), "operator.read");
  return { runId: run.id, ...omit(result, ["phrase"]), error: errorOf(result) };
}

const idempotencyKey = z.string().min(1).max(256).optional();

export const chatRouter = router({
  send: writeProcedure
    .input(typed.safeExtend({ ...byKey.shape, idempotencyKey }))
    .mutation(async ({ ctx: { gateway, actor }, input: { key, idempotencyKey, ...input } }) => {
      const message = messageOf(input);
      return answer(
        gateway,
        actor,
        await gateway.chat.send(actor, key, message, idempotencyKey),
        input.wait,
      );
    }),

  start: writeProcedure
    .input(typed.safeExtend({ thread: newThread, idempotencyKey }))
    .mutation(async ({ ctx: { gateway, actor }, input }) => {
      const message = messageOf(input);
      const run = await gateway.chat.start(actor, input.thread, message, input.idempotencyKey);
      return { key: run.key, ...(await answer(gateway, actor, run, input.wait)) };
    }),

  retry: writeProcedure
    .input(byKey.extend({ wait: z.boolean().optional() }))
    .mutation(async ({ ctx: { gateway, actor }, input }) =>
      answer(gateway, actor, await gateway.revisions.retry(actor, input.key), input.wait),
    ),

  edit: writeProcedure
    .input(byEntry.extend({ message: longText, wait: z.boolean().optional() }))
    .mutation(async ({ ctx: { gateway, actor }, input: { key, entryId, message, wait } }) =>
      answer(gateway, actor, await gateway.revisions.edit(actor, key, entryId, message), wait),
    ),

  regenerate: writeProcedure
    .input(
      byKey.extend({
        entryId: entryId.optional(),
        model: z.string().min(1).max(256).optional(),
        wait: z.boolean().optional(),
      }),
    )
    .mutation(async ({ ctx: { gateway, actor }, input: { key, entryId, model, wait } }) =>
      answer(gateway, actor, await gateway.revisions.regenerate(actor, key, entryId, model), wait),
    ),

  selectVersion: writeProcedure
    .input(byEntry)
    .mutation(async ({ ctx: { gateway, actor }, input: { key, entryId } }) =>
      gateway.directory.row(actor, await gateway.revisions.select(actor, key, entryId)),
    ),

  forgetPreview: readProcedure
    .input(byEntry)
    .query(({ ctx: { gateway, actor }, input }) => gateway.forgetting.preview(actor, input)),

  /** It asks for no write scope, since someone who is now a viewer may take back what they wrote. */
  forget: readProcedure
    .input(byEntry.extend({ also: z.array(byEntry).max(LIMITS.forgottenAlong).optional() }))
    .mutation(async ({ ctx: { gateway, actor }, input: { also, ...address } }) => {
      return { ok: true, ...(await gateway.forgetting.forget(actor, address, also)) };
    }),

  history: readProcedure
    .input(
      byKey.extend({
        sessionId: field.optional(),
        through: entryId.optional(),
        limit: pageLimit,
        cursor: seq.nullish(),
        omitFiles,
      }),
    )
    .query(async ({ ctx: { gateway, actor }, input }) => {
      const page = await gateway.history.page(actor, input);
      const entries = input.omitFiles
        ? page.entries.map(withoutFiles)
        : await gateway.sessionFiles.fillEntries(input.key, page.entries);
      return { ...page, entries };
    }),

  attachment: readProcedure
    .input(byKey.extend({ sessionId: field, entryId: field, index: z.int().min(0) }))
    .query(async ({ ctx: { gateway, actor }, input }) =>
      gateway.sessionFiles.fill(input.key, await gateway.history.block(actor, input)),
    ),

  turn: readProcedure
    .input(byEntry)
    .query(({ ctx: { gateway, actor }, input }) => gateway.turns.timeline(actor, input)),

  request: readProcedure
    .input(byEntry.extend({ call: z.int().min(0).optional() }))
    .query(({ ctx: { gateway, actor }, input }) => gateway.turns.request(actor, input)),

  markRead: readProcedure.input(byKey).mutation(async ({ ctx: { gateway, actor }, input }) => {
    await gateway.sessions.markRead(actor, input.key);
    return { ok: true };
  }),

  abort: writeProcedure.input(byKey).mutation(async ({ ctx: { gateway, actor }, input }) => {
    await gateway.controls.abort(actor, input.key);
    return { ok: true };
  }),

  stopReply: writeProcedure.input(byRun).mutation(async ({ ctx: { gateway, actor }, input }) => {
    await gateway.controls.stopReply(actor, input.key, input.runId);
    return { ok: true };
  }),

  removeQueued: writeProcedure.input(byRun).mutation(async ({ ctx: { gateway, actor }, input }) => {
    const message = await gateway.controls.removeQueued(actor, input.key, input.runId);
    return { text: typedTextOf(message), fileNames: fileNamesOf(message) };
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
      for await (const { seq, event } of gateway.feeds.chat(actor, input.key, after, signal)) {
        if (event.type !== "entry.appended") yield tracked(String(seq), event);
        else if (input.omitFiles) yield tracked(String(seq), eventWithoutFiles(event));
        else yield tracked(String(seq), await gateway.sessionFiles.fillEvent(input.key, event));
      }
    }),
});
