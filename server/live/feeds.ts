import { setTimeout as sleep } from "node:timers/promises";
import type { Agent } from "../runtimes/agent";
import type { Compactor } from "../context/compaction/compactor";
import type { Actor } from "../core/actor";
import { sessionNotFound } from "../core/errors";
import type { ChatEvent, Draft, SessionEvent } from "../core/events";
import type { Audit } from "../people/audit";
import { type Directory, type SessionRow, isListed } from "../sessions/directory";
import { isShown } from "../sessions/history";
import type { Sessions } from "../sessions/sessions";
import type { Base } from "../store/base";
import { canSee } from "../store/match";
import type { LaneState, Lanes } from "../runs/lanes";
import { Mailbox } from "./subscription";

export type RowEvent =
  { type: "session.changed"; session: SessionRow } | { type: "session.removed"; key: string };

/** Where the conversation stands when a client connects. Live events go on from here. */
export interface Snapshot extends LaneState {
  type: "snapshot";
  session: SessionRow;
  draft: Draft;
  compacting: boolean;
}

export type ChatFeedEvent = Snapshot | ChatEvent | RowEvent;

/** `ready` opens every connection: a client that reconnects lists again what it missed. */
export type SessionsFeedEvent = { type: "ready" } | RowEvent;

/** From this many turns at once, a reply's pieces are sent in batches. */
const BUSY_TURNS = 8;
/** The wait between batches, for each turn under way: 400 events a second over all replies. */
const PAUSE_MS = 2.5;
/** Bounded, so that a viewer who has stopped reading still reaches the mailbox's limits. */
const BATCH_LENGTH = 8192;

type Mail = ChatEvent | SessionEvent;

/** Pieces are joined as they come, or a fast model would fill the mailbox between two batches. */
function joinPieces(last: Mail, next: Mail): Mail | undefined {
  if (last.type !== "draft.grew" || next.type !== "draft.grew") return undefined;
  const delta = last.delta + next.delta;
  return last.part === next.part && delta.length <= BATCH_LENGTH ? { ...last, delta } : undefined;
}

/** Live events, filtered for each viewer by the rule that queries use. */
export class Feeds {
  constructor(
    private readonly base: Base,
    private readonly services: {
      sessions: Sessions;
      directory: Directory;
      audit: Audit;
      lanes: Lanes;
      agent: Agent;
      compactor: Compactor;
    },
  ) {}

  /**
   * Replays the entries above `after`, then gives a snapshot, then live events. Each comes with the
   * `seq` of the newest entry so far, from which a client can resume.
   */
  async *chat(
    actor: Actor,
    key: string,
    after: number | undefined,
    signal?: AbortSignal,
  ): AsyncGenerator<{ seq: number; event: ChatFeedEvent }> {
    const { events, stores } = this.base;
    const { sessions, directory, audit, lanes, agent, compactor } = this.services;
    const { transcripts } = stores.of(key);
    const mailbox = new Mailbox<Mail>(events, actor, signal);
    try {
      mailbox.until(events.chat.on((event) => mailbox.putOrJoin(event, joinPieces), key));
      mailbox.until(events.sessions.on((event) => mailbox.put(event), key));
      const compacting = compactor.isCompacting(key);
      const state = { ...lanes.stateOf(key), draft: agent.draftOf(key), compacting };
      const session = await sessions.get(actor, key);
      await audit.review(actor, session);

      const { sessionId } = session;
      let seq = after ?? (await transcripts.page(sessionId, 1))[0]?.seq ?? 0;
      for await (const batch of after === undefined ? [] : transcripts.read(sessionId, after + 1)) {
        for (const entry of batch) {
          seq = entry.seq;
          if (isShown(entry)) yield { seq, event: { type: "entry.appended", sessionId, entry } };
        }
      }
      const replayed = after === undefined ? 0 : seq;
      yield {
        seq,
        event: { type: "snapshot", session: await directory.row(actor, session), ...state },
      };

      for await (const event of mailbox.read()) {
        if (event.type === "entry.appended") {
          if (event.entry.seq <= replayed || !isShown(event.entry)) continue;
          seq = event.entry.seq;
        }
        if (!("session" in event)) yield { seq, event };
        else if (!canSee(actor, event.session)) throw sessionNotFound();
        else yield { seq, event: await this.toRowEvent(actor, event) };
        if (event.type === "session.removed") return;
        if (event.type === "draft.grew" && agent.turnsUnderWay >= BUSY_TURNS) {
          await sleep(agent.turnsUnderWay * PAUSE_MS);
        }
      }
    } finally {
      mailbox.close();
    }
  }

  async *sessions(
    actor: Actor,
    everyone?: boolean,
    signal?: AbortSignal,
  ): AsyncGenerator<SessionsFeedEvent> {
    const { events } = this.base;
    const listed = isListed(actor, everyone);
    const mailbox = new Mailbox<SessionEvent>(events, actor, signal);
    try {
      mailbox.until(
        events.sessions.on((event) => {
          const { session } = event;
          if (listed(session)) mailbox.put(event);
          else if ("before" in event && event.before && listed(event.before)) {
            mailbox.put({ type: "session.removed", session });
          }
        }),
      );
      yield { type: "ready" };
      for await (const event of mailbox.read()) yield await this.toRowEvent(actor, event);
    } finally {
      mailbox.close();
    }
  }

  private async toRowEvent(actor: Actor, { type, session }: SessionEvent): Promise<RowEvent> {
    return type === "session.removed"
      ? { type, key: session.key }
      : { type, session: await this.services.directory.row(actor, session) };
  }
}
