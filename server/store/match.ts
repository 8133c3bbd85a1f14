import { type Actor, isAdmin } from "../core/actor";
import type { Session } from "../core/session";
import { Prisma } from "./generated/client";

const { sql, raw, join } = Prisma;

/** Field values that a session must have, all at once. */
export type Match = Partial<
  Pick<Session, "incognito" | "ownerId" | "visibility" | "kind" | "agentId" | "channel" | "pinned">
>;

/**
 * The one rule for who sees a session: it must fit one of these matches. The rule is data, so that
 * queries put it in their WHERE clause and event streams apply the very same rule in memory.
 */
export function visibleTo(actor: Actor): Match[] {
  if (isAdmin(actor)) return [{ incognito: false }, { incognito: true }];
  if (actor.personId === null) return [];
  return [
    { incognito: false, ownerId: actor.personId },
    { incognito: false, visibility: "team-read" },
    { incognito: false, visibility: "team" },
    ...(actor.mayGoIncognito ? [{ incognito: true, ownerId: actor.personId }] : []),
  ];
}

const allOf = (match: Match): Prisma.Sql =>
  join(
    Object.entries(match).map(([column, value]) => sql`${raw(column)} = ${value}`),
    " AND ",
  );

/** The rule as a condition on the table `Session`, for statements that do not go through Prisma. */
export const visibleInSql = (actor: Actor): Prisma.Sql =>
  join([sql`FALSE`, ...visibleTo(actor).map(allOf)], " OR ", "(", ")");

/** Every connection asks this of every change, so it allocates nothing. */
export function fits(session: Session, match: Match): boolean {
  let field: keyof Match;
  for (field in match) if (session[field] !== match[field]) return false;
  return true;
}

export const canSee = (actor: Actor, session: Session): boolean =>
  visibleTo(actor).some((match) => fits(session, match));
