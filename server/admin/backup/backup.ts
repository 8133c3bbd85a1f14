import fs from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import formatBytes from "bytes";
import { create } from "tar";
import { type State, writePrivateJson } from "../../config/state";
import { GatewayError, codeOf } from "../../core/errors";
import { VERSION } from "../../core/package";
import { verbatim } from "../../core/phrase";
import { refuseLostStore } from "../../store/presence";
import { copyStore } from "../../store/snapshot";
import { CONFIG, FILES, MANIFEST, type Manifest, STORE, partialPrefix } from "./contents";
import { encrypt } from "./encryption";
import { unpack } from "./unpack";

export interface BackupReport {
  path: string;
  bytes: number;
  sessions: number;
  /** Symbolic links and the like, which a restore could not put back safely. */
  skipped: string[];
}

const LONGEST_PATH = 1000;

/** Tar would refuse to unpack a path that climbs, also in Windows's spelling, or is very deep. */
const canRestore = (entry: fs.Dirent, file: string): boolean =>
  (entry.isFile() || entry.isDirectory()) &&
  !entry.name.split("\\").includes("..") &&
  Buffer.byteLength(file) <= LONGEST_PATH;

/** Visits a file, or a folder and then all below it. A running gateway may remove any meanwhile. */
function walk(
  file: string,
  skipped: string[],
  visit: (file: string, stat: fs.Stats) => void,
): void {
  try {
    const stat = fs.statSync(file);
    visit(file, stat);
    for (const entry of stat.isFile() ? [] : fs.readdirSync(file, { withFileTypes: true })) {
      const child = path.join(file, entry.name);
      if (canRestore(entry, child)) walk(child, skipped, visit);
      else skipped.push(child);
    }
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
  }
}

/** Tar needs a file to keep its size while it is read, and a running gateway edits and prunes. */
function copyTree(from: string, to: string, skipped: string[]): void {
  walk(from, skipped, (file, stat) => {
    const copy = path.join(to, path.relative(from, file));
    if (stat.isFile()) fs.copyFileSync(file, copy, fs.constants.COPYFILE_FICLONE);
    else fs.mkdirSync(copy);
  });
}

function bytesToCopy({ database, dir }: State): number {
  let bytes = 0;
  for (const root of [database, ...FILES.map((name) => path.join(dir, name))]) {
    walk(root, [], (_, { size }) => (bytes += size));
  }
  return bytes;
}

function checkTarget(state: State, file: string): void {
  const refuse = (message: string): never => {
    throw new GatewayError("bad_request", verbatim(message));
  };
  refuseLostStore(state);
  if (!fs.existsSync(state.database)) refuse(`${state.dir} has no store. Check TACET_STATE_DIR.`);
  if (fs.existsSync(file)) refuse(`${file} exists already. Choose another name.`);
  if (!fs.existsSync(path.dirname(file))) refuse(`There is no folder ${path.dirname(file)}.`);
  if (file.startsWith(state.agents + path.sep)) {
    refuse(`${file} is among the files to back up. Choose another folder.`);
  }
}

/** A backup that filled the gateway's disk would stop every turn. */
function requireRoom(folder: string, needed: number): void {
  const { bavail, bsize } = fs.statfsSync(folder);
  const free = bavail * bsize;
  if (free >= needed) return;
  const message = `${folder} has ${formatBytes(free)} free, and a backup needs about ${formatBytes(needed)} there.`;
  throw new GatewayError("conflict", verbatim(message));
}

/** Copies what a backup holds into a folder, and returns the names in the order to pack them in. */
async function stage(
  state: State,
  folder: string,
  now: number,
  skipped: string[],
): Promise<string[]> {
  const staged = (name: string): string => path.join(folder, name);
  // The store goes first: a session that is deleted meanwhile is then in it, or in an archive.
  await copyStore(state.database, staged(STORE));
  copyTree(state.config, staged(CONFIG), skipped);
  for (const name of FILES) copyTree(path.join(state.dir, name), staged(name), skipped);
  const names = [...fs.readdirSync(folder), MANIFEST];
  writePrivateJson(staged(MANIFEST), { version: VERSION, createdAt: now } satisfies Manifest);
  return names;
}

/**
 * Reads the files directly, so a running gateway is not slowed and incognito cannot be seen. The
 * file gets its name only once it has been opened as a restore would open it.
 */
export async function backUp(
  state: State,
  file: string,
  now: number,
  passphrase?: string,
): Promise<BackupReport> {
  checkTarget(state, file);
  const beside = fs.mkdtempSync(path.join(path.dirname(file), partialPrefix(file)));
  const packed = path.join(beside, "packed");
  // The disk that is given an encrypted backup must never hold it in the clear.
  const cwd = path.join(passphrase ? state.dir : beside, `${path.basename(beside)}-clear`);
  const cleanUp = (): void => {
    for (const folder of [cwd, beside]) fs.rmSync(folder, { recursive: true, force: true });
  };
  process.once("exit", cleanUp);
  try {
    fs.mkdirSync(cwd, { mode: 0o700 });
    const bytes = bytesToCopy(state);
    // For the copy and its archive, and to check an encrypted one, for that decrypted too.
    requireRoom(cwd, (passphrase ? 3 : 2) * bytes);
    requireRoom(beside, bytes);
    const skipped: string[] = [];
    const names = await stage(state, cwd, now, skipped);
    const archive = create({ cwd, gzip: true, strict: true }, names);
    await pipeline(
      passphrase ? await encrypt(archive, passphrase) : archive,
      fs.createWriteStream(packed, { mode: 0o600, flush: true }),
    );
    for (const name of fs.readdirSync(cwd)) fs.rmSync(path.join(cwd, name), { recursive: true });
    const { sessions } = await unpack(packed, cwd, passphrase);
    fs.renameSync(packed, file);
    return { path: file, bytes: fs.statSync(file).size, sessions, skipped };
  } finally {
    process.off("exit", cleanUp);
    cleanUp();
  }
}
