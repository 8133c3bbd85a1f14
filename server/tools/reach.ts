import type { Role } from "../core/actor";
import { sessionNotFound } from "../core/errors";
import type { Session, SessionKind } from "../core/session";
import type { Workspace } from "../memory/workspace";
import { AGENTS_OWN, agentWorkspace, workspaceOf } from "../memory/workspaces";
import type { Base } from "../store/base";
import { type Clause, type Scope, narrowTo } from "../store/transcript-filter";
import type { SessionStore } from "../store/stores";

const GROUPS: SessionKind[] = ["group", "channel", "thread"];

/** All that the built-in tools may touch on one session's behalf. */
export interface Reach {
  /** The session as it is now, or for a sub-agent the session that it works for. */
  principal: Session;
  /** The role of the principal's owner, if it has one who is not disabled. */
  role: Role | null;
  workspace: Workspace;
  /** An admin's private sessions may also read the agent's own memory. */
  agentMemory: Workspace | null;
}

export class Reaches {
  constructor(private readonly base: Base) {}

  /** Asked anew for each call, so that sharing a thread takes effect in the middle of a turn. */
  async of({ key }: Session): Promise<Reach> {
    const self = await this.base.stores.of(key).sessions.load(key);
    if (!self) throw sessionNotFound();
    return this.ofFresh(self);
  }

  /** For a session that has only just been read. */
  async ofFresh(self: Session): Promise<Reach> {
    const { state, stores } = this.base;
    const { key } = self;
    const { sessions, tasks } = stores.of(key);
    const isDelegate = self.kind === "subagent" && self.visibility === "private";
    const parentKey = isDelegate && (await tasks.parentOf(key));
    const principal = (parentKey && (await sessions.load(parentKey))) || self;

    const { ownerId, agentId, visibility } = principal;
    const owner = ownerId === null ? null : await stores.durable.people.find({ id: ownerId });
    const role = owner && !owner.disabled ? owner.role : null;
    const readsAgent = role === "admin" && visibility === "private";
    return {
      principal,
      role,
      workspace: workspaceOf(state, principal),
      agentMemory: readsAgent ? agentWorkspace(state, agentId) : null,
    };
  }

  /** The session under a key that a model named. One out of reach is as good as missing. */
  async open(
    session: Session,
    key: string,
  ): Promise<{ store: SessionStore; target: Session; scope: Scope }> {
    const { stores } = this.base;
    const store = key === session.key ? stores.of(key) : stores.durable;
    const scope = narrowTo(await this.scopeOf(session), key);
    const isInReach = (await store.index.keys(scope, 1)).length > 0;
    const target = isInReach && (await store.sessions.load(key));
    if (!target) throw sessionNotFound();
    return { store, target, scope };
  }

  /** The sessions within reach. Apart from the caller's own, only durable ones are ever looked at. */
  async scopeOf(session: Session): Promise<Scope> {
    const { config, stores } = this.base;
    const { principal } = await this.of(session);
    const { key, agentId, kind } = session;
    const { ownerId } = principal;
    // Its readers were shown only the current transcript, and nothing else of its owner's.
    if (principal.visibility !== "private") return [{ key, currentOnly: true }];

    const level = config().tools.sessions.visibility;
    if (level === "self") return [{ key }];
    const tree: Scope = [{ key }, { key: await stores.durable.tasks.childrenOf(key), ownerId }];
    const unowned: Clause = { ownerId: null, exceptDirect: true };
    if (kind === "main" && config().session.dmScope === "main") {
      tree.push({ ...unowned, agentId, kind: GROUPS });
    }
    if (level === "tree") return tree;

    const agents = level === "agent" ? { agentId } : {};
    if (ownerId !== null) return [{ ...agents, ownerId }];
    if (!AGENTS_OWN.includes(principal.kind)) return tree;
    return [...tree, { ...unowned, ...agents, kind: [...AGENTS_OWN, ...GROUPS] }];
  }
}
