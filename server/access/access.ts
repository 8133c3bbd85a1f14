import type { GetConfig } from "../config/schema";
import { isAdmin } from "../core/actor";
import type { AgentProfile } from "../core/agent";
import { GatewayError } from "../core/errors";
import { phrase } from "../core/phrase";
import type { Principal, Principals } from "../core/run";
import type { Session } from "../core/session";
import type { Person } from "../store/people";
import type { SessionStores, Tables } from "../store/stores";
import { canWrite } from "./account";
import { agentOf } from "./agents";
import { type Audience, audienceOf, audienceOfPerson, everyMember, outsidersOf } from "./audience";
import type { IncognitoQuota } from "./incognito";
import { type Who, membershipOf, whoIs } from "./membership";
import { accountOf } from "./principals";
import { agentClosed, rightsOf } from "./rights";
import type { UsageMeter } from "./usage";

/** What a run may use at one moment. */
export interface Grant {
  session: Session;
  /** The session whose workspace and sharing apply: a sub-agent's parent, or else `session`. */
  host: Session;
  /** The session's. It narrows the tools that the principals may use, and never adds to them. */
  agent: AgentProfile;
  /** The agents that are not open to whoever asked. */
  hiddenAgents: string[];
  /** Those whom the turn acts for. A model must be open to all of these. */
  askers: Audience[];
  /** An MCP server, or a program, is granted only if it is open to all of these. */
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
  config: GetConfig;
  stores: SessionStores;
  tables: Tables<"people" | "groups" | "agents">;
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
    const accounts = await Promise.all(principals.map((each) => this.find(accountOf(each))));
    const askers = principals.map((each, i) => audienceOf(each, accounts[i] ?? null, host));
    const hiddenAgents = this.hiddenFrom(principals[0], accounts[0] ?? null, session.agentId);
    const agent = agentOf(this.deps, session.agentId);
    const hasGuest = ownerId !== null && principals.some((each) => accountOf(each) !== ownerId);
    const confined = visibility !== "private" || hasGuest;
    const team = await this.teamOf(host);
    return {
      session,
      host,
      // Someone who has lost an agent can still size and compact their thread with it.
      agent: hiddenAgents.includes(agent.id) ? { ...agent, instructions: "" } : agent,
      hiddenAgents,
      askers,
      audiences: [...askers, ...team, ...outsidersOf(host)],
      confined,
      readsAgentMemory: !confined && ownerId !== null && !!accounts[0] && isAdmin(accounts[0]),
    };
  }

  /** Refuses, as `forbidden`, a run whose principal may no longer write in its session. */
  async requireWriter(session: Session, [principal]: Principals): Promise<void> {
    const person = await this.requireAccount(principal);
    const account = person && whoIs(this.deps.tables, person);
    await this.requireAgent(session.agentId, [principal]);
    // A sender is let in by the rules of their channel.
    if (!account || principal.kind === "sender") return;
    if (rightsOf(account, await this.hostOf(session)).includes("speak")) return;
    throw new GatewayError(
      "forbidden",
      phrase("{name} may no longer write here.", { name: account.name }),
    );
  }

  async requireAgent(agentId: string, [principal]: Principals): Promise<void> {
    const hidden = this.hiddenFrom(principal, await this.find(accountOf(principal)), agentId);
    if (hidden.includes(agentId)) throw agentClosed();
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
    if (person && canWrite(person)) return person;
    const message = person
      ? person.disabled
        ? phrase("The account of {username} is disabled.", { username: person.username })
        : phrase("The account of {username} may only read.", { username: person.username })
      : phrase("The account no longer exists.");
    throw new GatewayError("forbidden", message);
  }

  private async find(id: string | null): Promise<Who | null> {
    const person = id === null ? null : await this.deps.tables.people.find({ id });
    return person && !person.disabled ? whoIs(this.deps.tables, person) : null;
  }

  /** Senders and webhooks have no account, and get only the agents that are open to everyone. */
  private hiddenFrom({ kind }: Principal, account: Who | null, agentId: string): string[] {
    if (account) return isAdmin(account) ? [] : account.hiddenAgents;
    if (kind === "operator" || kind === "cron") return [];
    const { hiddenAgents } = membershipOf(this.deps.tables, null);
    return kind === "heartbeat" ? hiddenAgents.filter((id) => id !== agentId) : hiddenAgents;
  }

  /** Those who may write in a shared session, whoever begins the turn. */
  private async teamOf({ visibility, sharedWith, ownerId }: Session): Promise<Audience[]> {
    if (visibility !== "team") return [];
    if (sharedWith === null) return [everyMember()];
    const team: Audience[] = [];
    for (const id of ownerId === null ? sharedWith : [ownerId, ...sharedWith]) {
      const group = this.deps.tables.groups.all.find((each) => each.id === id);
      const account = group ? null : await this.find(id);
      if (group) team.push(everyMember(group.name));
      if (account) team.push(audienceOfPerson(account));
    }
    return team;
  }

  /** A sub-agent that has been shared no longer stands for its parent. */
  private async hostOf(session: Session): Promise<Session> {
    if (session.kind !== "subagent" || session.visibility !== "private") return session;
    const { sessions, runs } = this.deps.stores.of(session.key);
    const parentKey = await runs.parentOf(session.key);
    return (parentKey && (await sessions.load(parentKey))) || session;
  }
}
