import type { NewThread } from "@/server/sessions/sessions";
import { type Draft, attachFiles, returnDraft } from "../composer/draft";
import { withUploads } from "../composer/files";
import { type Outputs, client } from "../lib/api";
import { t } from "../lib/i18n";

const NO_FILES = t("A command takes no files, so they are still here.");

/** By run, the files that this tab has lately sent, in case their message is taken back. */
const sentFiles = new Map<string, File[]>();
const SENT_FILES_MS = 10 * 60_000;

/** What a command refused, or had no use for, goes back into the composer. */
function returnUnused(
  key: string,
  { text, files }: Draft,
  { command }: Outputs["chat"]["send"],
): void {
  if (command?.error) returnDraft(key, { text, files, problem: command.error });
  else if (command && files.length > 0) returnDraft(key, { text: "", files, problem: NO_FILES });
}

export async function sendDraft(key: string, draft: Draft): Promise<void> {
  const { text: message, files, idempotencyKey } = draft;
  const answer = await withUploads(files, (uploads) =>
    client.chat.send.mutate({ key, idempotencyKey, message, uploads }),
  );
  returnUnused(key, draft, answer);
  const sources = files.map(({ source }) => source);
  sentFiles.set(answer.runId, sources);
  setTimeout(() => sentFiles.delete(answer.runId), SENT_FILES_MS);
}

/** Moves a waiting message into the composer. Files that this tab does not have are named. */
export async function takeBack(key: string, runId: string): Promise<void> {
  const { text, fileNames } = await client.chat.removeQueued.mutate({ key, runId });
  const sources = sentFiles.get(runId) ?? [];
  const problem =
    sources.length < fileNames.length
      ? t("The message's files did not come back. Attach them again: {fileNames}", {
          fileNames: fileNames.join(", "),
        })
      : undefined;
  returnDraft(key, { text, files: [], problem });
  if (sources.length > 0) attachFiles(key, sources);
}

/** Returns the new thread's key. */
export async function startThread(thread: NewThread, draft: Draft): Promise<string> {
  const { text: message, files, idempotencyKey } = draft;
  const answer = await withUploads(files, (uploads) =>
    client.chat.start.mutate({ thread, idempotencyKey, message, uploads }),
  );
  returnUnused(answer.key, draft, answer);
  return answer.key;
}
