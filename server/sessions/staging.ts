import { type Entry, tokensAfter } from "../core/entries";
import type { Session, Transcript } from "../core/session";
import type { Staged, StagingTable } from "../store/staging";

export type Entries = AsyncIterable<Entry> | Iterable<Entry>;

/** Writes the entries as a transcript, and drops it again unless `adopt` gives it to a session. */
export async function withStaged<T>(
  table: StagingTable,
  entries: Entries,
  transcript: Pick<Transcript, "startedAt"> & Partial<Transcript>,
  adopt: (staged: Staged & Pick<Session, "totalTokens">) => Promise<T>,
): Promise<T> {
  let totalTokens = 0;
  async function* counted(): AsyncGenerator<Entry> {
    for await (const entry of entries) {
      totalTokens = tokensAfter(entry) ?? totalTokens;
      yield entry;
    }
  }
  const staged = await table.stage(counted(), transcript);
  try {
    return await adopt({ ...staged, totalTokens });
  } catch (error) {
    await table.purge([staged.sessionId]);
    throw error;
  }
}
