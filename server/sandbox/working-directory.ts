// How a thread's files are laid out for a command.
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { LIMITS } from "../core/limits";
import { type ThreadFile, readBytes, readPages } from "../files/thread-files";
import type { SandboxFile } from "./frame";

/** Whatever a file is called, this lies inside the working directory. */
const pathOf = (name: string): string =>
  name
    .replaceAll("\0", "")
    .split("/")
    .map((part) => (/^\.{0,2}$/.test(part) ? "_" : part))
    .join("/");

/** The file and, for a document, what was read from it, since the sandbox has no reader of its own. */
async function* formsOf(file: ThreadFile, name: string): AsyncGenerator<SandboxFile> {
  const { kind, sheets } = file.ref;
  // People's text comes as UTF-8 with plain line ends. A tool's comes back as it was written.
  const asText = kind === "text" && file.isAttached;
  if (!asText) yield { name, bytes: await readBytes(file) };
  if (sheets) {
    for (const [i, csv] of (await readPages(file)).entries()) {
      yield { name: pathOf(`${name}.${sheets[i]}.csv`), bytes: Buffer.from(csv) };
      await yieldToOthers();
    }
  } else if (asText || ["pdf", "word", "powerpoint"].includes(kind)) {
    const text = (await readPages(file)).join("\f");
    yield { name: asText ? name : `${name}.txt`, bytes: Buffer.from(text) };
  }
}

/**
 * `newestFirst` are the thread's files. Of those with one name the newest keeps it. An older one
 * that a person attached goes to `older/1/`, `older/2/` and so on.
 */
export async function workingDirectory(
  newestFirst: ThreadFile[],
): Promise<{ files: SandboxFile[]; leftOut: string[] }> {
  const files = new Map<string, SandboxFile>();
  const leftOut: string[] = [];
  const taken = new Set<string>();
  let room = LIMITS.shellDirectoryBytes;
  const fits = (bytes: number): boolean => bytes <= room && files.size < LIMITS.shellDirectoryFiles;

  for (const file of newestFirst) {
    const own = pathOf(file.ref.name);
    if (taken.has(own) && !file.isAttached) continue;
    let name = own;
    for (let age = 1; taken.has(name); age++) name = `older/${age}/${own}`;
    taken.add(name);
    if (!fits(file.ref.bytes)) {
      leftOut.push(name);
      continue;
    }
    for await (const form of formsOf(file, name)) {
      if (form.name !== name && taken.has(form.name)) continue;
      taken.add(form.name);
      if (fits(form.bytes.length)) {
        files.set(form.name, form);
        room -= form.bytes.length;
      } else leftOut.push(form.name);
    }
  }
  return { files: [...files.values()], leftOut };
}
