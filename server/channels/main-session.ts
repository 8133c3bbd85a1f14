import type { ConfigFile } from "../config/file";
import { type GetConfig, agentIds } from "../config/schema";
import type { Clock } from "../core/clock";
import type { Events } from "../core/events";
import { mainKey } from "../core/keys";
import type { Log } from "../core/log";
import type { Run } from "../core/run";
import type { Route } from "../core/session";
import { type Identity, identityId } from "../sessions/origin";
import type { Sessions } from "../sessions/sessions";
import type { SessionStores, Tables } from "../store/stores";
import { isDmScopeSet } from "./dm-scope";
import { type Writers, isExposed, isOnePerson, namesOf, sendersAmong } from "./main-writers";

export interface SharedMain {
  agentId: string;
  /** Usernames, link names, and the identities of unlinked senders. */
  senders: string[];
}

interface Dependencies {
  config: GetConfig;
  configFile: ConfigFile;
  clock: Clock;
  log: Log;
  events: Events;
  stores: SessionStores;
  tables: Tables<"people" | "senders">;
  sessions: Sessions;
}

/** What flows into an agent's main session from channels, and who writes there. */
export class MainSessions {
  constructor(private readonly deps: Dependencies) {
    deps.events.runs.on(({ type, run }) => {
      if (type !== "run.started" || !agentIds(deps.config()).map(mainKey).includes(run.key)) return;
      this.notePeople(run).catch((err: unknown) =>
        deps.log.error({ err, key: run.key }, "a writer of the main session was not recorded"),
      );
    });
  }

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
    const { config, tables } = this.deps;
    if (config().session.dmScope !== "main") return;
    const { key } = await this.deps.sessions.main(agentId);
    if (await tables.senders.addToMain(key, identityId(config(), identity))) await this.warn(key);
  }

  /** The direct chat from which someone last wrote to the agent, if nobody else writes there. */
  async lastRoute(agentId: string): Promise<Route | null> {
    const { config, tables, sessions } = this.deps;
    const { key, route, visibility } = await sessions.main(agentId);
    if (!route || visibility === "team") return null;
    const writers = await this.writersIn(key);
    const recipient = identityId(config(), { channel: route.channel, peerId: route.to });
    const hasLeft =
      (await tables.senders.inMain(key)).includes(recipient) &&
      !writers.senders.some(({ identity }) => identity === recipient);
    return isOnePerson(writers) && !hasLeft ? route : null;
  }

  /** The main sessions that a sender shares with someone else. */
  async shared(): Promise<SharedMain[]> {
    return (await this.all())
      .filter(isExposed)
      .map((writers) => ({ agentId: writers.agentId, senders: namesOf(writers) }));
  }

  /** Whether the file sets a scope, and the senders who write in a main session today. */
  async dmScope(): Promise<{ isSet: boolean; inHome: string[] }> {
    const senders = (await this.all()).flatMap((writers) => writers.senders);
    return { isSet: isDmScopeSet(this.deps.configFile), inHome: namesOf({ senders, people: [] }) };
  }

  private async notePeople({ key, principals }: Run): Promise<void> {
    for (const principal of principals) {
      if (principal.kind !== "person") continue;
      if (await this.deps.tables.senders.addPersonToMain(key, principal.personId))
        await this.warn(key);
    }
  }

  private async warn(key: string): Promise<void> {
    const writers = await this.writersIn(key);
    if (!isExposed(writers)) return;
    this.deps.log.warn(
      { key, senders: namesOf(writers).length },
      'several people share the main session and can see what the others said; set session.dmScope to "per-channel-peer"',
    );
  }

  private async writersIn(key: string): Promise<Writers> {
    const table = this.deps.tables.senders;
    const senders = await sendersAmong(this.deps, await table.inMain(key));
    return { senders, people: await table.peopleInMain(key) };
  }

  private all(): Promise<(Writers & { agentId: string })[]> {
    const ids = agentIds(this.deps.config());
    return Promise.all(
      ids.map(async (agentId) => ({ agentId, ...(await this.writersIn(mainKey(agentId))) })),
    );
  }
}
