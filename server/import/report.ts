import type { WriteGate } from "../access/write-gate";
import type { GetConfig } from "../config/schema";
import type { State } from "../config/state";
import type { Clock } from "../core/clock";
import { GatewayError, codeOf } from "../core/errors";
import type { Events } from "../core/events";
import type { Files } from "../files/files";
import type { SessionStore, Tables } from "../store/stores";

/** Something that was skipped or read differently than written. It never quotes a message. */
export interface Problem {
  file: string;
  line?: number;
  message: string;
  /** Set where it is not even known how much was lost. */
  unreadable?: true;
}

export const placeOf = ({ file, line }: Problem): string => (line ? `${file}:${line}` : file);

export interface ImportedSession {
  key: string;
  sessionId: string;
  /** How many entries the source holds for this key, in all its transcripts. */
  entries: number;
  /** How many of them this import stored, or in a dry run would store. */
  added: number;
  /** How many of them the store now holds. */
  stored: number;
  /** Whether the session itself is new. */
  created: boolean;
}

export interface ImportDependencies {
  config: GetConfig;
  state: State;
  clock: Clock;
  events: Events;
  gate: WriteGate;
  files: Files;
  /** Nothing is imported into incognito. */
  store: SessionStore & Tables<"imports" | "people">;
}

/** One run of an import. */
export interface Job {
  deps: ImportDependencies;
  dryRun: boolean;
  problems: Problem[];
}

const CAUSES: Record<string, string> = {
  ENOENT: "it, or a file that it needs, is missing",
  EACCES: "Tacet has no permission",
  SQLITE_NOTADB: "it is not an SQLite database",
  SQLITE_CORRUPT: "the database is damaged",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text",
};

/** Why a file could not be read, or undefined if the fault is not the file's. */
export function unreadable(error: unknown): string | undefined {
  if (error instanceof GatewayError) return error.message;
  const code = codeOf(error);
  if (code === undefined || code === "ENOSPC") return undefined;
  const isZstdCode = /^\d$/.test(code);
  return `It could not be read: ${isZstdCode ? "its compressed data is damaged" : (CAUSES[code] ?? code)}.`;
}

/** Makes a file that cannot be read a problem, so that the rest is still imported. */
export async function attempt<T>(
  file: string,
  problems: Problem[],
  read: () => Promise<T> | T,
): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    const message = unreadable(error);
    if (!message) throw error;
    problems.push({ file, message, unreadable: true });
    return undefined;
  }
}

export interface Progress {
  agentId: string;
  /** In sessions. */
  done: number;
  total: number;
}

export type Step<Result> = Progress | { result: Result };
