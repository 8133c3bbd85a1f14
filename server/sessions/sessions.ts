import { sumBy } from "es-toolkit";
import { agentsFor } from "../access/agents";
import { audienceOfPerson } from "../access/audience";
import { type IncognitoQuota, expiryOf, requireIncognitoAllowed } from "../access/incognito";
import { type MembershipTables, membershipOf } from "../access/membership";
import { lockOn, lockedOut } from "../access/review";
import { type Right, requireRight } from "../access/rights";
import { visibleTo } from "../access/visibility";
import type { WriteGate } from "../access/write-gate";
import type { GetConfig } from "../config/schema";
import { type Actor, OPERATOR, isAdmin } from "../core/actor";
import type { Clock } from "../core/clock";
import { type Entry, type NoticeEntry, newEntryId, wording } from "../core/entries";
import { GatewayError, codeOf, sessionNotFound } from "../core/errors";
import type { Events } from "../core/events";
import { DEFAULT_AGENT, isIncognito, mainKey, newThreadKey } from "../core/keys";
import { type Phrase, phrase } from "../core/phrase";
import type { Effort, Session } from "../core/session";
import { requireEffort } from "../models/effort";
import type { Models } from "../models/models";
import type { Audit } from "../people/audit";
import { type Appended, bytesOf } from "../store/entry-rows";
import type { SessionChange } from "../store/rows";
import type { NewSession } from "../store/sessions";
import type { SessionStores } from "../store/stores";
import type { LastModels } from "./last-model";
import { type Entries, withStaged } from "./staging";

export interface NewThread {
  /** The end of its key. By default a random one. */
  id?: string;
  agentId?: string;
  label?: string;
  model?: string;
  effort?: Effort;
  incognito?: boolean;
  /** The names of MCP servers. */
  serversOff?: string[];
}

/** The entries that a new session starts with. */
export interface Contents {
  entries: Entries;
  /** Their size, for which an incognito session reserves room before anything is written. */
  bytes(): number | Promise<number>;
}

export const contentsOf = (entries: Entry[]): Contents => ({
  entries,
  bytes: () => sumBy(entries, bytesOf),
});

/** In a change, leaves the session where it is in every list. */
export const IN_PLACE = { updatedAt: undefined } satisfies SessionChange;

export type Notice = { text: Phrase } & Partial<Omit<NoticeEntry, "text" | "phrase">>;

interface Dependencies {
  config: GetConfig;
  clock: Clock;
  events: Events;
  stores: SessionStores;
  tables: MembershipTables;
  models: Models;
  lastModels: LastModels;
  audit: Audit;
  quota: IncognitoQuota;
  gate: WriteGate;
}

/** Finds, creates and changes sessions, and announces each change once it is stored. */
export class Sessions {
  constructor(private readonly deps: Dependencies) {}

  /** The way in for anyone who names a key. */
  async get(actor: Actor, key: string, right?: Right): Promise<Session> {
    const session = await this.see(actor, key);
    const lock = lockOn(actor, session);
    if (lock) throw lockedOut(lock);
    if (right) requireRight(actor, session, right);
    return session;
  }

  /** Also finds a session that `review.access` locks. Only for what gives out none of its text. */
  async see(actor: Actor, key: string): Promise<Session> {
    const { config, stores, clock } = this.deps;
    const session =
      (await stores.of(key).sessions.find(visibleTo(actor), key)) ?? (await this.home(actor, key));
    if ((expiryOf(config(), session) ?? Infinity) <= clock.now()) throw sessionNotFound();
    return session;
  }

  /** For the gateway's own work on a session, after whoever asked for it was let in. */
  async load(key: string): Promise<Session> {
    const session = await this.deps.stores.of(key).sessions.load(key);
    if (!session) throw sessionNotFound();
    return session;
  }

  /** A thread in the Control UI. */
  async create(
    actor: Actor,
    thread: NewThread,
    settings?: SessionChange,
    contents?: Contents,
  ): Promise<Session> {
    const { config, models, lastModels, audit } = this.deps;
    const { agentId = DEFAULT_AGENT, incognito = false } = thread;
    if (incognito) requireIncognitoAllowed(config(), actor);
    const fields = {
      key: newThreadKey(this.requireAgent(agentId, actor), incognito, thread.id),
      agentId,
      kind: "dashboard" as const,
      ownerId: actor.personId,
      label: thread.label,
      model: thread.model ? models.choose(thread.model, [audienceOfPerson(actor)]) : null,
      effort: thread.effort,
      serversOff: thread.serversOff,
      ...settings,
    };
    if (thread.effort) requireEffort(models.of(fields), thread.effort);
    const session = await this.insert(fields, contents);
    if (thread.model) await lastModels.remember(session);
    if (incognito) await audit.record(actor, "incognito.start", audit.digest(session.key));
    return session;
  }

