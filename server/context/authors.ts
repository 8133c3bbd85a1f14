import type { MessageEntry } from "../core/entries";
import type { Session } from "../core/session";

/** A person's id, or else the sender's. All who write to a direct chat from a platform are one. */
function writerOf({ message, principals }: MessageEntry, session: Session): string | undefined {
  if (message.role !== "user" || !message.author) return undefined;
  const { id } = message.author;
  if (session.kind === "direct" && principals?.[0].kind !== "person")
    return session.ownerId ?? session.key;
  for (const each of principals ?? []) {
    if (each.kind === "sender" && each.identity === id) return each.personId || id;
  }
  return id;
}

/** Whether several people may write in the session, or wrote before it was unshared or forked. */
export function hasSeveralWriters(session: Session, entries: MessageEntry[]): boolean {
  const { kind, visibility, ownerId } = session;
  if (visibility === "team" || ["group", "channel", "thread"].includes(kind)) return true;
  let first = ownerId;
  return entries.some((entry) => {
    const writer = writerOf(entry, session);
    return writer !== undefined && writer !== (first ??= writer);
  });
}
