import type Sqlite from "better-sqlite3";
import type { Adapter } from "./migrate";

const MOST_STATEMENTS = 300;

/** As much of a statement as the adapter uses. */
function reusable(statement: Sqlite.Statement): object {
  const { reader } = statement;
  const columns = reader ? statement.raw().columns() : [];
  return {
    run: () => statement.run(),
    bind: (args: unknown[]) => ({
      reader,
      columns: () => columns,
      run: () => statement.run(args),
      raw: () => ({ all: () => statement.all(args) }),
    }),
  };
}

/**
 * The adapter compiles a statement's SQL anew for each use, because it binds the arguments for good.
 * This gives it statements that are compiled once, and take their arguments when they run.
 */
export function reuseStatements(adapter: Adapter): Adapter {
  const { client } = adapter as unknown as { client: Sqlite.Database };
  const compile = client.prepare.bind(client);
  const compiled = new Map<string, object>();

  function prepare(sql: string): object {
    // SQLite carries out many a pragma while it compiles it.
    if (sql.startsWith("PRAGMA")) return compile(sql);
    // A list of arguments makes a new text for each length.
    if (compiled.size === MOST_STATEMENTS) compiled.clear();
    const statement = compiled.get(sql) ?? reusable(compile(sql));
    compiled.set(sql, statement);
    return statement;
  }

  Object.assign(client, { prepare });
  return adapter;
}