  /** The session under a key that the gateway worked out itself, created if it is missing. */
  async ensure(fields: NewSession, contents?: Contents): Promise<Session> {
    const found = await this.deps.stores.of(fields.key).sessions.load(fields.key);
    if (found) return found;
    return this.insert(fields, contents).catch((error: unknown) => {
      const createdMeanwhile = codeOf(error) === "SQLITE_CONSTRAINT_PRIMARYKEY";
      if (!createdMeanwhile) throw error;
      return this.load(fields.key);
    });
  }

  main(agentId: string): Promise<Session> {
    return this.ensure({ key: mainKey(this.requireAgent(agentId)), agentId, kind: "main" });
  }

  /** An agent that is hidden from the actor is missing. Null is a caller without an account. */
  requireAgent(agentId: string, actor: Actor | null = OPERATOR): string {
    const who = actor ?? { scope: "operator.write", ...membershipOf(this.deps.tables, null) };
    const agents = agentsFor(this.deps, who).map(({ id }) => id);
    if (agents.includes(agentId)) return agentId;
    const message = phrase('agentId: there is no agent "{agentId}". Try {agents}.', {
      agentId,
      agents: agents.join(", "),
    });
    throw new GatewayError("bad_request", message);
  }

  async markRead(actor: Actor, key: string): Promise<void> {
    await this.get(actor, key);
    if (actor.personId === null) return;
    const session = await this.deps.stores.of(key).sessions.markRead(key, actor.personId);
    if (session) this.announce(session);
  }

  async update(before: Session, change: SessionChange): Promise<Session> {
    const { stores, clock, gate } = this.deps;
    const session = await gate.pass(change.ownerId, () =>
      stores.of(before.key).sessions.update(before.key, change, clock.now()),
    );
    return this.announce(session, before);
  }

  /** Refused if the session has been reset or deleted since it was read. */
  async append(session: Session, entry: Entry, change?: SessionChange): Promise<Appended> {
    const { transcripts } = this.deps.stores.of(session.key);
    return this.announceEntry(await transcripts.append(session, entry, change));
  }

  /** Tells the people in a chat something that the model never sees. */
  notify(session: Session, notice: Notice, change?: SessionChange): Promise<Appended> {
    const [id, timestamp] = [newEntryId(), this.deps.clock.now()];
    return this.append(
      session,
      { type: "notice", id, timestamp, level: "info", ...notice, ...wording(notice.text) },
      change,
    );
  }

  announce(session: Session, before?: Session): Session {
    this.deps.events.sessions.emit({ type: "session.changed", session, before }, session.key);
    return session;
  }

  announceEntry(appended: Appended): Appended {
    const { sessionId, key } = this.announce(appended.session);
    this.deps.events.chat.emit({ type: "entry.appended", sessionId, entry: appended.entry }, key);
    return appended;
  }

  /** Every session but an imported one begins here. */
  private insert(fields: NewSession, contents?: Contents): Promise<Session> {
    const { stores, clock, gate, quota } = this.deps;
    const { key, ownerId = null } = fields;
    const { sessions, staging } = stores.of(key);
    const create = async (staged?: SessionChange): Promise<Session> =>
      this.announce(await sessions.create({ ...fields, ...staged }, clock.now()));
    return gate.pass(ownerId, async () => {
      const incognito = isIncognito(key);
      const pinned = Buffer.byteLength(fields.pins?.join("") ?? "");
      const bytes = incognito && contents ? pinned + (await contents.bytes()) : 0;
      return quota.reserve({ incognito, ownerId }, bytes, () =>
        contents
          ? withStaged(staging, contents.entries, { startedAt: clock.now() }, create)
          : create(),
      );
    });
  }

  /** An agent's main session begins when an admin first looks for it. */
  private home(actor: Actor, key: string): Promise<Session> {
    const agent =
      isAdmin(actor) && agentsFor(this.deps, actor).find(({ id }) => mainKey(id) === key);
    if (!agent) throw sessionNotFound();
    return this.main(agent.id);
  }
}
