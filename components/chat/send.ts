import type { NewThread } from "@/server/sessions/sessions";
import { type Draft, returnDraft } from "../composer/draft";
import { type Outputs, client } from "../lib/api";

const NO_FILES = "A command takes no files, so they are still here.";

const inputOf = ({ text, files }: Draft) => ({
  message: text,
  attachments: files.map(({ name, data }) => ({ name, data })),
});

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
  const { idempotencyKey } = draft;
  returnUnused(
    key,
    draft,
    await client.chat.send.mutate({ key, idempotencyKey, ...inputOf(draft) }),
  );
}

/** Returns the new thread's key. */
export async function startThread(thread: NewThread, draft: Draft): Promise<string> {
  const answer = await client.chat.start.mutate({ thread, ...inputOf(draft) });
  returnUnused(answer.key, draft, answer);
  return answer.key;
}
