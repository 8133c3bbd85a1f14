import type { Session } from "../core/session";
import { Prisma } from "./generated/client";
import { type Reader, sharedToInSql, listInSql } from "./match";

/** Transcripts whose session has all these fields. An array allows any of its values. */
export type Clause = { [Field in keyof Session]?: Session[Field] | Session[Field][] } & {
  /** Without this, a session's earlier transcripts are in too. */
  currentOnly?: boolean;
  exceptKey?: string;
  /** Leaves out direct messages and the threads inside them. */
  exceptDirect?: boolean;
  sharedTo?: Reader;
};

/** The transcripts that fit any of the clauses. */
export type TranscriptFilter = Clause[];

/** The part of a filter that lies in one session. */
export const narrowTo = (filter: TranscriptFilter, key: string): TranscriptFilter =>
  filter
    .filter((clause) => [clause.key ?? key].flat().includes(key))
    .map((clause) => ({ ...clause, key }));

/** Whether an index leads straight to the few transcripts of each clause. */
export const isNarrow = (filter: TranscriptFilter): boolean =>
  filter.every(
    (clause) =>
      clause.key ??
      clause.sessionId ??
      clause.ownerId ??
      clause.visibility ??
      clause.kind === "main",
  );

/** A test on a session `s` and a transcript `t`. Nothing in the bin passes it. */
export function condition(clause: Clause): Prisma.Sql {
  const { currentOnly, exceptKey, exceptDirect, sharedTo, ...fields } = clause;
  const tests = Object.entries(fields).flatMap(([field, value]) => {
    if (value === undefined) return [];
    const column = Prisma.raw(`${field === "sessionId" ? "t" : "s"}."${field}"`);
    return Array.isArray(value)
      ? Prisma.sql`${column} IN ${listInSql(value)}`
      : Prisma.sql`${column} IS ${value}`;
  });
  if (sharedTo) tests.push(sharedToInSql(sharedTo));
  if (currentOnly) tests.push(Prisma.sql`t.sessionId = s.sessionId`);
  if (exceptKey) tests.push(Prisma.sql`s.key <> ${exceptKey}`);
  if (exceptDirect) tests.push(Prisma.sql`instr(s.key, ':direct:') = 0`);
  return Prisma.join([Prisma.sql`s.binnedAt IS NULL`, ...tests], " AND ");
}
