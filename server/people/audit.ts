import { createHmac } from "node:crypto";
import { visibleTo } from "../access/visibility";
import { type Actor, isAdmin } from "../core/actor";
import type { Clock } from "../core/clock";
import { sha256 } from "../core/secrets";
import type { Session } from "../core/session";
import type { AuditEvent, AuditQuery } from "../store/audit";
import type { SessionStores, Tables } from "../store/stores";
import { Throttle } from "./throttle";

export type AuditRow = Omit<AuditEvent, "ownerId"> & { owner: string | null };

/** An admin's look at someone's session. The session is null once it is gone. */
export interface Visit extends Pick<AuditEvent, "seq" | "at" | "actor" | "action"> {
  session: Pick<Session, "key" | "label"> | null;
}

export type Review = "session.read" | "session.search" | "session.export";

interface Dependencies {
  clock: Clock;
  stores: SessionStores;
  tables: Tables<"audit" | "people">;
  secret: string;
}

/** Who did what and when. It holds no content, and names a session only by a keyed digest. */
export class Audit {
  // Opening a thread takes several requests, which make one record.
  private readonly recentReads: Throttle;

  constructor(private readonly deps: Dependencies) {
    this.recentReads = new Throttle(deps.clock, 1, 60_000);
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
  ): Promise<void> {
    return this.deps.tables.audit.add({
      at: this.deps.clock.now(),
      actor: name,
      action,
      subject,
      ownerId,
    });
  }

  /** Await this before handing over a session's content. It records only an admin's look. */
  async review(actor: Actor, session: Session, action: Review = "session.read"): Promise<void> {
    const isOwn = actor.personId !== null && session.ownerId === actor.personId;
    if (!isAdmin(actor) || isOwn) return;
    const subject = this.digest(session.key);
    const read = `${actor.name} ${subject}`;
    if (action === "session.read" && this.recentReads.isBlocked(read)) return;
    await this.record(actor, action, subject, session.ownerId);
    if (action === "session.read") this.recentReads.count(read);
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

  /** Admins' looks at the actor's own sessions, newest first. */
  async visits(actor: Actor, limit: number): Promise<Visit[]> {
    const { personId } = actor;
    if (personId === null) return [];
    const { durable, memory } = this.deps.stores;
    const events = await this.deps.tables.audit.list({ ownerId: personId, limit });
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
}
