import { type UserMessage, textOf } from "../core/messages";
import { oneLine } from "../core/text";
import type { SessionStore } from "../store/stores";
import { TITLE_LENGTH, firstMessages, titleOf } from "./titles";

const FORK_SUFFIXES = /( \(fork\))+$/;

/**
 * Format version 1 did not record where a title came from. One that the first messages of a
 * transcript would give is derived, and so is its fork's. If a reset has outdated it, it is replaced.
 */
export async function settleTitles(store: SessionStore): Promise<void> {
  const derived = new Set<string>();
  for (const session of await store.sessions.withUnknownLabels()) {
    const { key, label, updatedAt } = session;
    const title = label.replace(FORK_SUFFIXES, "");
    // An import takes its title from the whole text, and not from the first word on.
    const gives = (message: UserMessage): boolean =>
      [titleOf(message), oneLine(textOf(message), TITLE_LENGTH)].includes(title);
    const lineage = await store.transcripts.lineage(session);
    const [current, earlier]: [UserMessage[], UserMessage[]] = [[], []];
    for (const { sessionId } of await store.transcripts.list(key)) {
      const messages = await firstMessages(store, session, sessionId);
      (lineage.includes(sessionId) ? current : earlier).push(...messages);
    }

    const fits = current.some(gives);
    const isDerived = fits || earlier.some(gives) || (title !== label && derived.has(title));
    if (isDerived) derived.add(title);
    const change = {
      label: fits || !isDerived ? label : (current.map(titleOf).find(Boolean) ?? null),
      labelSource: isDerived ? "derived" : "chosen",
    } as const;
    await store.sessions.update(key, change, updatedAt);
  }
}
