import { type GetConfig, agentIds } from "../config/schema";
import type { Clock } from "../core/clock";
import { mainKey } from "../core/keys";
import type { Log } from "../core/log";
import type { Route } from "../core/session";
import { type Identity, identityId, parseIdentity } from "../sessions/origin";
import type { Sessions } from "../sessions/sessions";
import type { SessionStores, Tables } from "../store/stores";
import { linkOf } from "./links";

export interface SharedMain {
  agentId: string;
  /** Link names, and the identities of unlinked senders. */
  senders: string[];
}

interface Dependencies {
  config: GetConfig;
  clock: Clock;
  log: Log;
  stores: SessionStores;
  tables: Tables<"people" | "senders">;
  sessions: Sessions;
}

/** What flows into an agent's main session from channels, and who writes there. */
export class MainSessions {
  constructor(private readonly deps: Dependencies) {}

  /** Leaves one notice for the group. It quotes nothing that the group's members chose to say. */
  async noteGroup(agentId: string, groupKey: string): Promise<void> {
    const { config, stores, clock } = this.deps;
    if (config().session.dmScope !== "main") return;
    const main = await this.deps.sessions.main(agentId);
    const event = {
      topic: groupKey,
      text: `New messages in the group chat ${groupKey}.`,
      at: clock.now(),
    };
    await stores.durable.systemEvents.add(main.key, event);
  }

  /** One who writes only in a thread counts too, since it shares the main session's memory. */
  async noteSender(agentId: string, identity: Identity): Promise<void> {
    const { config, tables, log } = this.deps;
    if (config().session.dmScope !== "main") return;
    const { key } = await this.deps.sessions.main(agentId);
    if (!(await tables.senders.addToMain(key, identityId(config(), identity)))) return;
    const { length: senders } = await this.sendersIn(agentId);
    if (senders < 2) return;
    log.warn(
      { key, senders },
      'several senders share the main session and can see what the others said; set session.dmScope to "per-channel-peer"',
    );
  }

  /** One person's linked identities count once. */
  async sendersIn(agentId: string): Promise<string[]> {
    const names = new Set<string>();
    for (const identity of await this.deps.tables.senders.inMain(mainKey(agentId))) {
      names.add((await linkOf(this.deps, parseIdentity(identity)))?.name ?? identity);
    }
    return [...names];
  }

  /** The direct chat from which someone last wrote to the agent, if nobody else writes there. */
  async lastRoute(agentId: string): Promise<Route | null> {
    const { route, visibility } = await this.deps.sessions.main(agentId);
    const isShared = visibility === "team" || (await this.sendersIn(agentId)).length > 1;
    return isShared ? null : route;
  }

  /** The main sessions in which several people's direct messages land. */
  async shared(): Promise<SharedMain[]> {
    const config = this.deps.config();
    if (config.session.dmScope !== "main") return [];
    const all = agentIds(config).map(async (agentId) => ({
      agentId,
      senders: await this.sendersIn(agentId),
    }));
    return (await Promise.all(all)).filter(({ senders }) => senders.length > 1);
  }
}
