import { NO_REPLY, type UserMessage, isHumanMessage, typedTextOf } from "../core/messages";
import type { Session } from "../core/session";
import { oneLine, sliceText } from "../core/text";
import type { SessionStore } from "../store/stores";

export const TITLE_LENGTH = 60;
/** A message without a word in it gives no title, and leaves that to the next. */
const MESSAGES_TRIED = 5;

/** Made by code, at once. A model may then write a better one, which counts as derived too. */
export const titleOf = (message: UserMessage): string | undefined =>
  oneLine(/[\p{L}\p{N}].*/u.exec(typedTextOf(message))?.[0] ?? "", TITLE_LENGTH) ||
  message.content[0]?.fileName;

/** Control characters, and those that turn the direction of the text around them. */
const UNPRINTABLE = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** A model's title without what models wrap one in. Undefined if it wrote prose instead. */
export function plainTitle(answer: string): string | undefined {
  // A line that ends in a colon introduces the title.
  const line = sliceText(answer, 0, 1000)
    .replace(/\*\*|`/g, "")
    .split("\n")
    .find((each) => /[^:]$/.test(each.trim()));
  if (!line || line.length > 2 * TITLE_LENGTH) return undefined;
  const title = line
    .replace(UNPRINTABLE, " ")
    .replace(/^[\s#>-]*(title\s*:)?\s*|[\s.。]+$/gi, "")
    .replace(/^["'“„«「*_](.*?)[.。]?["'”“»」*_]$/u, "$1");
  return /[\p{L}\p{N}]/u.test(title) && title !== NO_REPLY
    ? oneLine(title, TITLE_LENGTH)
    : undefined;
}

export const forkTitle = (label: string | null): string =>
  `${oneLine(label ?? "Thread", 100)} (fork)`;

export async function firstMessages(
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
  return derivedTitle(store, session, sessionId, through);
}

export const derivedTitle = async (
  ...from: Parameters<typeof firstMessages>
): Promise<string | null> => (await firstMessages(...from)).map(titleOf).find(Boolean) ?? null;

/** The team sees no transcript before the current one, so no title may quote one. */
export async function sharedTitle(store: SessionStore, session: Session): Promise<string | null> {
  const quotesEarlier =
    session.labelSource === "derived" && (await store.transcripts.lineage(session)).length > 1;
  return quotesEarlier ? derivedTitle(store, session, session.sessionId) : session.label;
}
