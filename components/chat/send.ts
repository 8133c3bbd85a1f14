import type { Draft } from "../composer/draft";
import { client } from "../lib/api";

// A draft that comes back unchanged keeps its key, so sending it again after a lost answer is safe.
const idempotencyKeys = new WeakMap<Draft, string>();

export async function sendDraft(key: string, draft: Draft): Promise<void> {
  const idempotencyKey =
    idempotencyKeys.get(draft) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  idempotencyKeys.set(draft, idempotencyKey);
  const attachments = draft.files.map(({ name, data }) => ({ name, data }));
  await client.chat.send.mutate({ key, message: draft.text, attachments, idempotencyKey });
}
