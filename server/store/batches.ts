import { takeWhile } from "es-toolkit";
import { Prisma } from "./generated/client";
import { listInSql } from "./match";
import type { RawSql } from "./raw-sql";

export interface Sized {
  seq: number;
  bytes: number;
}

export const among = (seqs: number[]): Prisma.Sql => Prisma.sql`seq IN ${listInSql(seqs)}`;

/** Of entries. SQLite knows a text's size without reading it. */
export const sizesOf = (raw: RawSql, whereInOrder: Prisma.Sql, limit: number): Promise<Sized[]> =>
  raw.query(Prisma.sql`SELECT seq, octet_length(json) AS bytes FROM Entry
    WHERE ${whereInOrder} LIMIT ${limit}`);

/** The first rows that fit so many bytes together. The very first always does. */
export function fitting<Row extends Sized>(rows: Row[], bytes: number): Row[] {
  let total = 0;
  return takeWhile(rows, (row, at) => (total += row.bytes) <= bytes || at === 0);
}
