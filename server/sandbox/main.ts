// The process in which one command runs. Its files are in memory, and come and go as frames.
import { buffer } from "node:stream/consumers";
import { Worker } from "node:worker_threads";
import { Bash } from "just-bash";
import { LIMITS } from "../core/limits";
import { headAndEnd } from "../core/text";
import { type Listed, type SandboxFile, fromFrame, toFrame } from "./frame";

const HOME = "/work";
/** All that fits the buffer between just-bash and its Python, which calls a larger file missing. */
const PYTHON_BYTES = 8 * 2 ** 20;

const [mostBytes, mostSeconds] = process.argv.slice(2).map(Number) as [number, number];

// A thread of its own goes on watching while the command is busy. The gateway keeps the time, and
// this does only in case the gateway has died. The peak is the one figure to be had without /proc,
// and it starts at that of the parent process.
new Worker(
  `const peak = () => process.resourceUsage().maxRSS * 1024;
  const most = Math.max(peak(), ${mostBytes});
  setInterval(() => {
    if (peak() > most || process.uptime() > ${mostSeconds + 5}) process.kill(process.pid, "SIGKILL");
  }, 20);`,
  { eval: true },
).unref();

const { command, files } = fromFrame(
  await buffer(process.stdin),
  (line) => JSON.parse(line) as { command: string; files: Listed[] },
);
const given = new Map(files.map(({ name, bytes }) => [`${HOME}/${name}`, bytes]));

const bash = new Bash({
  cwd: HOME,
  env: { HOME },
  // Copies, since what a command did is told by comparing.
  files: Object.fromEntries([...given].map(([path, bytes]) => [path, new Uint8Array(bytes)])),
  python: true,
  javascript: true,
  // Time and memory are limited from outside. These would stop honest work on a long table.
  executionLimits: {
    maxCommandCount: Infinity,
    maxLoopIterations: Infinity,
    maxAwkIterations: Infinity,
    maxJqIterations: Infinity,
    maxSedIterations: Infinity,
    maxWorkUnits: Infinity,
    maxPythonTimeoutMs: 2000 * mostSeconds,
    maxJsTimeoutMs: 2000 * mostSeconds,
    maxSqliteTimeoutMs: 2000 * mostSeconds,
  },
});
await bash.fs.mkdir("/tmp", { recursive: true });

const { stdout, stderr, exitCode } = await bash
  .exec(command, { rawScript: true })
  // It throws for some failures that a shell prints, such as a redirection to a folder.
  .catch((error: unknown) => ({ stdout: "", stderr: String(error), exitCode: 1 }));

const changed: SandboxFile[] = [];
const tooMuch: string[] = [];
let hint = "";
let room = LIMITS.shellWrittenBytes;
for (const path of bash.fs.getAllPaths().sort()) {
  if (!path.startsWith(`${HOME}/`) || path.includes("/__pycache__/")) continue;
  if (!(await bash.fs.lstat(path)).isFile) continue;
  const [name, before] = [path.slice(HOME.length + 1), given.get(path)];
  const bytes = await bash.fs.readFileBuffer(path);
  given.delete(path);
  if (Math.max(bytes.length, before?.length ?? 0) > PYTHON_BYTES && command.includes("python")) {
    hint = `[python3 cannot open a file over 8 MB, such as ${name}. Cut it up in /tmp with split -l.]`;
  }
  if (before && Buffer.compare(before, bytes) === 0) continue;
  const fits = changed.length < LIMITS.shellWrittenFiles && bytes.length <= room;
  if (fits && name.length <= LIMITS.shellNameLength) {
    changed.push({ name, bytes });
    room -= bytes.length;
  } else tooMuch.push(name);
}

const brief = (text: string): string => headAndEnd(text, LIMITS.shellErrorLength, " […] ");
const head = {
  exitCode,
  stdout: stdout.slice(0, LIMITS.shellOutputLength),
  stdoutLength: stdout.length,
  stderr: brief(stderr + hint),
  tooMuch: brief(tooMuch.join(", ")),
  removed: brief([...given.keys()].map((path) => path.slice(HOME.length + 1)).join(", ")),
};
for (const piece of toFrame(head, changed)) process.stdout.write(piece);
// An interpreter's thread would keep the process alive.
process.stdout.write("", () => process.exit());
