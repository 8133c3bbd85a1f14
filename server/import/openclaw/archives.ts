import { existsSync } from "node:fs";
import fs from "node:fs/promises";
import path from "node:path";
import { type Job, attempt } from "../report";
import type { ListedArchive } from "./listing";

/** Copies archives in among Tacet's own, uncompressed, and returns the names that are new. */
export async function copyArchives(
  { deps, dryRun, problems }: Job,
  agentId: string,
  archives: ListedArchive[],
): Promise<string[]> {
  const dir = deps.state.archives(agentId);
  const copied = new Set<string>();
  for (const archive of archives) {
    // A row and a file can be the same archive, under the same name.
    const name = path.win32.basename(archive.name).replace(/\.zst$/, "");
    const file = path.join(dir, name);
    if (copied.has(name) || existsSync(file) || path.dirname(archive.file) === dir) continue;
    const partial = `${file}.tmp`;
    await attempt(archive.file, problems, async () => {
      if (!dryRun) {
        await fs.mkdir(dir, { recursive: true, mode: 0o700 });
        await fs.writeFile(partial, archive.read(), { mode: 0o600, flush: true });
        await fs.rename(partial, file);
      }
      copied.add(name);
    }).finally(() => fs.rm(partial, { force: true }));
  }
  return [...copied].map((name) => path.relative(deps.state.dir, path.join(dir, name)));
}
