import { createUnsaved, useUnsaved } from "../lib/unsaved";
import { type Draft, discardDraft, returnDraft } from "./draft";

/** By draft id, the messages on their way to the gateway, which a reload would cut off. */
const sending = createUnsaved<Draft[]>();

export const isSending = (id: string): boolean => sending.all()[id] !== undefined;

export const useIsSending = (id: string): boolean => useUnsaved(sending)[id] !== undefined;

/** Empties the composer. If `send` rejects, the draft goes back, and the reason is returned. */
export async function submitDraft(
  id: string,
  typed: Draft,
  send: (draft: Draft) => Promise<unknown>,
): Promise<string | undefined> {
  const { idempotencyKey = crypto.getRandomValues(new Uint32Array(4)).join("-") } = typed;
  const draft = { ...typed, idempotencyKey };
  const others = (): Draft[] => sending.all()[id]?.filter((each) => each !== draft) ?? [];
  sending.set(id, [...others(), draft]);
  discardDraft(id);
  try {
    await send(draft);
  } catch (error) {
    const problem = (error as Error).message;
    // Sent before the gateway had read it, a file can turn out to be the reason.
    await Promise.allSettled(draft.files.map(({ ready }) => ready));
    returnDraft(id, { ...draft, files: draft.files.filter(({ file }) => file), problem });
    return problem;
  } finally {
    sending.set(id, others().length > 0 ? others() : undefined);
  }
}
