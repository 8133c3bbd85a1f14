import { type HoldTables, requireNoHold } from "../access/holds";
import type { Log } from "../core/log";
import type { Session } from "../core/session";
import type { Controls } from "../runs/controls";
import { type Origin, foldId } from "../sessions/origin";
import { type Destination, route } from "../sessions/routing";
import type { Sessions } from "../sessions/sessions";
import type { SessionStores } from "../store/stores";
import { type Link, type LinkDependencies, isLinkName, linkOf } from "./links";

interface Dependencies extends LinkDependencies {
  tables: LinkDependencies["tables"] & HoldTables;
  log: Log;
  stores: SessionStores;
  sessions: Sessions;
  controls: Controls;
}

/**
 * Finds a message's session. Links come and go while sessions stay, so a key that spells a name can
 * hold the chat of someone else than the name means today. Neither may inherit the other's.
 */
export class Destinations {
  constructor(private readonly deps: Dependencies) {}

  async open(origin: Origin, link: Link | null): Promise<Session> {
    const fields = link ? await this.ofLinked(origin, link) : await this.ofUnlinked(origin);
    const session = await this.deps.sessions.ensure(fields);
    const { channel } = fields;
    const ownerId = fields.ownerId ?? session.ownerId;
    if (session.archived || (session.channel === channel && session.ownerId === ownerId))
      return session;
    return this.deps.sessions.update(session, { channel, ownerId });
  }

  private async ofUnlinked(origin: Origin): Promise<Destination> {
    const { config, stores } = this.deps;
    const plain = route(config(), origin, { name: null, spellsName: false });
    if (origin.chatType !== "direct" || config().session.dmScope === "main") return plain;
    const spellsName =
      (await isLinkName(this.deps, foldId(config(), origin.channel, origin.peerId))) ||
      Boolean((await stores.durable.sessions.load(plain.key))?.ownerId);
    return spellsName ? route(config(), origin, { name: null, spellsName }) : plain;
  }

  private async ofLinked(origin: Origin, { name, person }: Link): Promise<Destination> {
    const { config, stores, log } = this.deps;
    const fields = route(config(), origin, { name, personId: person?.id ?? null });
    const namesake = { ...origin, peerId: name };
    if (config().session.dmScope === "main") return fields;

    const found = await stores.durable.sessions.load(fields.key);
    const wasNamesakes =
      found?.ownerId === null &&
      found.route?.channel === origin.channel &&
      foldId(config(), origin.channel, found.route.to) === name &&
      route(config(), namesake, { name: null, spellsName: false }).key === fields.key &&
      (await linkOf(this.deps, namesake))?.name !== name;
    if (wasNamesakes && !found.archived) {
      await requireNoHold(this.deps.tables, found);
      await this.deps.controls.remove(found);
      log.warn({ key: found.key }, "archived the chat of a sender whose id is now a link name");
    }
    return fields;
  }
}
