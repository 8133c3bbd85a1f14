import type { GetConfig } from "../config/schema";
import { sessionNotFound } from "../core/errors";
import type { Session, SessionKind } from "../core/session";
import type { SessionStore, SessionStores } from "../store/stores";
import { type Clause, type TranscriptFilter, narrowTo } from "../store/transcript-filter";
import type { Grant } from "./access";

const GROUPS: SessionKind[] = ["group", "channel", "thread"];
/** The sessions that are the agent's own, and share its workspace. */
export const AGENTS_OWN: SessionKind[] = ["main", "heartbeat", "cron", "hook"];

interface Dependencies {
  config: GetConfig;
  stores: SessionStores;
}

/** The transcripts that a run's tools may read. Of other sessions, only durable ones ever are. */
export class Reach {
  constructor(private readonly deps: Dependencies) {}

  /** The conversation's own history, newest first. Sharing shows only the current transcript. */
  async ownTranscripts({ session, confined }: Grant): Promise<string[]> {
    if (confined) return [session.sessionId];
    return this.deps.stores.of(session.key).transcripts.lineage(session);
  }

  async filter({ session, host, confined, hiddenAgents }: Grant): Promise<TranscriptFilter> {
    const { config, stores } = this.deps;
    const { key, agentId, kind } = session;
    const { ownerId } = host;
    if (confined) return [{ key, currentOnly: true }];

    const level = config().tools.sessions.visibility;
    if (level === "self") return [{ key }];
    const children = (await stores.durable.runs.subagentsOf(key)).map((run) => run.key);
    const tree: TranscriptFilter = [{ key }, { key: children, ownerId }];
    const unowned: Clause = { ownerId: null, exceptDirect: true };
    if (kind === "main" && config().session.dmScope === "main") {
      tree.push({ ...unowned, agentId, kind: GROUPS });
    }
    if (level === "tree") return tree;

    const agents = level === "agent" ? { agentId } : {};
    if (ownerId !== null) return [{ ...agents, ownerId }];
    if (!AGENTS_OWN.includes(host.kind)) return tree;
    const open = hiddenAgents.length > 0 ? { sharedTo: { ids: [], hiddenAgents } } : {};
    return [...tree, { ...unowned, ...agents, ...open, kind: [...AGENTS_OWN, ...GROUPS] }];
  }

  /** The session under a key that a model named. One out of reach is as good as missing. */
  async open(
    grant: Grant,
    key: string,
  ): Promise<{ store: SessionStore; target: Session; filter: TranscriptFilter }> {
    const { stores } = this.deps;
    const store = key === grant.session.key ? stores.of(key) : stores.durable;
    const filter = narrowTo(await this.filter(grant), key);
    const isInReach = (await store.index.keys(filter, 1)).length > 0;
    const target = isInReach && (await store.sessions.load(key));
    if (!target) throw sessionNotFound();
    return { store, target, filter };
  }
}
