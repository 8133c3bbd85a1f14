import fs from "node:fs";
import { PrismaBetterSqlite3 } from "@prisma/adapter-better-sqlite3";
import Sqlite from "better-sqlite3";
import { GatewayError, isDamage } from "../core/errors";
import { verbatim } from "../core/phrase";
import { RawSql } from "./raw-sql";
import { type Prisma, PrismaClient } from "./generated/client";
import { type Adapter, type Migration, migrate, readMigrations } from "./migrate";
import { StatementLock } from "./statement-lock";
import { WriteAheadLog } from "./write-ahead-log";

/** What works on Prisma's connection beside Prisma. */
interface Direct {
  raw: RawSql;
  lock: StatementLock;
  wal: WriteAheadLog;
  close(): Promise<void>;
}

export type Database = PrismaClient & Direct;
export type Transaction = Prisma.TransactionClient;

export const IN_MEMORY = ":memory:";

// Without `temp_store`, even an in-memory database spills sorts and journals to a temporary file.
const PRAGMAS = "PRAGMA temp_store = MEMORY; PRAGMA secure_delete = ON;";
const FILE_PRAGMAS = `PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
  PRAGMA journal_size_limit = 16777216;`;
const MEMORY_PRAGMAS = "PRAGMA auto_vacuum = FULL;";

/** The file appears with its header, so that an empty one is never the work of a killed start. */
function createFile(file: string): void {
  const partial = `${file}.new`;
  fs.rmSync(partial, { force: true });
  // This takes effect only before the first table is made.
  new Sqlite(partial).exec("PRAGMA auto_vacuum = INCREMENTAL").close();
  fs.renameSync(partial, file);
}

/**
 * The adapter has one connection and locks only transactions against each other. A plain statement
 * would join whichever transaction is open, and be lost in its rollback, so it waits its turn here.
 */
function serialize(adapter: Adapter, connection: Sqlite.Database, lock: StatementLock): void {
  const query = adapter.queryRaw.bind(adapter);
  const execute = adapter.executeRaw.bind(adapter);
  const begin = adapter.startTransaction.bind(adapter);

  adapter.queryRaw = (sql) => lock.runExclusive(() => query(sql));
  adapter.executeRaw = (sql) => lock.runExclusive(() => execute(sql));
  adapter.startTransaction = (level) =>
    lock.attempt(async () => {
      const release = await lock.acquire();
      try {
        // Fails while another program writes. Only before it has begun can a transaction be retried.
        connection.exec("BEGIN IMMEDIATE; COMMIT");
        const transaction = await begin(level);
        const queryInside = transaction.queryRaw.bind(transaction);
        const executeInside = transaction.executeRaw.bind(transaction);
        transaction.queryRaw = (sql) => queryInside(sql).catch(lock.rethrow);
        transaction.executeRaw = (sql) => executeInside(sql).catch(lock.rethrow);
        const commit = transaction.commit.bind(transaction);
        const rollback = transaction.rollback.bind(transaction);
        transaction.commit = () => commit().finally(release);
        // After a failed COMMIT Prisma sends no ROLLBACK, and every later write would join the wreck.
        transaction.rollback = async () => {
          await execute({ sql: "ROLLBACK", args: [], argTypes: [] }).catch(() => undefined);
          await rollback().finally(release);
        };
        return transaction;
      } catch (error) {
        release();
        throw error;
      }
    });
}

async function connect(file: string, migrations: Migration[]): Promise<Adapter> {
  const isInMemory = file === IN_MEMORY;
  if (!isInMemory && !fs.existsSync(file)) createFile(file);
  const adapter = await new PrismaBetterSqlite3({ url: file }).connect();
  try {
    await adapter.executeScript(PRAGMAS + (isInMemory ? MEMORY_PRAGMAS : FILE_PRAGMAS));
    await migrate(adapter, migrations);
    // From here on, others are being served.
    await adapter.executeScript("PRAGMA busy_timeout = 0");
    return adapter;
  } catch (error) {
    await adapter.dispose();
    if (!isDamage(error)) throw error;
    const message = verbatim(
      `${file} is damaged. To go back to a backup, run: tacet restore <file>`,
    );
    throw new GatewayError("conflict", message, { cause: error });
  }
}

/**
 * A transaction holds up every other statement, so none may await I/O. Prisma loads its query
 * compiler at its first query, which a command that runs only plain SQL is spared.
 */
export async function openDatabase(file: string, migrations = readMigrations()): Promise<Database> {
  const adapter = await connect(file, migrations);
  const connection = (adapter as unknown as { client: Sqlite.Database }).client;
  const lock = new StatementLock();
  const wal = new WriteAheadLog(connection, lock);
  // The last process may have been killed, or stopped beside a reader, with deleted text in it.
  if (file !== IN_MEMORY) wal.emptyUnasked();
  serialize(adapter, connection, lock);

  const { provider, adapterName } = adapter;
  const prisma = new PrismaClient({
    adapter: { provider, adapterName, connect: () => Promise.resolve(adapter) },
    // Any other format takes a stack trace for every query.
    errorFormat: "minimal",
    transactionOptions: { maxWait: 120_000, timeout: 120_000 },
  });
  async function close(): Promise<void> {
    // Some writes are awaited by nobody.
    await lock.waitForUnlock();
    await prisma.$disconnect();
    await adapter.dispose();
  }
  return Object.assign(prisma, { raw: new RawSql(connection, lock), lock, wal, close });
}
