import type { WriteGate } from "../access/write-gate";
import type { Agents } from "../agents/agents";
import type { GetConfig } from "../config/schema";
import type { State } from "../config/state";
import type { Actor } from "../core/actor";
import type { Clock } from "../core/clock";
import { GatewayError, codeOf } from "../core/errors";
import type { Events } from "../core/events";
import { LIMITS } from "../core/limits";
import { type Phrase, phrase } from "../core/phrase";
import type { Files } from "../files/files";
import type { Uploads } from "../files/uploads";
import type { Bin } from "../maintenance/bin";
import type { Models } from "../models/models";
import type { Controls } from "../runs/controls";
import type { Folders } from "../sessions/folders";
import type { SessionStore, Tables } from "../store/stores";
import type { ConfigReport } from "./openclaw/config-file";

/** Something that was skipped or read differently than written. It never quotes a message. */
export interface Problem {
  file: string;
  line?: number;
  /** Its place in the file, from 1, and its title if it has one. */
  conversation?: { number: number; title: string };
  message: Phrase;
  /** Set where it is not even known how much was lost. */
  unreadable?: true;
}

export function placeOf({ file, line, conversation }: Omit<Problem, "message">): string {
  if (!conversation) return line ? `${file}:${line}` : file;
  const { number, title } = conversation;
  return `${file}, conversation ${number}${title && ` (${JSON.stringify(title)})`}`;
}

/** Notes the problems of a file's lines, of which a small file can have a million. */
export function lineReporter(
  file: string,
  problems: Problem[],
  most: number = LIMITS.importProblems,
): (line: number, message: Phrase) => void {
  let isCut = false;
  return (line, message) => {
    if (isCut) return;
    isCut = problems.length >= most;
    const cut = phrase("The report is full, so the problems from this line on are not listed.");
    problems.push({ file, line, message: isCut ? cut : message });
  };
}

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
  /** It was imported before, and stays in the bin. */
  inBin?: true;
}

/** For a thread that needs no import. */
export const untouched = (key: string, sessionId: string): ImportedSession => ({
  key,
  sessionId,
  entries: 0,
  added: 0,
  stored: 0,
  created: false,
});

export const leftInBin = (key: string): ImportedSession => ({ ...untouched(key, ""), inBin: true });

export interface Contents {
  sessions: ImportedSession[];
  /** Archives and workspace files that were copied, from the state directory. */
  files: string[];
  config: ConfigReport | null;
  /** The names of the cron jobs and the agents that were added. */
  cronJobs: string[];
  agents: string[];
  /** Conversations with neither a title nor a message. */
  emptyConversations: number;
  /** Files that messages name, and that the export does not hold or that could not be stored. */
  missingFiles: number;
  /** The source holds nothing that could be imported, now or before. */
  foundNothing: boolean;
}

export interface ImportReport extends Contents {
  dryRun: boolean;
  problems: Problem[];
  /** Maintenance removes nothing until an admin has seen a preview. */
  holdsCleanup: boolean;
}

/** The person whose threads are made. */
export type Owner = Actor & { personId: string };

export interface ImportDependencies {
  config: GetConfig;
  state: State;
  clock: Clock;
  events: Events;
  gate: WriteGate;
  files: Files;
  uploads: Uploads;
  models: Models;
  agents: Agents;
  folders: Folders;
  controls: Controls;
  bin: Bin;
  /** Nothing is imported into incognito. */
  store: SessionStore & Tables<"imports" | "people" | "groups" | "agents" | "cronJobs">;
}

/** One run of an import. */
export interface Job {
  deps: ImportDependencies;
  dryRun: boolean;
  /** Whether it came over HTTP, where any member can send one. */
  isUpload?: boolean;
  problems: Problem[];
  /** Of the transcripts that it has stored so far. */
  bytes: number;
}

const CAUSES: Record<string, Phrase> = {
  ENOENT: phrase("it, or a file that it needs, is missing"),
  EACCES: phrase("Tacet has no permission"),
  SQLITE_NOTADB: phrase("it is not an SQLite database"),
  SQLITE_CORRUPT: phrase("the database is damaged"),
  ERR_ENCODING_INVALID_ENCODED_DATA: phrase("it is not UTF-8 text"),
};

/** Why a file could not be read, or undefined if the fault is not the file's. */
export function unreadable(error: unknown): Phrase | undefined {
  if (error instanceof GatewayError) return error.phrase;
  const code = codeOf(error);
  if (code === undefined || code === "ENOSPC") return undefined;
  const isZstdCode = /^\d$/.test(code);
  const cause = isZstdCode ? phrase("its compressed data is damaged") : (CAUSES[code] ?? code);
  return phrase("It could not be read: {cause}.", { cause });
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
  /** Only for an OpenClaw directory. */
  agentId?: string;
  /** In an agent's sessions, or else in bytes. */
  done: number;
  total: number;
}

export type Step<Result> = Progress | { result: Result };
