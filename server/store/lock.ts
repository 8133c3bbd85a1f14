import Sqlite from "better-sqlite3";
import { codeOf } from "../core/errors";

// A connection that nothing refers to is collected, and its lock would go with it.
const holders = new Set<Sqlite.Database>();

/**
 * Takes the state directory's lock and returns the function that frees it, or null if another
 * process holds it. It is the operating system's file lock, so it ends with the process.
 */
export function tryLock(file: string): (() => void) | null {
  const holder = new Sqlite(file, { timeout: 0 });
  try {
    holder.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    holders.add(holder);
    return () => void holders.delete(holder.close());
  } catch (error) {
    holder.close();
    if (codeOf(error) === "SQLITE_BUSY") return null;
    throw error;
  }
}
