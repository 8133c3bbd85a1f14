import path from "node:path";
import formatBytes from "bytes";
import type { Command } from "commander";
import { openState } from "../config/state";
import { requireState } from "./lock";
import { type JsonOption, counted, localTime, print, reporting } from "./output";

// Neither command builds a gateway, so both work when the configuration is broken.
export function addBackup(program: Command): void {
  reporting(
    program,
    "backup <file>",
    "save the store, workspaces, archives and configuration as one .tar.gz file",
  ).action(async (file: string, options: JsonOption) => {
    const { backUp } = await import("../admin/backup/backup");
    const report = await backUp(openState(process.env), path.resolve(file), Date.now());
    const size = formatBytes(report.bytes, { unitSeparator: " " });
    print(options, report, () => [
      ...report.skipped.map((name) => `Left out, since it is no ordinary file: ${name}`),
      `Saved ${counted(report.sessions, "session")} in ${report.path} (${size}).`,
    ]);
  });

  reporting(
    program,
    "restore <file>",
    "put a backup in place of the present state, which is kept beside it",
  ).action(async (file: string, options: JsonOption) => {
    const { restore } = await import("../admin/backup/restore");
    const state = openState(process.env);
    requireState(state);
    const report = restore(state, path.resolve(file), Date.now());
    print(options, report, () => [
      `Restored ${counted(report.sessions, "session")}, as of ${localTime(report.createdAt)}.`,
      report.previous && `What was there is in ${report.previous}. Delete it once all is well.`,
    ]);
  });
}
