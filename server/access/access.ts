import { type Role, SCOPE_OF_ROLE } from "../core/actor";
import { GatewayError } from "../core/errors";
import type { Principal, Principals } from "../core/run";
import type { Session } from "../core/session";
import type { Person } from "../store/people";
import type { SessionStores, Tables } from "../store/stores";
import { type Audience, audienceOf, writersOf } from "./audience";
import type { IncognitoQuota } from "./incognito";
import { accountOf } from "./principals";
import { rightsOf } from "./rights";
import type { UsageMeter } from "./usage";

/** What a run may use at one moment. */
export interface Grant {
  session: Session;
  /** The session whose workspace and sharing apply: a sub-agent's parent, or else `session`. */
  host: Session;
  /** An MCP server, or Codex, is granted only if it is open to all of these. */
  audiences: Audience[];
  /**
   * Others than the owner read or steer the turn. Its tools then reach only the current transcript
   * and a workspace of the session's own.
   */
  confined: boolean;
  /** An admin's private sessions may also read the agent's own memory. */
  readsAgentMemory: boolean;
}

interface Dependencies {
  stores: SessionStores;
  tables: Tables<"people">;
  usage: UsageMeter;
  quota: IncognitoQuota;
}

/**
 * Decides what a run may do, from its principals and its session as they are now. It is asked when
 * a run is accepted, when it starts, and before each model call and tool call.
 */
export class Access {
  constructor(private readonly deps: Dependencies) {}

  async grant(session: Session, principals: Principals): Promise<Grant> {
    const host = await this.hostOf(session);
    const { ownerId, visibility } = host;
    const roles = await Promise.all(principals.map((principal) => this.roleOf(principal)));
    const askers = principals.map((each, i) => audienceOf(each, roles[i] ?? null, host));
    const hasGuest = ownerId !== null && principals.some((each) => accountOf(each) !== ownerId);
    const confined = visibility !== "private" || hasGuest;
    return {
      session,
      host,
      audiences: [...askers, ...writersOf(host)],
      confined,
      readsAgentMemory: !confined && ownerId !== null && roles[0] === "admin",
    };
  }

  /** Refuses, as `forbidden`, a run whose principal may no longer write in its session. */
  async requireWriter(session: Session, [principal]: Principals): Promise<void> {
    const person = await this.requireAccount(principal);
    // A sender is let in by the rules of their channel.
    if (!person || principal.kind === "sender") return;
    const actor = { personId: person.id, scope: SCOPE_OF_ROLE[person.role] };
    if (rightsOf(actor, await this.hostOf(session)).includes("speak")) return;
    throw new GatewayError("forbidden", `${person.username} may no longer write here.`);
  }

  /** Refuses a model call that its principal cannot pay for. Returns who pays. */
  async requirePayer([principal]: Principals): Promise<string | null> {
    const person = await this.requireAccount(principal);
    if (person) await this.deps.usage.requireBudget(person);
    return person?.id ?? null;
  }

  /** All that a turn needs in order to go on: the right to write, a payer, and room for a reply. */
  async requireTurn(session: Session, principals: Principals): Promise<void> {
    await this.requireWriter(session, principals);
    await this.requirePayer(principals);
    await this.deps.quota.requireRoom(session);
  }

  private async requireAccount(principal: Principal): Promise<Person | null> {
    const id = accountOf(principal);
    if (id === null) return null;
    const person = await this.deps.tables.people.find({ id });
    if (person && !person.disabled && person.role !== "viewer") return person;
    const message = person
      ? `The account of ${person.username} ${person.disabled ? "is disabled" : "may only read"}.`
      : "The account no longer exists.";
    throw new GatewayError("forbidden", message);
  }

  private async roleOf(principal: Principal): Promise<Role | null> {
    const id = accountOf(principal);
    const person = id === null ? null : await this.deps.tables.people.find({ id });
    return person && !person.disabled ? person.role : null;
  }

  /** A sub-agent that has been shared no longer stands for its parent. */
  private async hostOf(session: Session): Promise<Session> {
    if (session.kind !== "subagent" || session.visibility !== "private") return session;
    const { sessions, runs } = this.deps.stores.of(session.key);
    const parentKey = await runs.parentOf(session.key);
    return (parentKey && (await sessions.load(parentKey))) || session;
  }
}
