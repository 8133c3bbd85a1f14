import type { Session } from "../core/session";
import { Prisma } from "./generated/client";

const { sql, raw, join } = Prisma;

/** Field values that a session must have, all at once. */
export type Match = Partial<
  Pick<Session, "incognito" | "ownerId" | "visibility" | "kind" | "agentId" | "channel" | "pinned">
>;

export const allInSql = (match: Match): Prisma.Sql =>
  join(
    Object.entries(match).map(([column, value]) => sql`${raw(column)} = ${value}`),
    " AND ",
  );

/** The matches as a condition on the table `Session`, for statements that bypass Prisma. */
export const anyInSql = (matches: Match[]): Prisma.Sql =>
  join([sql`FALSE`, ...matches.map(allInSql)], " OR ", "(", ")");

/** Every connection asks this of every change, so it allocates nothing. */
export function fits(session: Session, match: Match): boolean {
  let field: keyof Match;
  for (field in match) if (session[field] !== match[field]) return false;
  return true;
}
