import { isOwner } from "../access/rights";
import type { Actor } from "../core/actor";
import type { Clock } from "../core/clock";
import { type Entry, type Stored, tokensAfter } from "../core/entries";
import { GatewayError } from "../core/errors";
import type { Session, Transcript } from "../core/session";
import { oneLine } from "../core/text";
import type { SessionStores } from "../store/stores";
import type { Staged } from "../store/transcripts";
import type { History } from "./history";
import type { Sessions } from "./sessions";

/** The start of a transcript, up to and including a `seq`. */
export interface Prefix {
  transcript: Pick<Transcript, "sessionId" | "predecessorId">;
  through: number;
}

interface Dependencies {
  clock: Clock;
  stores: SessionStores;
  sessions: Sessions;
  history: History;
}

/** Copies of the start of a transcript: forks, and the checkpoints that compactions leave. */
export class Copies {
  constructor(private readonly deps: Dependencies) {}

  /**
   * Through the entry, or the whole current transcript without one. For a compaction it is the
   * successor's start if the compaction began one, and otherwise the state just before it.
   */
  async locate(actor: Actor, key: string, entryId?: string): Promise<Prefix> {
    const { session, transcripts } = await this.deps.history.open(actor, key);
    const table = this.deps.stores.of(key).transcripts;
    const ids = transcripts.map((transcript) => transcript.sessionId);
    const found = entryId ? await table.find(ids, entryId) : undefined;
    const sessionId = found?.sessionId ?? session.sessionId;
    const transcript = transcripts.find((each) => each.sessionId === sessionId);
    if (found === null || !transcript) {
      throw new GatewayError("not_found", "There is no such entry in this thread.");
    }
    if (!found) return { transcript, through: Infinity };

    const { entry } = found;
    const { predecessorId } = transcript;
    const opensSuccessor = predecessorId !== null && (await table.find([predecessorId], entry.id));
    const leaveOut = entry.type === "compaction" && !opensSuccessor;
    return { transcript, through: leaveOut ? entry.seq - 1 : entry.seq };
  }

  /** A new thread of the actor's. That of an incognito thread is incognito. */
  async fork(actor: Actor, key: string, entryId?: string): Promise<Session> {
    const source = await this.deps.sessions.get(actor, key);
    const own = isOwner(actor, source);
    if (source.incognito && !own) {
      throw new GatewayError("forbidden", "Only its starter can fork an incognito thread.");
    }
    const { agentId, incognito, model, pins } = source;
    const label = `${oneLine(source.label ?? "Thread", 100)} (fork)`;
    return this.withCopy(source, await this.locate(actor, key, entryId), null, (staged) =>
      this.deps.sessions.create(actor, { agentId, incognito, label }, { ...staged, model, pins }),
    );
  }

  /** Stages the copy in the source's own store, and drops it again unless `adopt` succeeds. */
  async withCopy<T>(
    source: Session,
    prefix: Prefix,
    predecessorId: string | null,
    adopt: (staged: Staged & Pick<Session, "totalTokens">) => Promise<T>,
  ): Promise<T> {
    const table = this.deps.stores.of(source.key).transcripts;
    let totalTokens = 0;
    const entries = upTo(table.read(prefix.transcript.sessionId), prefix.through, (entry) => {
      totalTokens = tokensAfter(entry) ?? totalTokens;
    });
    const staged = await table.stage(entries, { startedAt: this.deps.clock.now(), predecessorId });
    try {
      return await adopt({ ...staged, totalTokens });
    } catch (error) {
      await table.purge([staged.sessionId]);
      throw error;
    }
  }
}

async function* upTo(
  batches: AsyncIterable<Stored[]>,
  seq: number,
  note: (entry: Entry) => void,
): AsyncGenerator<Entry> {
  for await (const batch of batches) {
    for (const entry of batch) {
      if (entry.seq > seq) return;
      note(entry);
      yield entry;
    }
  }
}
