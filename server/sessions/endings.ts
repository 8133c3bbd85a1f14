import type { WriteGate } from "../access/write-gate";
import type { State } from "../config/state";
import type { Clock } from "../core/clock";
import { GatewayError } from "../core/errors";
import type { Events } from "../core/events";
import type { Log } from "../core/log";
import { phrase } from "../core/phrase";
import type { Session } from "../core/session";
import type { Renewal } from "../store/sessions";
import type { SessionStores } from "../store/stores";
import { removeArchives, writeArchive } from "./archive";
import type { Sessions } from "./sessions";

interface Dependencies {
  state: State;
  clock: Clock;
  log: Log;
  events: Events;
  stores: SessionStores;
  gate: WriteGate;
  sessions: Sessions;
}

/** How transcripts and sessions end. The caller holds the session's lane. */
export class Endings {
  constructor(private readonly deps: Dependencies) {}

  /** Points the key at a new transcript. The old one is archived or, in incognito, dropped. */
  renew(before: Session, renewal: Renewal): Promise<Session> {
    return this.deps.gate.pass(before.ownerId, () => this.replaceTranscript(before, renewal));
  }

  /** Writes the archives of a session that is about to be removed. */
  async archive(session: Session): Promise<void> {
    for (const each of await this.deps.stores.of(session.key).transcripts.list(session.key)) {
      await writeArchive(this.deps, session, each, "deleted");
    }
  }

  /** Nothing goes until every archive is written and verified. */
  async remove(session: Session, { archive = true } = {}): Promise<void> {
    requireRemovable(session);
    const { stores, events } = this.deps;
    const store = stores.of(session.key);
    const transcripts = await store.transcripts.list(session.key);
    if (archive) await this.archive(session);
    await store.sessions.remove(session.key);
    events.sessions.emit({ type: "session.removed", session }, session.key);
    await store.staging.purge(transcripts.map(({ sessionId }) => sessionId));
  }

  /** Leaves nothing. The archives go first, since only the session says which are its own. */
  async purge(session: Session): Promise<void> {
    const transcripts = await this.deps.stores.of(session.key).transcripts.list(session.key);
    const sessionIds = transcripts.map(({ sessionId }) => sessionId);
    await removeArchives(this.deps.state, session.agentId, sessionIds);
    await this.remove(session, { archive: false });
  }

  private async replaceTranscript(before: Session, renewal: Renewal): Promise<Session> {
    const { stores, clock, log } = this.deps;
    const { key } = before;
    const { sessions, transcripts, staging, runs } = stores.of(key);
    const ended = await transcripts.lineage(before);
    const session = await sessions.renew(key, renewal, clock.now());
    this.deps.sessions.announce(session, before);

    const live = await transcripts.lineage(session);
    const all = (await transcripts.list(key)).filter(({ sessionId }) => !live.includes(sessionId));
    if (session.incognito) {
      await staging.purge(all.map(({ sessionId }) => sessionId));
      await runs.forgetFinished(key);
      return session;
    }
    for (const transcript of all.filter(({ sessionId }) => ended.includes(sessionId))) {
      // The transcript stays in the store, so a failure here loses nothing.
      await writeArchive(this.deps, before, transcript, "reset").catch((err: unknown) =>
        log.error({ err, key }, "reset archive not written"),
      );
    }
    return session;
  }
}

export function requireRemovable({ kind }: Session): void {
  if (kind === "main") {
    throw new GatewayError(
      "bad_request",
      phrase("The main session cannot be deleted. Reset it instead."),
    );
  }
}
