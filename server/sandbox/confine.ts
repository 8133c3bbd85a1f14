// How the sandbox's process is started. Node's permission flags keep a mistake from doing harm.
// Against hostile code only bubblewrap holds.
import { type ExecFileException, execFile } from "node:child_process";
import { createRequire } from "node:module";
import path from "node:path";
import { promisify } from "node:util";
import { memoize } from "es-toolkit";
import type { Environment } from "../config/load";
import { PACKAGE_ROOT } from "../core/package";
import { type Phrase, phrase } from "../core/phrase";

const PROBE_MS = 30_000;

/** What Node itself is linked with. Debian's keeps a part of its JavaScript in the last. */
const LIBRARIES = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/share/nodejs"];

export interface Launch {
  program: string;
  args: string[];
  options: { cwd: string; env: NodeJS.ProcessEnv };
}

/** Tacet's bundle and the installed packages. The folder around them may hold anything. */
function codePaths(): string[] {
  const shell = createRequire(import.meta.url).resolve("just-bash");
  const packages = shell.slice(0, shell.indexOf("node_modules") + "node_modules".length);
  return [path.join(PACKAGE_ROOT, "dist"), path.join(PACKAGE_ROOT, "package.json"), packages];
}

const launch = (program: string, args: string[], env: Environment): Launch => ({
  program,
  args,
  options: { cwd: "/", env: env as NodeJS.ProcessEnv },
});

export const unconfined = (nodeArgs: string[]): Launch => launch(process.execPath, nodeArgs, {});

/** With no network, no variables and no other process in sight, and nowhere to write. */
export function confined(nodeArgs: string[], { PATH = "" }: Environment): Launch {
  const readable = [...LIBRARIES, process.execPath, ...codePaths()];
  const args = [
    ...["--unshare-all", "--cap-drop", "ALL", "--clearenv", "--new-session", "--die-with-parent"],
    ...readable.flatMap((each) => ["--ro-bind-try", each, each]),
    ...["--remount-ro", "/", "--", process.execPath, ...nodeArgs],
  ];
  return launch("bwrap", args, { PATH });
}

export const sandboxArgs = (mostBytes: number, mostSeconds: number): string[] => [
  process.allowedNodeEnvironmentFlags.has("--permission")
    ? "--permission"
    : "--experimental-permission",
  "--allow-worker",
  ...codePaths().map((each) => `--allow-fs-read=${each}`),
  // The limit on memory is to be reached first: a full heap would dump the files in a core.
  `--max-old-space-size=${Math.ceil((2 * mostBytes) / 2 ** 20)}`,
  path.join(PACKAGE_ROOT, "dist", "sandbox.js"),
  ...[mostBytes, mostSeconds].map(String),
];

/** Why bubblewrap cannot confine Node here, or null if it can. Containers often forbid it. */
export const findObstacle = memoize(async (PATH: string | undefined): Promise<Phrase | null> => {
  const { program, args, options } = confined(["--version"], { PATH });
  try {
    await promisify(execFile)(program, args, { ...options, timeout: PROBE_MS });
    return null;
  } catch (error) {
    const { code, signal, stderr = "" } = error as ExecFileException;
    if (code === "ENOENT") return phrase("bubblewrap is not installed");
    const cause = stderr.trim().split("\n")[0] || String(code ?? signal);
    return phrase("bubblewrap cannot run here ({cause})", { cause });
  }
});
