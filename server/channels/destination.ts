import type { Controls } from "../runs/controls";
import type { Session } from "../core/session";
import { type Origin, foldId } from "../sessions/origin";
import { type Destination, route } from "../sessions/routing";
import type { Sessions } from "../sessions/sessions";
import type { Base } from "../store/base";
import { type Link, isLinkName, linkOf } from "./links";

/**
 * Finds a message's session. Links come and go while sessions stay, so a key that spells a name can
 * hold the chat of someone else than the name means today. Neither may inherit the other's.
 */
export class Destinations {
  constructor(
    private readonly base: Base,
    private readonly sessions: Sessions,
    private readonly controls: Controls,
  ) {}

  async open(origin: Origin, link: Link | null): Promise<Session> {
    const fields = link ? await this.ofLinked(origin, link) : await this.ofUnlinked(origin);
    const session = await this.sessions.ensure(fields);
    const { channel } = fields;
    const ownerId = fields.ownerId ?? session.ownerId;
    if (session.archived || (session.channel === channel && session.ownerId === ownerId))
      return session;
    return this.sessions.update(session, { channel, ownerId });
  }

  private async ofUnlinked(origin: Origin): Promise<Destination> {
    const { config, stores } = this.base;
    const plain = route(config(), origin, { name: null, spellsName: false });
    if (origin.chatType !== "direct" || config().session.dmScope === "main") return plain;
    const spellsName =
      (await isLinkName(this.base, foldId(config(), origin.channel, origin.peerId))) ||
      Boolean((await stores.durable.sessions.load(plain.key))?.ownerId);
    return spellsName ? route(config(), origin, { name: null, spellsName }) : plain;
  }

  private async ofLinked(origin: Origin, { name, person }: Link): Promise<Destination> {
    const { config, stores, log } = this.base;
    const fields = route(config(), origin, { name, personId: person?.id ?? null });
    const namesake = { ...origin, peerId: name };
    if (config().session.dmScope === "main") return fields;

    const found = await stores.durable.sessions.load(fields.key);
    const wasNamesakes =
      found?.ownerId === null &&
      found.route?.channel === origin.channel &&
      foldId(config(), origin.channel, found.route.to) === name &&
      route(config(), namesake, { name: null, spellsName: false }).key === fields.key &&
      (await linkOf(this.base, namesake))?.name !== name;
    if (wasNamesakes && !found.archived) {
      await this.controls.remove(found);
      log.warn({ key: found.key }, "archived the chat of a sender whose id is now a link name");
    }
    return fields;
  }
}
