import { createHmac } from "node:crypto";
import { Mutex } from "async-mutex";
import { isOwner } from "../access/rights";
import { visibleTo } from "../access/visibility";
import { type Actor, isAdmin } from "../core/actor";
import type { Clock } from "../core/clock";
import { sha256 } from "../core/secrets";
import { type Session, VISIBILITIES, type Visibility } from "../core/session";
import type { AuditEvent, AuditQuery } from "../store/audit";
import type { SessionStores, Tables } from "../store/stores";
import { Throttle } from "./throttle";

export type AuditRow = Omit<AuditEvent, "ownerId"> & { owner: string | null };

/** What someone else did with a person's session, or with a copy. The session is null once gone. */
export interface Visit extends Pick<AuditEvent, "seq" | "at" | "actor" | "action" | "reason"> {
  session: Pick<Session, "key" | "label"> | null;
}

/** These are recorded of a copy too, as `session.copy.<act>`, for the owner of its original. */
export type SpreadingAct = "fork" | "export" | `share.${Visibility}`;

/** Recorded as `session.<act>`. */
export type SessionAct =
  | SpreadingAct
  | "read"
  | "search"
  | "stop"
  | "compact"
  | "review"
  | "unreview"
  | "note"
  | "unnote"
  | "delete"
  | "forget"
  | "end"
  | "handover"
  | "undelete"
  | "purge"
  | "hold"
  | "release"
  | "allow"
  | "deny";

const SHARING = VISIBILITIES.map((visibility): SessionAct => `share.${visibility}`);
const SPREADING: SessionAct[] = ["fork", "export", ...SHARING];
const REMOVING: SessionAct[] = ["delete", "forget", "undelete", "purge", "end"];
/** The other acts are recorded only of an admin, in a session that is not theirs. */
const OF_ANYONE: SessionAct[] = [...REMOVING, "hold", "release", "handover", ...SHARING];

interface Dependencies {
  clock: Clock;
  stores: SessionStores;
  tables: Tables<"audit" | "people">;
  secret: string;
}

/** Who did what and when. It holds no content, and names a session only by a keyed digest. */
export class Audit {
  private readonly recentLooks: Throttle;
  private readonly looking = new Mutex();

  constructor(private readonly deps: Dependencies) {
    this.recentLooks = new Throttle(deps.clock, 1, 60_000);
  }

  digest(key: string): string {
    const digest = createHmac("sha256", this.deps.secret).update(key).digest("hex");
    return `hmac-sha256:v1:${sha256(this.deps.secret).slice(0, 8)}:${digest}`;
  }

  record(
    { name }: Pick<Actor, "name">,
    action: string,
    subject: string | null,
    ownerId: string | null = null,
    reason?: string,
  ): Promise<void> {
    return this.deps.tables.audit.add({
      at: this.deps.clock.now(),
      actor: name,
      action,
      subject,
      ownerId,
      reason,
    });
  }

  /** Await this before the act takes effect, and after the checks that could refuse it. */
  async recordAct(
    actor: Actor,
    session: Session,
    act: Exclude<SessionAct, "read" | "search">,
  ): Promise<void> {
    const isOwn = isOwner(actor, session);
    if (OF_ANYONE.includes(act) || (isAdmin(actor) && !isOwn)) {
      const ownerId = isOwn ? null : session.ownerId;
      await this.record(actor, `session.${act}`, this.digest(session.key), ownerId);
    }
    // This does not ask whether the actor is an admin, since an admin's narrower token would not count as one.
    for (const { ownerId, digest } of (SPREADING.includes(act) && session.originals) || []) {
      if (ownerId === actor.personId) continue;
      await this.record(actor, `session.copy.${act}`, digest, ownerId);
    }
  }

  /** Await this before handing over a session's content. */
  recordRead(actor: Actor, session: Session): Promise<void> {
    return this.recordLook(actor, "read", session);
  }

  /** Without a session, it is a search of everyone's. A query keeps its first letter as it is typed. */
  recordSearch(actor: Actor, session: Session | null, query: string): Promise<void> {
    return this.recordLook(actor, "search", session, query.trim().charAt(0));
  }

  /** Newest first. */
  async list(query: AuditQuery): Promise<AuditRow[]> {
    const { audit, people } = this.deps.tables;
    const names = new Map((await people.list()).map(({ id, username }) => [id, username]));
    return (await audit.list(query)).map(({ ownerId, ...event }) => ({
      ...event,
      owner: ownerId && (names.get(ownerId) ?? "(erased)"),
    }));
  }

  /** What others did with the actor's own sessions, newest first. */
  async visits(actor: Actor, page: Pick<AuditQuery, "limit" | "before">): Promise<Visit[]> {
    const { personId } = actor;
    if (personId === null) return [];
    const { durable, memory } = this.deps.stores;
    const events = await this.deps.tables.audit.list({ ownerId: personId, ...page });
    if (events.length === 0) return [];
    const own = await Promise.all(
      [durable, memory].map(({ sessions }) => sessions.labels(visibleTo(actor), personId)),
    );
    const byDigest = new Map(own.flat().map((session) => [this.digest(session.key), session]));
    return events.map(({ subject, ownerId, ...event }) => ({
      ...event,
      session: byDigest.get(subject ?? "") ?? null,
    }));
  }

  /** What others did to a session, newest first. */
  async about(actor: Actor, session: Session, limit: number): Promise<AuditEvent[]> {
    const events = await this.deps.tables.audit.list({
      subject: this.digest(session.key),
      limit,
    });
    return events.filter((event) => event.actor !== actor.name);
  }

  /** Opening a thread or typing a search takes many requests. Those of a minute make one record. */
  private async recordLook(
    actor: Actor,
    act: "read" | "search",
    session: Session | null,
    variant = "",
  ): Promise<void> {
    if (!isAdmin(actor) || (session && isOwner(actor, session))) return;
    const subject = session && this.digest(session.key);
    const look = [actor.name, act, subject, variant].join(" ");
    await this.looking.runExclusive(async () => {
      if (this.recentLooks.isBlocked(look)) return;
      await this.record(actor, `session.${act}`, subject, session?.ownerId);
      this.recentLooks.count(look);
    });
  }
}
