import { canWrite } from "../access/account";
import type { GetConfig } from "../config/schema";
import type { Route } from "../core/session";
import {
  DEFAULT_ACCOUNT,
  type Identity,
  configuredName,
  identityId,
  parseIdentity,
} from "../sessions/origin";
import type { Person } from "../store/people";
import type { Tables } from "../store/stores";

/** One person's name across chat platforms, and their account if they have one. */
export interface Link {
  name: string;
  person: Person | null;
}

export interface LinkDependencies {
  config: GetConfig;
  tables: Tables<"people" | "senders">;
}

/** The configuration's link, or else the one that the person made by claiming a code. */
export async function linkOf(
  { config, tables }: LinkDependencies,
  identity: Identity,
): Promise<Link | null> {
  const { people, senders } = tables;
  const name = configuredName(config(), identity);
  if (name !== null) return { name, person: await people.find({ username: name }) };
  const personId = (await senders.find(identityId(config(), identity)))?.personId;
  const person = personId ? await people.find({ id: personId }) : null;
  return person && { name: person.username, person };
}

export const mayWrite = (link: Link | null): boolean => !link?.person || canWrite(link.person);

export async function isLinkName(
  { config, tables }: LinkDependencies,
  name: string,
): Promise<boolean> {
  if (Object.hasOwn(config().session.identityLinks, name)) return true;
  const person = await tables.people.find({ username: name });
  return person !== null && (await tables.senders.list(person.id)).length > 0;
}

/** Where the linked person takes direct messages on a channel. */
export async function addressOf(
  deps: LinkDependencies,
  link: Link,
  channel: string,
): Promise<Route | null> {
  const links = Object.entries(deps.config().session.identityLinks);
  const configured = links.flatMap(([name, identities]) => (name === link.name ? identities : []));
  const claimed = link.person ? await deps.tables.senders.list(link.person.id) : [];
  const found = [
    ...configured.map((text) => ({ ...parseIdentity(text), accountId: DEFAULT_ACCOUNT })),
    ...claimed.filter((sender) => configuredName(deps.config(), sender) === null),
  ].find((identity) => identity.channel === channel);
  return found
    ? { channel, accountId: found.accountId, chatType: "direct", to: found.peerId }
    : null;
}
