import type Sqlite from "better-sqlite3";
import { memoize } from "es-toolkit";
import { overdue } from "../core/pace";
import type { Prisma } from "./generated/client";
import { GroupCommit } from "./group-commit";
import type { StatementLock } from "./statement-lock";

type Row = Record<string, unknown>;

/** By the declared types that Prisma gives its columns. */
const DECODERS: Record<string, (stored: unknown) => unknown> = {
  BOOLEAN: Boolean,
  JSONB: (stored): unknown => JSON.parse(String(stored)),
};

function encode(value: unknown): unknown {
  if (typeof value === "boolean") return Number(value);
  if (value instanceof Uint8Array) return value;
  return value !== null && typeof value === "object" ? JSON.stringify(value) : value;
}

function compile(connection: Sqlite.Database, sql: string): (values: unknown[]) => Row[] {
  // SQLite would prepare the statement anew for each value of a bare parameter there.
  const steady = sql.replaceAll("LIMIT ?", "LIMIT +?");
  const statement = connection.prepare<unknown[], unknown[]>(steady).safeIntegers(false);
  if (!statement.reader) return (values) => (statement.run(values), []);
  const columns = statement
    .columns()
    .map(({ name, type }) => ({ name, decode: DECODERS[type ?? ""] }));
  // Copies of one object share their shape. The library's own rows are slow to make and to read.
  const blank: Row = { ...Object.fromEntries(columns.map(({ name }) => [name, null])) };
  statement.raw();
  return (values) =>
    statement.all(values).map((cells) => {
      const row = { ...blank };
      let at = 0;
      for (const { name, decode } of columns) {
        const cell = cells[at++];
        if (cell !== null) row[name] = decode ? decode(cell) : cell;
      }
      return row;
    });
}

/**
 * Prisma's own connection, for the statements that every turn runs. Prisma spends ten times as long
 * on a statement as SQLite does, which elsewhere is worth its types and here was half of a turn.
 */
export class RawSql {
  private readonly compiled = memoize((sql: string) => compile(this.connection, sql));
  private readonly group: GroupCommit;

  constructor(
    private readonly connection: Sqlite.Database,
    private readonly lock: StatementLock,
  ) {
    this.group = new GroupCommit(connection, lock);
  }

  /** Only for use inside a transaction, of this class or of Prisma. */
  run<T = never>({ sql, values }: Prisma.Sql): T[] {
    return this.compiled(sql)(values.map(encode)) as T[];
  }

  /** `work` may be run twice, so it must change nothing but the database. */
  transaction<T>(work: () => T): Promise<T> {
    return this.group.add(work);
  }

  /** One statement. Nothing can come between synchronous steps, so a free lock need not be taken. */
  query<T = never>(sql: Prisma.Sql): Promise<T[]> {
    const work = (): T[] => this.run<T>(sql);
    if (this.lock.isLocked() || overdue()) return this.group.add(work);
    try {
      return Promise.resolve(work());
    } catch (error) {
      return this.lock.retryIfBusy(error, work);
    }
  }
}
