import { setTimeout as sleep } from "node:timers/promises";
import { isEqual } from "es-toolkit";
import { type MembershipTables, membershipOf } from "../access/membership";
import { lockOn, lockedOut } from "../access/review";
import type { Unlocks } from "../access/unlocks";
import { canSee, isListed } from "../access/visibility";
import type { Compactor } from "../context/compaction/compactor";
import type { Actor } from "../core/actor";
import { type GatewayError, sessionNotFound } from "../core/errors";
import type {
  ChatEvent,
  Delay,
  Events,
  FoldersEvent,
  PartialReply,
  RunEvent,
  SessionEvent,
} from "../core/events";
import type { RunResult } from "../core/run";
import type { Session } from "../core/session";
import type { Audit } from "../people/audit";
import type { LaneState, Lanes } from "../runs/lanes";
import type { Agent } from "../runtimes/agent";
import type { Directory, SessionRow } from "../sessions/directory";
import { isShown } from "../sessions/history";
import type { Sessions } from "../sessions/sessions";
import type { SessionStores } from "../store/stores";
import { Subscription } from "./subscription";

export type RowEvent =
  { type: "session.changed"; session: SessionRow } | { type: "session.removed"; key: string };

/** Where the conversation stands when a client connects. Live events go on from here. */
export interface Snapshot extends LaneState {
  type: "snapshot";
  session: SessionRow;
  draft: PartialReply;
  delay: Delay | null;
  compacting: boolean;
}

type TurnEvent =
  { type: "run.started"; runId: string } | { type: "run.ended"; runId: string; result: RunResult };

export type ChatFeedEvent = Snapshot | ChatEvent | TurnEvent | RowEvent;

/** `ready` opens every connection, and follows a change of groups. The client then lists anew. */
export type SessionsFeedEvent = Refresh | RowEvent;

/** After `approvals.changed`, a call has begun or ceased to wait in that session. */
type Refresh = { type: "ready" } | { type: "approvals.changed"; key: string } | FoldersEvent;

/** From this many turns at once, a reply's pieces are sent in batches. */
const BUSY_TURNS = 8;
/** The wait between batches, for each turn under way: 400 events a second over all replies. */
const PAUSE_MS = 2.5;
/** Bounded, so that a viewer who has stopped reading still reaches the subscription's limits. */
const BATCH_LENGTH = 8192;

type Pending = ChatEvent | TurnEvent | SessionEvent;

/** A viewer is told of turns. A command has none, and may end in the middle of one. */
function toTurnEvent(event: RunEvent): TurnEvent | undefined {
  const { id: runId, origin } = event.run;
  if (origin === "command") return undefined;
  if (event.type === "run.ended") return { type: event.type, runId, result: event.result };
  return event.type === "run.started" ? { type: event.type, runId } : undefined;
}

/** Pieces are joined as they come, or a fast model would fill the subscription between two batches. */
function joinPieces(last: Pending, next: Pending): Pending | undefined {
  if (last.type !== "draft.grew" || next.type !== "draft.grew") return undefined;
  const delta = last.delta + next.delta;
  return last.part === next.part && delta.length <= BATCH_LENGTH ? { ...last, delta } : undefined;
}

/** Why the actor may not follow a conversation, if they may not. */
function refusalOf(actor: Actor, session: Session): GatewayError | null {
  if (!canSee(actor, session)) return sessionNotFound();
  const lock = lockOn(actor, session);
  return lock && lockedOut(lock);
}

function requireReader(actor: Actor, session: Session): void {
  const refusal = refusalOf(actor, session);
  if (refusal) throw refusal;
}

interface Dependencies {
  unlocks: Unlocks;
  events: Events;
  stores: SessionStores;
  tables: MembershipTables;
  sessions: Sessions;
  directory: Directory;
  audit: Audit;
  lanes: Lanes;
  agent: Agent;
  compactor: Compactor;
}

