import { type Draft, returnDraft } from "../composer/draft";
import { client } from "../lib/api";

const NO_FILES = "A command takes no files, so they are still here.";

export async function sendDraft(key: string, draft: Draft): Promise<void> {
  const { text, files, idempotencyKey } = draft;
  const attachments = files.map(({ name, data }) => ({ name, data }));
  const { command } = await client.chat.send.mutate({
    key,
    message: text,
    attachments,
    idempotencyKey,
  });
  if (command?.error) returnDraft(key, { text, files, problem: command.error });
  else if (command && files.length > 0) returnDraft(key, { text: "", files, problem: NO_FILES });
}
