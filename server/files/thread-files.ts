// What tools read of a conversation's files.
import type { Grant } from "../access/access";
import type { Reach } from "../access/reach";
import type { FileRef } from "../core/files";
import type { FileTable } from "../store/files";
import type { SessionStores } from "../store/stores";
import { filesIn } from "./blocks";

/** A file that a turn may read. */
export interface OpenFile {
  ref: FileRef;
  table: FileTable;
}

export interface ThreadFile extends OpenFile {
  /** A person sent it. Otherwise a tool made it. */
  isAttached: boolean;
}

/**
 * Newest first, also from before a compaction. They are found through the entries, so that a file
 * of an abandoned version is not among them.
 */
export async function threadFiles(
  { reach, stores }: { reach: Reach; stores: SessionStores },
  grant: Grant,
): Promise<ThreadFile[]> {
  const { transcripts, files: table } = stores.of(grant.session.key);
  const found = new Map<string, ThreadFile>();
  for (const sessionId of (await reach.ownTranscripts(grant)).toReversed()) {
    for await (const batch of transcripts.read(sessionId)) {
      for (const entry of batch) {
        const isAttached = entry.type === "message" && entry.message.role === "user";
        for (const { id } of filesIn(entry)) {
          const ref = await table.find([sessionId], id);
          if (ref) found.set(id, { ref, table, isAttached });
        }
      }
    }
  }
  return [...found.values()].reverse();
}

export async function readBytes({ ref, table }: OpenFile): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of table.chunks(ref.id)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

/** The text of each page, slide or sheet, or of the whole where there are none. A sheet's is CSV. */
export async function readPages({ ref, table }: OpenFile): Promise<string[]> {
  const pages: string[] = [];
  for await (const batch of table.passages(ref.id)) {
    for (const { page, text } of batch) {
      const at = Math.max(0, page - 1);
      pages[at] = (pages[at] ?? "") + text;
    }
  }
  // Without the line that names a page, and the blank one that ends it.
  return ref.pages ? pages.map((text) => text.slice(text.indexOf("\n") + 1, -1)) : pages;
}
