import { PrismaBetterSqlite3 } from "@prisma/adapter-better-sqlite3";
import { Mutex } from "async-mutex";
import { type Prisma, PrismaClient } from "./generated/client";
import { type Adapter, type Migration, migrate, readMigrations } from "./migrate";

export type Database = PrismaClient;
export type Transaction = Prisma.TransactionClient;

export const IN_MEMORY = ":memory:";

// Without `temp_store`, even an in-memory database spills sorts and journals to a temporary file.
// `auto_vacuum` takes effect only before the first table is made.
const PRAGMAS = "PRAGMA temp_store = MEMORY; PRAGMA secure_delete = ON;";
const MEMORY_PRAGMAS = "PRAGMA auto_vacuum = FULL;";
const FILE_PRAGMAS = `PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 16777216;`;

/**
 * The adapter has one connection and locks only transactions against each other. A plain statement
 * would join whichever transaction is open, and be lost in its rollback, so it waits its turn here.
 */
function serialize(adapter: Adapter): Adapter {
  const lock = new Mutex();
  const query = adapter.queryRaw.bind(adapter);
  const execute = adapter.executeRaw.bind(adapter);
  const begin = adapter.startTransaction.bind(adapter);

  adapter.queryRaw = (sql) => lock.runExclusive(() => query(sql));
  adapter.executeRaw = (sql) => lock.runExclusive(() => execute(sql));
  adapter.startTransaction = async (level) => {
    const release = await lock.acquire();
    try {
      const transaction = await begin(level);
      for (const end of ["commit", "rollback"] as const) {
        const finish = transaction[end].bind(transaction);
        transaction[end] = () => finish().finally(release);
      }
      return transaction;
    } catch (error) {
      release();
      throw error;
    }
  };
  return adapter;
}

class Connector extends PrismaBetterSqlite3 {
  constructor(
    private readonly file: string,
    private readonly migrations: Migration[],
  ) {
    super({ url: file });
  }

  override async connect(): Promise<Adapter> {
    const adapter = await super.connect();
    try {
      await adapter.executeScript(
        PRAGMAS + (this.file === IN_MEMORY ? MEMORY_PRAGMAS : FILE_PRAGMAS),
      );
      await migrate(adapter, this.migrations);
    } catch (error) {
      await adapter.dispose();
      throw error;
    }
    return serialize(adapter);
  }
}

/** A transaction holds up every other statement, so none may await I/O. */
export async function openDatabase(file: string, migrations = readMigrations()): Promise<Database> {
  const database = new PrismaClient({
    adapter: new Connector(file, migrations),
    transactionOptions: { maxWait: 120_000, timeout: 120_000 },
  });
  await database.$connect();
  return database;
}
