import { uniqBy } from "es-toolkit";
import { requireMayKeep } from "../access/incognito";
import { isOwner, requireMayCopy } from "../access/rights";
import type { WriteGate } from "../access/write-gate";
import type { GetConfig } from "../config/schema";
import { type Actor, isAdmin } from "../core/actor";
import type { Clock } from "../core/clock";
import type { Entry } from "../core/entries";
import { GatewayError } from "../core/errors";
import { phrase } from "../core/phrase";
import type { Original, Session, Transcript } from "../core/session";
import { FileTransfer } from "../files/transfer";
import type { Audit } from "../people/audit";
import type { SessionStores } from "../store/stores";
import type { Endings } from "./endings";
import { readableTranscripts } from "./history";
import type { Sessions } from "./sessions";
import { withStaged } from "./staging";
import { forkTitle, titleFor } from "./titles";

/** The start of a transcript, up to and including a `seq`. */
export interface Prefix {
  transcript: Pick<Transcript, "sessionId" | "predecessorId">;
  through: number;
}

interface Dependencies {
  config: GetConfig;
  clock: Clock;
  stores: SessionStores;
  gate: WriteGate;
  audit: Audit;
  sessions: Sessions;
  endings: Endings;
}

/** Copies of the start of a transcript: forks, and the checkpoints that compactions leave. */
export class Copies {
  private readonly underWay = new Set<Promise<Session>>();

  constructor(private readonly deps: Dependencies) {}

  /**
   * Through the entry, or the whole current transcript without one. For a compaction it is the
   * successor's start if the compaction began one, and otherwise the state just before it.
   */
  async locate(actor: Actor, session: Session, entryId?: string): Promise<Prefix> {
    const transcripts = await readableTranscripts(this.deps.stores, actor, session);
    const table = this.deps.stores.of(session.key).transcripts;
    const ids = transcripts.map((transcript) => transcript.sessionId);
    const found = entryId ? await table.find(ids, entryId) : undefined;
    const sessionId = found?.sessionId ?? session.sessionId;
    const transcript = transcripts.find((each) => each.sessionId === sessionId);
    if (found === null || !transcript) {
      throw new GatewayError("not_found", phrase("There is no such entry in this thread."));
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
    const { stores, audit, sessions } = this.deps;
    const source = await sessions.get(actor, key);
    requireMayCopy(actor, source, "fork");
    return this.copying(source, async () => {
      const store = stores.of(key);
      const prefix = await this.locate(actor, source, entryId);
      const { transcript, through } = prefix;
      const title = await titleFor(store, source, transcript.sessionId, through);
      const { agentId, incognito, model, effort, pins } = source;
      const labelSource = title === null ? "derived" : source.labelSource;
      const originals = this.originalsOf(actor, source);

      await audit.recordAct(actor, source, "fork");
      return sessions.create(
        actor,
        { agentId, incognito, label: forkTitle(title), serversOff: source.serversOff ?? undefined },
        { model, effort, pins, labelSource, originals },
        {
          entries: this.read(source, prefix),
          bytes: () => store.transcripts.bytes(transcript.sessionId, through),
        },
      );
    });
  }

  /** The one way by which an incognito thread reaches the disk: its whole path, with its files. */
  async keep(actor: Actor, key: string): Promise<Session> {
    const { config, stores, audit, sessions } = this.deps;
    const source = await sessions.get(actor, key);
    requireMayKeep(config(), actor, source);
    const { agentId, label, labelSource, model, effort, pins, serversOff } = source;
    const files = new FileTransfer(stores.memory.files, stores.durable.files);
    async function* entries(): AsyncGenerator<Entry> {
      for await (const entry of stores.memory.transcripts.readLineage(source)) {
        yield await files.of(entry);
      }
      // A thread that was ended or changed meanwhile would leave a copy with gaps.
      if ((await sessions.load(key)).generation !== source.generation) {
        throw new GatewayError(
          "conflict",
          phrase("The thread changed while it was copied. Try again."),
        );
      }
    }
    return this.copying(source, async () => {
      await audit.record(actor, "incognito.keep", audit.digest(key));
      const thread = { agentId, label: label ?? undefined, serversOff: serversOff ?? undefined };
      const contents = { entries: entries(), bytes: () => source.bytes };
      return sessions
        .create(actor, thread, { model, effort, pins, labelSource }, contents)
        .finally(() => files.release());
    });
  }

  /** Points the key at a copy of a checkpoint. The caller holds the session's lane. */
  async restore(session: Session, prefix: Prefix): Promise<Session> {
    const { clock, stores, endings } = this.deps;
    const store = stores.of(session.key);
    const { sessionId, predecessorId } = prefix.transcript;
    const startedAt = await store.transcripts.nextStart(session.key, clock.now());
    const transcript = { startedAt, predecessorId };
    return withStaged(store.staging, this.read(session, prefix), transcript, async (staged) => {
      const label = await titleFor(store, session, sessionId, prefix.through);
      const change = { ...staged, label, pins: session.pins };
      return endings.renew(session, { endReason: "restored", change });
    });
  }

  /** Resolves once the copies that are being made now have become sessions, or failed. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.underWay);
  }

  private copying(source: Session, copy: () => Promise<Session>): Promise<Session> {
    const done = this.deps.gate.pass(source.ownerId, copy);
    this.underWay.add(done);
    return done.finally(() => this.underWay.delete(done));
  }

  /** An admin's copy of someone's session remembers it, and so does every copy of that copy. */
  private originalsOf(actor: Actor, source: Session): Original[] | undefined {
    const { key, ownerId, originals } = source;
    if (!isAdmin(actor) || ownerId === null || isOwner(actor, source))
      return originals ?? undefined;
    const all = [...(originals ?? []), { ownerId, digest: this.deps.audit.digest(key) }];
    return uniqBy(all, (original) => original.ownerId);
  }

  private async *read({ key }: Session, { transcript, through }: Prefix): AsyncGenerator<Entry> {
    for await (const batch of this.deps.stores.of(key).transcripts.read(transcript.sessionId)) {
      for (const entry of batch) {
        if (entry.seq > through) return;
        yield entry;
      }
    }
  }
}
