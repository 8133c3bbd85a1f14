import type Sqlite from "better-sqlite3";
import { overdue } from "../core/pace";
import type { StatementLock } from "./statement-lock";

interface Job {
  work: () => unknown;
  resolve: (result: unknown) => void;
}

/**
 * Work that is ready at the same time shares a transaction, in its order. So a busy gateway writes
 * each page once for many turns. Nobody hears of a result before it is committed.
 */
export class GroupCommit {
  private waiting?: Job[];
  private readonly inTransaction: (work: () => unknown) => unknown;

  constructor(
    connection: Sqlite.Database,
    private readonly lock: StatementLock,
  ) {
    this.inTransaction = connection.transaction((work: () => unknown) => work());
  }

  add<T>(work: () => T): Promise<T> {
    return new Promise<unknown>((resolve) => {
      if (!this.waiting) void this.commitAll((this.waiting = []));
      this.waiting.push({ work, resolve });
    }) as Promise<T>;
  }

  private async commitAll(jobs: Job[]): Promise<void> {
    const release = await this.lock.acquire();
    for (let most = Infinity; jobs.length > 0;) {
      await (overdue() ?? new Promise((resolve) => process.nextTick(resolve)));
      if (this.waiting === jobs) this.waiting = undefined;
      try {
        for (const result of this.commit(jobs.slice(0, most))) jobs.shift()?.resolve(result);
      } catch (error) {
        // One by one, only what is at fault fails.
        const failed = most === 1 || jobs.length === 1 ? jobs.shift() : undefined;
        failed?.resolve(this.lock.retryIfBusy(error, () => this.inTransaction(failed.work)));
        most = 1;
      }
    }
    release();
  }

  /** The results of as many as this turn of the event loop has time for. */
  private commit(jobs: Job[]): unknown[] {
    const results: unknown[] = [];
    this.inTransaction(() => {
      for (const { work } of jobs) {
        results.push(work());
        if (overdue()) break;
      }
    });
    return results;
  }
}
