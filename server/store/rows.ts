import { mapValues } from "es-toolkit";
import { codeOf, sessionNotFound } from "../core/errors";
import type { Original, Session } from "../core/session";
import { Prisma } from "./generated/client";

/** Only this folder writes the columns, so they hold what the domain types say, but for bigints. */
export const fromRow = <T>(row: Record<keyof T, unknown>): T =>
  mapValues(row, (value) => (typeof value === "bigint" ? Number(value) : value)) as T;

export const toSession = fromRow<Session>;

export const jsonColumn = (value: object | null): Prisma.InputJsonValue | typeof Prisma.DbNull =>
  value === null ? Prisma.DbNull : value;

export type SessionChange = Partial<
  Omit<Session, "key" | "incognito" | "readBy" | "originals" | "serversOff"> & {
    serversOff: string[];
    readBy: string[];
    originals: Original[];
  }
>;

export const toColumns = ({
  route,
  sharedWith,
  ...rest
}: SessionChange): Prisma.SessionUpdateInput => ({
  ...rest,
  ...(route !== undefined && { route: jsonColumn(route) }),
  ...(sharedWith !== undefined && { sharedWith: jsonColumn(sharedWith) }),
});

/** A missing record and a broken foreign key, as Prisma and SQLite name them. */
const LATE = ["P2025", "P2003", "SQLITE_CONSTRAINT_FOREIGNKEY"];

/** For writes whose session has meanwhile been reset or deleted. */
export function refuseLateWrite(error: unknown): never {
  throw LATE.includes(codeOf(error) ?? "") ? sessionNotFound() : error;
}
