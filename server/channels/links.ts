import type { Route } from "../core/session";
import {
  DEFAULT_ACCOUNT,
  type Identity,
  configuredName,
  identityId,
  parseIdentity,
} from "../sessions/origin";
import type { Base } from "../store/base";
import type { Person } from "../store/people";

/** One person's name across chat platforms, and their account if they have one. */
export interface Link {
  name: string;
  person: Person | null;
}

/** The configuration's link, or else the one that the person made by claiming a code. */
export async function linkOf({ config, stores }: Base, identity: Identity): Promise<Link | null> {
  const { people, senders } = stores.durable;
  const name = configuredName(config(), identity);
  if (name !== null) return { name, person: await people.find({ username: name }) };
  const personId = (await senders.find(identityId(config(), identity)))?.personId;
  const person = personId ? await people.find({ id: personId }) : null;
  return person && { name: person.username, person };
}

export async function isLinkName({ config, stores }: Base, name: string): Promise<boolean> {
  if (Object.hasOwn(config().session.identityLinks, name)) return true;
  const person = await stores.durable.people.find({ username: name });
  return person !== null && (await stores.durable.senders.list(person.id)).length > 0;
}

/** Where the linked person takes direct messages on a channel. */
export async function addressOf(base: Base, link: Link, channel: string): Promise<Route | null> {
  const links = Object.entries(base.config().session.identityLinks);
  const configured = links.flatMap(([name, identities]) => (name === link.name ? identities : []));
  const claimed = link.person ? await base.stores.durable.senders.list(link.person.id) : [];
  const found = [
    ...configured.map((text) => ({ ...parseIdentity(text), accountId: DEFAULT_ACCOUNT })),
    ...claimed.filter((sender) => configuredName(base.config(), sender) === null),
  ].find((identity) => identity.channel === channel);
  return found
    ? { channel, accountId: found.accountId, chatType: "direct", to: found.peerId }
    : null;
}
