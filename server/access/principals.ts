import { isEqual, uniqWith } from "es-toolkit";
import type { Actor } from "../core/actor";
import type { MessageEntry } from "../core/entries";
import type { Principal, Principals, RunOrigin } from "../core/run";
import type { Session } from "../core/session";

export const principalOf = ({ personId }: Pick<Actor, "personId">): Principal =>
  personId === null ? { kind: "operator" } : { kind: "person", personId };

/** The account behind a principal, which pays for its runs. Null stands for the gateway's own. */
export const accountOf = (principal: Principal): string | null =>
  "personId" in principal ? principal.personId : null;

/** Who would usually ask next. It serves to size a context, and is never given a turn. */
export const usualPrincipals = ({ ownerId }: Session): Principals => [
  principalOf({ personId: ownerId }),
];

const RELAYED: RunOrigin[] = ["session", "report", "subagent", "reminder"];

/**
 * The account of the one person who asked for a turn themselves, or null. A chat identity stands for
 * its account only in that person's own chat, since elsewhere it has fewer rights than they have.
 */
export function directAskerOf(
  origin: RunOrigin,
  principals: Principals,
  session: Session,
): string | null {
  const id = accountOf(principals[0]);
  const isTheirs = (each: Principal): boolean =>
    accountOf(each) === id && (each.kind === "person" || session.ownerId === id);
  return !RELAYED.includes(origin) && principals.every(isTheirs) ? id : null;
}

export const combine = (first: Principals, ...others: Principals[]): Principals =>
  uniqWith([first, ...others].flat(), isEqual) as Principals;

/**
 * A retry has the rights that both the actor and the message's writer have. A message that does not
 * record its run has none, unless the actor is its author.
 */
export function retryPrincipals(actor: Actor, request: MessageEntry | null): Principals {
  const asker: Principals = [principalOf(actor)];
  if (request?.principals) return combine(asker, request.principals);
  const isOwn = request?.message.role === "user" && request.message.author?.id === actor.personId;
  return isOwn ? asker : [...asker, { kind: "unknown" }];
}
