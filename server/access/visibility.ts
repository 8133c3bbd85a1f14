import { type Actor, isAdmin } from "../core/actor";
import { GatewayError } from "../core/errors";
import { phrase } from "../core/phrase";
import type { Session } from "../core/session";
import { type Match, fits } from "../store/match";
import { readerOf } from "./membership";

/** Incognito threads and their sub-agents. Nobody sees the session of a stateless API request. */
const INCOGNITO: Match[] = [
  { incognito: true, kind: "dashboard" },
  { incognito: true, kind: "subagent" },
];

/**
 * The one rule for who sees a session: it must fit one of these matches. The rule is data, so that
 * queries put it in their WHERE clause and event streams apply the very same rule in memory.
 * Sharing reaches those whom the session is shared with, and to whom its agent is open.
 * To see a session is to get its row. `review.ts` says whether an admin may also read it.
 */
export function visibleTo(actor: Actor): Match[] {
  if (isAdmin(actor)) return [{ incognito: false }, ...INCOGNITO];
  const ownerId = actor.personId;
  if (ownerId === null) return [];
  const sharedTo = readerOf(actor);
  return [
    { incognito: false, ownerId },
    { incognito: false, visibility: "team-read", sharedTo },
    { incognito: false, visibility: "team", sharedTo },
    ...(actor.mayGoIncognito ? INCOGNITO.map((match) => ({ ...match, ownerId })) : []),
  ];
}

export const canSee = (actor: Actor, session: Session): boolean =>
  visibleTo(actor).some((match) => fits(session, match));

/** False where `visibleTo` lets in only the owner and admins, so nobody else need be asked. */
export const isShared = ({ visibility }: Session): boolean => visibility !== "private";

/** What an admin would see without being one. */
export const visibleAsMember = (actor: Actor): Match[] =>
  visibleTo({ ...actor, scope: "operator.write" });

/** An admin's own list is a member's, with the main sessions. `everyone` is all that they see. */
export function listedFor(actor: Actor, everyone = false): Match[] {
  if (!isAdmin(actor)) {
    if (everyone)
      throw new GatewayError("forbidden", phrase("Only admins can list everyone's sessions."));
    return visibleTo(actor);
  }
  if (everyone) return visibleTo(actor);
  return [...visibleAsMember(actor), { incognito: false, kind: "main" }];
}

/** What someone finds in the bin. An admin's own has what they deleted of others' too. */
export function binnedFor(actor: Actor, everyone: boolean): Match[] {
  const own = actor.personId === null ? [] : [{ ownerId: actor.personId }];
  if (isAdmin(actor)) return everyone ? [{}] : [...own, { binnedBy: actor.name }];
  if (everyone) throw new GatewayError("forbidden", phrase("Only admins can open everyone's bin."));
  return own;
}

export function isListed(actor: Actor, everyone?: boolean): (session: Session) => boolean {
  const matches = listedFor(actor, everyone);
  return (session) => matches.some((match) => fits(session, match)) && canSee(actor, session);
}