/** Live events, filtered for each viewer by the rule that queries use. */
export class Feeds {
  constructor(private readonly deps: Dependencies) {}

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
    const { events, stores } = this.deps;
    const { sessions, directory, audit, lanes, agent, compactor } = this.deps;
    const { transcripts } = stores.of(key);
    const subscription = new Subscription<Pending>(events, actor, signal);
    try {
      subscription.until(events.chat.on((event) => subscription.putOrJoin(event, joinPieces), key));
      subscription.until(events.sessions.on((event) => subscription.put(event), key));
      subscription.until(
        events.runs.on((event) => {
          const told = toTurnEvent(event);
          if (told) subscription.put(told);
        }, key),
      );
      const compacting = compactor.isCompacting(key);
      const state = { ...lanes.stateOf(key), ...agent.replySoFar(key), compacting };
      let session: Session | undefined;
      subscription.until(events.sessions.on((event) => (session &&= event.session), key));
      const recheck = (): void => {
        if (!session) return;
        const refusal = refusalOf(actor, session);
        if (refusal) subscription.fail(refusal);
        else subscription.put({ type: "session.changed", session });
      };
      actor = this.follow(actor, subscription, (changed) => ((actor = changed), recheck()));
      session = await sessions.get(actor, key);
      requireReader(actor, session);
      await audit.recordRead(actor, session);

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

      for await (const event of subscription.read()) {
        if (event.type === "entry.appended") {
          if (event.entry.seq <= replayed || !isShown(event.entry)) continue;
          seq = event.entry.seq;
        }
        if ("session" in event) requireReader(actor, event.session);
        yield { seq, event: "session" in event ? await this.toRowEvent(actor, event) : event };
        if (event.type === "session.removed") return;
        if (event.type === "draft.grew" && agent.turnsUnderWay >= BUSY_TURNS) {
          await sleep(agent.turnsUnderWay * PAUSE_MS);
        }
      }
    } finally {
      subscription.close();
    }
  }

  async *sessions(
    actor: Actor,
    everyone?: boolean,
    signal?: AbortSignal,
  ): AsyncGenerator<SessionsFeedEvent> {
    const { events } = this.deps;
    const subscription = new Subscription<SessionEvent | Refresh>(events, actor, signal);
    try {
      actor = this.follow(actor, subscription, (changed) => {
        [actor, listed] = [changed, isListed(changed, everyone)];
        subscription.put({ type: "ready" });
      });
      let listed = isListed(actor, everyone);
      subscription.until(
        events.sessions.on((event) => {
          const { session } = event;
          if (listed(session)) subscription.put(event);
          else if ("before" in event && event.before && listed(event.before)) {
            subscription.put({ type: "session.removed", session });
          }
        }),
      );
      subscription.until(
        events.approvals.on(({ host }) => {
          if (canSee(actor, host)) subscription.put({ type: "approvals.changed", key: host.key });
        }),
      );
      subscription.until(
        events.folders.on((event) => subscription.put(event), actor.personId ?? ""),
      );
      yield { type: "ready" };
      for await (const event of subscription.read()) {
        yield "session" in event ? await this.toRowEvent(actor, event) : event;
      }
    } finally {
      subscription.close();
    }
  }

  /** Returns the actor with their groups and unlocks as they are now, and reports each change from then on. */
  private follow<T>(
    actor: Actor,
    subscription: Subscription<T>,
    tell: (now: Actor) => void,
  ): Actor {
    const { events, tables, unlocks } = this.deps;
    const { personId } = actor;
    if (personId === null) return actor;
    const refreshed = (): Actor => ({
      ...actor,
      ...membershipOf(tables, personId),
      review: unlocks.of(personId),
    });
    let known = refreshed();
    subscription.until(
      events.memberships.on(() => {
        const now = refreshed();
        if (!isEqual(now, known)) tell((known = now));
      }),
    );
    return known;
  }

  private async toRowEvent(actor: Actor, { type, session }: SessionEvent): Promise<RowEvent> {
    return type === "session.removed"
      ? { type, key: session.key }
      : { type, session: await this.deps.directory.row(actor, session) };
  }
}
