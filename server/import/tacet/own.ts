// What it takes to make a transcript that Tacet wrote one person's own.
import { audienceOfPerson } from "../../access/audience";
import type { CompactionEntry, Entry } from "../../core/entries";
import { LIMITS } from "../../core/limits";
import { phrase } from "../../core/phrase";
import { EFFORTS } from "../../core/session";
import { oneLine } from "../../core/text";
import type { SessionChange } from "../../store/rows";
import { fieldsOf, pinsOf, stringOf } from "../fields";
import { entryIdOf } from "../ids";
import type { Conversation } from "../openclaw/conversation";
import type { Job, Owner } from "../report";

/** The title, the model and the pins of a header or a `thread.json`. What it lacks stays undefined. */
export function readSettings(
  { deps, problems }: Job,
  file: string,
  settings: unknown,
  owner: Owner | null,
): SessionChange {
  const { title, model: name, effort, pins } = fieldsOf(settings);
  const askers = owner ? [audienceOfPerson(owner)] : [];
  const model = stringOf(name) && deps.models.find(stringOf(name), askers);
  if (model === undefined) {
    const message = phrase("The thread's model is not available here, so it uses the default.");
    problems.push({ file, message });
  }
  return {
    label: oneLine(stringOf(title), LIMITS.labelLength) || undefined,
    model: model || undefined,
    effort: model === undefined ? undefined : EFFORTS.find((each) => each === effort),
    pins: Array.isArray(pins) ? pinsOf(pins) : undefined,
  };
}

function withIds(entry: Entry, renamed: (id: string) => string): Entry {
  const all = (ids?: string[]): string[] | undefined => ids?.map(renamed);
  const parentId = entry.position?.parentId;
  const own = {
    id: renamed(entry.id),
    position: entry.position && { ...entry.position, parentId: parentId && renamed(parentId) },
  };
  if (entry.type === "notice") {
    const { withholds, flattens, omits } = entry;
    return {
      ...entry,
      ...own,
      withholds: all(withholds),
      flattens: all(flattens),
      omits: all(omits),
    };
  }
  if (entry.type !== "compaction") return { ...entry, ...own };
  const { firstKeptEntryId, shortened, degraded } = entry;
  const references: Partial<CompactionEntry> = {
    firstKeptEntryId: renamed(firstKeptEntryId),
    shortened: shortened && { ...shortened, entryIds: shortened.entryIds.map(renamed) },
    degraded: degraded && { ...degraded, fromEntryId: renamed(degraded.fromEntryId) },
  };
  return { ...entry, ...references, ...own };
}

/** A file can name anyone, so only its importer is taken for a person of this gateway. */
function withAuthor(entry: Entry, { personId, name }: Owner, formerId: unknown): Entry {
  if (entry.type !== "message" || entry.message.role !== "user") return entry;
  const { author } = entry.message;
  if (!author) return entry;
  const isOwn = [personId, formerId].includes(author.id) || author.name === name;
  const own = isOwn ? { id: personId, name } : { ...author, id: `imported:${author.id}` };
  return { ...entry, message: { ...entry.message, author: own } };
}

/**
 * Forgetting and archives find copies by their ids. So this one gets ids of its own, and what its
 * owner does with it reaches nobody else's. `formerId` is theirs where the transcript was written.
 */
export function asOwn(conversation: Conversation, owner: Owner, formerId?: unknown): Conversation {
  const renamed = (id: string): string => entryIdOf(`${owner.personId} ${id}`);
  return {
    ...conversation,
    parts: conversation.parts.map((part) => ({ ...part, sessionId: undefined })),
    adapt: (entry) => withAuthor(withIds(entry, renamed), owner, formerId),
  };
}
