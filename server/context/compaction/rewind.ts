import { takeWhile } from "es-toolkit";
import type { StoredMessage } from "../../core/entries";
import { hasFailed } from "../../core/messages";
import type { SessionStore } from "../../store/stores";
import { withoutOmitted } from "../exclusions";
import { type ActiveHistory, addEntry, emptyActive } from "../history";

/**
 * For a history whose summary went with a forgotten message: the last compaction that still has one,
 * and the messages from its cut to where the history begins.
 */
export async function rewind(
  { transcripts }: SessionStore,
  { session, boundary, entries, notices }: ActiveHistory,
): Promise<{ boundary: ActiveHistory["boundary"]; lost: StoredMessage[] }> {
  const earlier = { ...emptyActive(session), notices: [...notices] };
  for await (const entry of transcripts.readLineage(session)) {
    if (entry.id === boundary?.id) break;
    addEntry(earlier, entry);
    if (entry.type !== "compaction" || entry.outdated) continue;
    const cut = earlier.entries.findIndex(({ id }) => id === entry.firstKeptEntryId);
    earlier.entries = cut < 0 ? [] : earlier.entries.slice(cut);
    earlier.boundary = { ...entry, degraded: undefined };
  }
  const kept = new Set(entries.map(({ id }) => id));
  const sendable = withoutOmitted(earlier);
  const lost = takeWhile(sendable.entries, ({ id }) => !kept.has(id));
  return { boundary: sendable.boundary, lost: lost.filter(({ message }) => !hasFailed(message)) };
}
