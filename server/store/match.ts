import type { Session } from "../core/session";
import { Prisma } from "./generated/client";

const { sql, raw, join } = Prisma;

/** Who is looking at a shared session: their own id with their groups', and the agents hidden from them. */
export interface Reader {
  ids: string[];
  hiddenAgents: string[];
}

/** Field values that a session must have, all at once. */
export type Match = Partial<
  Pick<
    Session,
    "key" | "incognito" | "ownerId" | "visibility" | "kind" | "agentId" | "channel" | "pinned"
  >
> & { sharedTo?: Reader; binnedBy?: string };

export const listInSql = (values: readonly unknown[]): Prisma.Sql =>
  sql`(SELECT value FROM json_each(${JSON.stringify(values)}))`;

/** The same test as `isSharedTo`. */
export const sharedToInSql = ({ ids, hiddenAgents }: Reader): Prisma.Sql =>
  sql`agentId NOT IN ${listInSql(hiddenAgents)} AND (sharedWith IS NULL
    OR EXISTS (SELECT 1 FROM json_each(sharedWith) WHERE value IN ${listInSql(ids)}))`;

export const isSharedTo = ({ agentId, sharedWith }: Session, reader: Reader): boolean =>
  !reader.hiddenAgents.includes(agentId) &&
  (sharedWith === null || sharedWith.some((id) => reader.ids.includes(id)));

export function allInSql({ sharedTo, ...fields }: Match): Prisma.Sql {
  const tests = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([column, value]) => sql`${raw(column)} IS ${value}`);
  return join([sql`TRUE`, ...tests, ...(sharedTo ? [sharedToInSql(sharedTo)] : [])], " AND ");
}

/** The matches as a condition on the table `Session`. Nothing in the bin meets it. */
export const anyInSql = (matches: Match[]): Prisma.Sql =>
  join([sql`FALSE`, ...matches.map(allInSql)], " OR ", "(binnedAt IS NULL AND (", "))");

/** Every connection asks this of every change, so it allocates next to nothing. */
export function fits(session: Session, match: Match): boolean {
  if (session.binnedAt) return false;
  let field: keyof Match;
  for (field in match) if (field !== "sharedTo" && session[field] !== match[field]) return false;
  return !match.sharedTo || isSharedTo(session, match.sharedTo);
}
