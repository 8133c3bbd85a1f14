// The parts of a person's archive that hold conversations and files.
import fs from "node:fs";
import path from "node:path";
import { pick } from "es-toolkit";
import type { State } from "../config/state";
import type { Session } from "../core/session";
import { sliceText } from "../core/text";
import { filesIn } from "../files/blocks";
import { withFileData } from "../files/in-jsonl";
import { listFiles } from "../maintenance/files";
import { ifReadable } from "../memory/notes";
import type { Workspace } from "../memory/workspace";
import { headerOf } from "../sessions/archive";
import { toJsonl } from "../sessions/jsonl";
import { toMarkdown } from "../sessions/markdown";
import type { SessionStore } from "../store/stores";

/** A file in the archive. */
export interface Part {
  name: string;
  input: string | AsyncIterable<string | Uint8Array>;
}

const NAME_LENGTH = 60;

/** A title or a file's name, as one part of a path that any system can unpack. */
export function safeName(name: string): string {
  const { ext } = path.parse(name);
  const suffix = /^\.\w{1,10}$/.test(ext) ? ext : "";
  const stem = sliceText(name, 0, Math.min(NAME_LENGTH, name.length - suffix.length));
  const plain = stem.replace(/[^\p{L}\p{M}\p{N} ._()-]/gu, "_").replace(/^[ .]+|[ .]+$/g, "");
  return (plain || "_") + suffix;
}

export const jsonPart = (name: string, value: unknown): Part => ({
  name,
  input: `${JSON.stringify(value, null, 2)}\n`,
});

const SETTINGS = [
  "labelSource",
  "agentId",
  "kind",
  "model",
  "effort",
  "visibility",
  "pinned",
  "archived",
  "pins",
] as const;

/** Each transcript for reading and for importing, and the files as they were attached. */
export async function* sessionParts(
  { transcripts, files, filings }: SessionStore,
  session: Session,
  folder: string,
): AsyncGenerator<Part> {
  const { key, label, binnedFrom, binnedAt, ownerId } = session;
  const all = await transcripts.list(key);
  yield jsonPart(`${folder}/thread.json`, {
    key: binnedFrom ?? key,
    title: label,
    ...pick(session, SETTINGS),
    binnedAt,
    folderId: await filings.folderOf(key, ownerId ?? ""),
    transcripts: all,
  });
  const attached = new Map<string, string>();
  for (const [at, transcript] of all.entries()) {
    const { sessionId } = transcript;
    const name = `${folder}/transcript-${at + 1}`;
    yield { name: `${name}.md`, input: toMarkdown(session, transcripts.read(sessionId)) };
    const lines = toJsonl(session, transcript, transcripts.readTree(sessionId));
    yield { name: `${name}.jsonl`, input: withFileData(files, lines) };
    for await (const batch of transcripts.readTree(sessionId)) {
      for (const file of batch.flatMap(filesIn)) attached.set(file.id, file.name);
    }
  }
  for (const [at, [id, name]] of [...attached].entries()) {
    yield { name: `${folder}/files/${at + 1} ${safeName(name)}`, input: files.chunks(id) };
  }
}

/** The file may be gone by the time that its turn comes, and is then empty. */
async function* contentOf(file: string): AsyncGenerator<Uint8Array> {
  if (fs.existsSync(file)) yield* fs.createReadStream(file) as AsyncIterable<Buffer>;
}

/** A link that leads out of the workspace is left out. */
export function* workspaceParts(
  workspace: Workspace,
  folder: string,
  below = ".",
): Generator<Part> {
  for (const { name, isFolder } of ifReadable(() => workspace.list(below)) ?? []) {
    const relative = path.posix.join(below, name);
    const file = ifReadable(() => workspace.resolve(relative));
    if (isFolder) yield* workspaceParts(workspace, folder, relative);
    else if (file && fs.statSync(file, { throwIfNoEntry: false })?.isFile()) {
      yield { name: `${folder}/${relative.replaceAll("\\", "_")}`, input: contentOf(file) };
    }
  }
}

/** What resets and deletions have left on disk. */
export async function* archiveParts(state: State, personId: string): AsyncGenerator<Part> {
  for (const archive of (await listFiles(state)).archives) {
    const file = path.join(state.dir, archive.path);
    if ((await headerOf(file))?.ownerId !== personId) continue;
    yield { name: `archives/${path.basename(file)}`, input: contentOf(file) };
  }
}
