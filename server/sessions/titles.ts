import { type UserMessage, isHumanMessage, textOf, typedTextOf } from "../core/messages";
import type { Session } from "../core/session";
import { oneLine } from "../core/text";
import type { SessionStore } from "../store/stores";

export const TITLE_LENGTH = 60;
/** A message without a word in it gives no title, and leaves that to the next. */
const MESSAGES_TRIED = 5;
const FORK_SUFFIXES = /( \(fork\))+$/;

/** Made by code, so that no model is asked and nothing leaves the session's store. */
export const titleOf = (message: UserMessage): string | undefined =>
  oneLine(/[\p{L}\p{N}].*/u.exec(typedTextOf(message))?.[0] ?? "", TITLE_LENGTH) ||
  message.content[0]?.fileName;

export const forkTitle = (label: string | null): string =>
  `${oneLine(label ?? "Thread", 100)} (fork)`;

async function firstMessages(
  { transcripts }: SessionStore,
  { kind }: Session,
  sessionId: string,
  through = Infinity,
): Promise<UserMessage[]> {
  // The history that an API client sends along has no author, and gives no title.
  const query = { limit: MESSAGES_TRIED, through, authored: kind === "openai" };
  const entries = await transcripts.firstRequests(sessionId, query);
  return entries.map(({ message }) => message).filter(isHumanMessage);
}

/** The title that goes with the start of one of a session's transcripts. */
export async function titleFor(
  store: SessionStore,
  session: Session,
  sessionId: string,
  through?: number,
): Promise<string | null> {
  if (session.labelSource !== "derived") return session.label;
  const isCurrent = (await store.transcripts.lineage(session)).includes(sessionId);
  if (isCurrent) return session.label;
  return (
    (await firstMessages(store, session, sessionId, through)).map(titleOf).find(Boolean) ?? null
  );
}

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
