import { channelOf } from "../config/channels";
import type { Config } from "../config/schema";
import { identityId, parseIdentity } from "../sessions/origin";
import type { Person } from "../store/people";
import { type LinkDependencies, linkOf, mayWrite } from "./links";
import { verdictOnSender } from "./policy";

/** Enough to tell one sender from several, and to say who they are. */
const MAX_SENDERS = 50;

/** Someone whose direct messages land in a main session. */
export interface MainSender {
  identity: string;
  /** Their link's name, or else the identity. */
  name: string;
  person: Person | null;
}

/** Who shares a main session. `people` wrote there from the browser or the API. */
export interface Writers {
  senders: MainSender[];
  people: Person[];
}

function isLetIn(config: Config, identity: string, paired: Set<string>): boolean {
  const sender = parseIdentity(identity);
  const channel = channelOf(config, sender.channel);
  const verdict = channel?.enabled && verdictOnSender(config, channel, sender);
  return verdict === "allowed" || (verdict === "stranger" && paired.has(identity));
}

/** Those of the identities whose next direct message would land in a main session. */
export async function sendersAmong(
  deps: LinkDependencies,
  identities: string[],
): Promise<MainSender[]> {
  const config = deps.config();
  if (config.session.dmScope !== "main") return [];
  const paired = new Set((await deps.tables.senders.list()).map(({ identity }) => identity));
  const senders: MainSender[] = [];
  for (const identity of identities.filter((each) => isLetIn(config, each, paired))) {
    const link = await linkOf(deps, parseIdentity(identity));
    const person = link?.person ?? null;
    const name = person?.username ?? link?.name ?? identity;
    if (mayWrite(link)) senders.push({ identity, name, person });
    if (senders.length === MAX_SENDERS) break;
  }
  return senders;
}

/** Everyone who is let into a main session by name, whether they have written yet or not. */
export async function possibleWriters(deps: LinkDependencies): Promise<Writers> {
  const config = deps.config();
  const { senders } = deps.tables;
  const listed = Object.entries(config.channels).flatMap(([channel, { allowFrom }]) =>
    allowFrom.map((peerId) => identityId(config, { channel, peerId })),
  );
  const paired = (await senders.list()).map(({ identity }) => identity);
  return {
    senders: await sendersAmong(deps, [...listed, ...paired]),
    people: await senders.peopleInMain(),
  };
}

/** A person and their linked identities count once. */
export const namesOf = ({ senders, people }: Writers): string[] => [
  ...new Set([...senders.map(({ name }) => name), ...people.map(({ username }) => username)]),
];

/** Whether a sender can learn what someone else said. Admins alone may, since they all read it. */
export const isExposed = (writers: Writers): boolean =>
  namesOf(writers).length > 1 && writers.senders.some(({ person }) => person?.role !== "admin");

/** A lone sender with no account is taken for the one person who writes there from the browser. */
export function isOnePerson({ senders, people }: Writers): boolean {
  if (namesOf({ senders, people: [] }).length > 1) return false;
  const accounts = [...people, ...senders.flatMap(({ person }) => person ?? [])];
  return !isExposed({ senders, people }) || new Set(accounts.map(({ id }) => id)).size <= 1;
}
