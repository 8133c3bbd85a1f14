// Shows, with strace, that nothing of an incognito conversation is written to a file or the log.
// It starts a gateway of its own on a temporary state directory, and touches no other.
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { install } from "../tests/support/installation";
import { TOUR_CONFIG, compute, converse } from "../tests/support/tour";

const CALLS = "write,writev,pwrite64,pwritev,pwritev2,%file";

const NETWORK = "the network";
const CHILDREN = "the sockets to its own parser and sandbox";
/** Seeing this shows that the trace follows a command into the sandbox. */
const ANSWER = "the sandbox's socket back";

/** The text, and the part of its Base64 that stays the same at each of the three offsets. */
const spellings = (text: string): string[] => [
  text,
  ...[0, 1, 2].map((skip) => Buffer.from(text.slice(skip)).toString("base64").slice(0, -4)),
];

/** Where the gateway and its children sent any of these texts. The network is its clients and its model. */
async function destinations(trace: string, texts: string[]): Promise<Set<string>> {
  const found = new Set<string>();
  const sandboxes = new Set<number>();
  for await (const line of readline.createInterface({ input: fs.createReadStream(trace) })) {
    const pid = parseInt(line);
    if (/^\d+ +execve\(.*dist\/sandbox\.js/.test(line)) sandboxes.add(pid);
    if (!texts.some((text) => line.includes(text))) continue;
    const [, descriptor, target = "a file's name"] = /write\w*\((\d+)<([^>]*)/.exec(line) ?? [];
    if (sandboxes.has(pid) && target.startsWith("UNIX")) found.add(ANSWER);
    else if (descriptor === "1" || descriptor === "2") found.add("the log");
    else if (target.startsWith("UNIX")) found.add(CHILDREN);
    else found.add(target.startsWith("TCP") ? NETWORK : path.basename(target));
  }
  return found;
}

async function trace(incognito: boolean): Promise<Set<string>> {
  const canary = `canary${randomBytes(8).toString("hex")}`;
  const site = await install({
    window: 16_000,
    config: { ...TOUR_CONFIG, logging: { level: "trace" }, tools: { shell: { enabled: true } } },
  });
  const file = path.join(fs.mkdtempSync(path.join(os.tmpdir(), "tacet-trace-")), "trace");
  try {
    const gateway = await site.start({
      under: ["strace", "-Dfyy", "--seccomp-bpf", "-s100000000", `-etrace=${CALLS}`, `-o${file}`],
      // Writes through io_uring would pass strace by.
      env: { UV_USE_IO_URING: "0" },
    });
    const sum = await compute(site, canary, incognito);
    const key = await converse(site, canary, incognito);
    await gateway.stop();
    return await destinations(file, [...spellings(canary), sum, key]);
  } finally {
    await site.remove();
    fs.rmSync(path.dirname(file), { recursive: true });
  }
}

if (spawnSync("strace", ["-V"]).error) {
  console.error("This needs strace, which runs on Linux. Install it and try again.");
  process.exit(2);
}

const [hidden, control] = [await trace(true), await trace(false)];
console.log(`An incognito thread's words and key went to: ${[...hidden].join(", ")}.`);
console.log(`An ordinary thread's, as a control, went to: ${[...control].join(", ")}.`);

const isClean = hidden.size === 3 && [NETWORK, CHILDREN, ANSWER].every((each) => hidden.has(each));
const passed = isClean && control.has("tacet.sqlite-wal");
console.log(passed ? "Passed: incognito wrote to no file." : "Failed.");
process.exitCode = passed ? 0 : 1;
