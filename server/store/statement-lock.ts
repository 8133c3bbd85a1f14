import { setTimeout as sleep } from "node:timers/promises";
import { Mutex } from "async-mutex";
import { GatewayError, isDamage } from "../core/errors";
import { overdue } from "../core/pace";
import { phrase } from "../core/phrase";

const RETRY_MS = 25;
const RETRIES = 200;

/** Prisma's adapter calls SQLITE_BUSY a timeout of its socket. */
const isBusy = (error: unknown): boolean =>
  error instanceof Error && /^(database is locked|SocketTimeout)$/.test(error.message);

/** Every statement on a connection passes here, one at a time. */
export class StatementLock extends Mutex {
  /** Whether a statement has met a damaged page. */
  isDamaged = false;

  /** In a long turn of the event loop, all statements wait in their order for the next. */
  override runExclusive<T>(statement: () => T | Promise<T>): Promise<T> {
    return this.attempt(() => super.runExclusive(() => overdue()?.then(statement) ?? statement()));
  }

  /** For a statement that has failed. */
  async retryIfBusy<T>(error: unknown, statement: () => T): Promise<T> {
    return isBusy(error) ? this.runExclusive(statement) : this.rethrow(error);
  }

  /** Waits for another program's write with a timer. SQLite's own wait would stop the process. */
  attempt<T>(work: () => Promise<T>, retries = RETRIES): Promise<T> {
    return work().catch(async (cause: unknown) => {
      if (!isBusy(cause)) this.rethrow(cause);
      if (retries === 0) {
        const message = phrase(
          "Another program is writing to the gateway's database. Ask an admin to close it, then try again.",
        );
        throw new GatewayError("unavailable", message, { cause });
      }
      await sleep(RETRY_MS);
      return this.attempt(work, retries - 1);
    });
  }

  /** For `catch`: notes damage, which the caller may never report. */
  readonly rethrow = (error: unknown): never => {
    this.isDamaged ||= isDamage(error);
    throw error;
  };
}
