import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";
import { attempt } from "es-toolkit";
import type { State } from "../config/state";
import { codeOf } from "../core/errors";
import { listFiles } from "../maintenance/files";
import { writeVerified } from "../sessions/archive";
import { type Header, fromLine, toLine } from "../sessions/jsonl";
import { Scrubber } from "./scrubber";
import type { Trace } from "./trace";

type Reaches = (header: Header) => Promise<boolean>;

async function* linesOf(file: string): AsyncGenerator<string> {
  const input = fs.createReadStream(file);
  try {
    yield* readline.createInterface({ input, crlfDelay: Infinity });
  } finally {
    input.destroy();
  }
}

/** The file's lines without the trace. A file that is out of reach gives none. */
async function* scrubbed(
  file: string,
  trace: Trace,
  reaches: Reaches,
): AsyncGenerator<{ line: string; isChanged: boolean }> {
  let scrubber: Scrubber | undefined;
  for await (const line of linesOf(file)) {
    if (!scrubber) {
      const [, header] = attempt(() => JSON.parse(line) as Header);
      if (!header || !(await reaches(header))) return;
      scrubber = new Scrubber(trace, header.parentSession !== undefined);
    }
    const entry = fromLine(line);
    const clean = entry && scrubber.clean(entry);
    yield clean && clean !== entry
      ? { line: toLine(clean, null), isChanged: true }
      : { line: `${line}\n`, isChanged: false };
  }
}

async function rewrite(...[file, ...rest]: Parameters<typeof scrubbed>): Promise<boolean> {
  let needsChange = false;
  for await (const { isChanged } of scrubbed(file, ...rest)) if ((needsChange = isChanged)) break;
  if (!needsChange) return false;

  async function* lines(): AsyncGenerator<string> {
    for await (const { line } of scrubbed(file, ...rest)) yield line;
  }
  const partial = `${file}.tmp`;
  try {
    await writeVerified(partial, lines());
    // An erasure or a cleanup may have removed it meanwhile.
    if (fs.existsSync(file)) fs.renameSync(partial, file);
  } finally {
    fs.rmSync(partial, { force: true });
  }
  return true;
}

/** Takes the trace out of the archives of resets and deletions. True if any held it. */
export async function scrubArchives(
  state: State,
  trace: Trace,
  reaches: Reaches,
): Promise<boolean> {
  let isChanged = false;
  for (const archive of (await listFiles(state)).archives) {
    if (archive.archivedAt < trace.since || archive.path.endsWith(".zst")) continue;
    const file = path.join(state.dir, archive.path);
    const changed = await rewrite(file, trace, reaches).catch((error: unknown) => {
      if (codeOf(error) !== "ENOENT") throw error;
    });
    if (changed) isChanged = true;
  }
  return isChanged;
}
