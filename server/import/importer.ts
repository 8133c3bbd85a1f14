// Tells what kind of source an import was given, and hands it to the folder that knows it.
import { existsSync } from "node:fs";
import fs, { type FileHandle } from "node:fs/promises";
import path from "node:path";
import { whoIs } from "../access/membership";
import type { ConfigFile } from "../config/file";
import { OPERATOR } from "../core/actor";
import { GatewayError } from "../core/errors";
import { phrase } from "../core/phrase";
import { hold, isHeld } from "../maintenance/import-hold";
import { type Member, Zip, baseNameOf, fileMember, folderMembers, startOf } from "./bundle";
import { importChats, isConversations } from "./chats/importer";
import { parseFields } from "./fields";
import { importConversation } from "./openclaw/conversation";
import { INDEX_FILE } from "./openclaw/folders";
import { importDirectory } from "./openclaw/importer";
import { readThread } from "./openclaw/single-file";
import { fileSource, memberSource } from "./openclaw/source";
import {
  type Contents,
  type ImportDependencies,
  type ImportReport,
  type Job,
  type Owner,
  type Progress,
  attempt,
  leftInBin,
  unreadable,
} from "./report";
import { importArchive } from "./tacet/archive";
import { Parts } from "./tacet/parts";

export interface ImportRequest {
  /** Absolute. */
  path: string;
  ownerId: string | null;
  dryRun: boolean;
}

/** A file that someone has sent in. Whoever opened it closes it. */
export interface Upload {
  name: string;
  handle: FileHandle;
  owner: Owner;
}

type Work = AsyncGenerator<Progress, Partial<Contents>>;

/** One that a person attached to a message is a file like any other. */
const isInnerZip = (member: Member): boolean => /^(?!file[-_]).*\.zip$/i.test(baseNameOf(member));

/** An export is one JSON value. A transcript has one on each line, and each has a `type`. */
function isExport(name: string, start: string): boolean {
  if (/\.jsonl(\.|$)/i.test(name) || !/^\s*[[{]/.test(start)) return false;
  const isEntry = (line: string): boolean =>
    line.startsWith("{") && typeof parseFields(line).type === "string";
  return start.trimStart().startsWith("[") || !start.split("\n", 100).some(isEntry);
}

function importMembers(job: Job, owner: Owner | null, members: Member[]): Work {
  const parts = Parts.of(members);
  return parts ? importArchive(job, owner, parts) : importChats(job, owner, members);
}

async function* importZip(job: Job, owner: Owner | null, handle: FileHandle, bytes: number): Work {
  const zip = new Zip(job.deps.state, bytes);
  try {
    await zip.add(handle);
    for (const inner of Parts.of(zip.members) ? [] : zip.members.filter(isInnerZip)) {
      yield { done: 0, total: 1 };
      await attempt(inner.name, job.problems, () => zip.addInner(inner));
    }
    return yield* importMembers(job, owner, zip.members);
  } finally {
    await zip.close();
  }
}

async function* importFile(
  job: Job,
  { name, handle, owner }: Omit<Upload, "owner"> & { owner: Owner | null },
): Work {
  const member = await fileMember(handle, name);
  const start = await startOf(member);
  if (start.startsWith("PK")) return yield* importZip(job, owner, handle, member.bytes);
  if (isExport(name, start)) return yield* importChats(job, owner, [member]);
  if (member.bytes === 0) {
    throw new GatewayError(
      "bad_request",
      phrase("The file is empty, so it is not a transcript or an export."),
    );
  }

  // Nothing says beforehand how large it would become.
  if (job.isUpload && name.endsWith(".zst")) {
    throw new GatewayError(
      "bad_request",
      phrase("Unpack this file first, and import what is in it."),
    );
  }

  yield { done: 0, total: member.bytes };
  const source = job.isUpload ? memberSource(member) : fileSource(name);
  const thread = await readThread(job, source, owner).catch((cause: unknown) =>
    refuseFile(name, cause),
  );
  const { key, ownerId = null } = thread.fields;
  const binned = await job.deps.store.imports.binnedKeys(ownerId);
  return { sessions: [binned.has(key) ? leftInBin(key) : await importConversation(job, thread)] };
}

function refuseFile(file: string, cause: unknown): never {
  const reason = unreadable(cause);
  if (cause instanceof GatewayError || !reason) throw cause;
  throw new GatewayError("bad_request", phrase("{file}: {reason}", { file, reason }), { cause });
}

async function ownerOf({ deps: { store, gate } }: Job, id: string | null): Promise<Owner | null> {
  if (id === null) return null;
  const person = await gate.pass(id, () => store.people.find({ id }));
  if (!person) throw new GatewayError("not_found", phrase("The owner's account no longer exists."));
  return { ...OPERATOR, ...whoIs(store, person) };
}

async function* importPath(job: Job, request: ImportRequest, configFile: ConfigFile): Work {
  const { path: source, ownerId } = request;
  if (!existsSync(source))
    throw new GatewayError("not_found", phrase("{source} does not exist.", { source }));
  const stat = await fs.stat(source);
  if (!stat.isFile() && !stat.isDirectory()) {
    const message = phrase("{source} is read twice, so it must be a file or a folder.", { source });
    throw new GatewayError("bad_request", message);
  }
  if (stat.isFile() && path.basename(source) !== INDEX_FILE) {
    const owner = await ownerOf(job, ownerId);
    const handle = await fs.open(source).catch((cause: unknown) => refuseFile(source, cause));
    try {
      return yield* importFile(job, { name: source, handle, owner });
    } finally {
      await handle.close();
    }
  }
  // Some browsers unpack a zip as they download it.
  const names = stat.isDirectory() ? await fs.readdir(source).catch(() => []) : [];
  const isUnpacked = names.some((name) => isConversations(name) || name === "elsewhere.jsonl");
  if (isUnpacked)
    return yield* importMembers(job, await ownerOf(job, ownerId), await folderMembers(source));
  return yield* importDirectory(job, source, ownerId, configFile);
}

async function* reporting(job: Job, work: Work): AsyncGenerator<Progress, ImportReport> {
  const { deps, dryRun, problems } = job;
  const { sessions = [], ...found } = yield* work;
  // Threads count towards the cap under this setting, and so many new ones would push out others.
  const isCapped = deps.config().session.maintenance.conversations === "prune";
  const isChanged = !dryRun && sessions.some(({ created, added }) => created || added > 0);
  if (isChanged && isCapped) hold(deps.state);
  return {
    dryRun,
    sessions,
    files: [],
    config: null,
    cronJobs: [],
    agents: [],
    emptyConversations: 0,
    missingFiles: 0,
    foundNothing: sessions.length === 0,
    ...found,
    problems,
    holdsCleanup: isChanged && isHeld(deps.state),
  };
}

/** Imports a file or a folder of this machine, and never changes it. */
export function runImport(
  deps: ImportDependencies,
  request: ImportRequest,
  configFile: ConfigFile,
): AsyncGenerator<Progress, ImportReport> {
  const job: Job = { deps, dryRun: request.dryRun, problems: [], bytes: 0 };
  return reporting(job, importPath(job, request, configFile));
}

export async function* importUpload(
  deps: ImportDependencies,
  upload: Upload,
): AsyncGenerator<Progress, ImportReport> {
  const job: Job = { deps, dryRun: false, isUpload: true, problems: [], bytes: 0 };
  // Until this is heard, the upload counts as waiting, and can be closed at any moment.
  yield { done: 0, total: 1 };
  return yield* reporting(job, importFile(job, upload));
}
