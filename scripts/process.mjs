import { spawn } from "node:child_process";
import { once } from "node:events";

const QUIET = { NEXT_TELEMETRY_DISABLED: "1", CHECKPOINT_DISABLE: "1" };

const HARMLESS =
  /^(PATH|HOME|USER|TMPDIR|TE?MP|LANG|LC_\w+|TZ|TERM|CI|(NO|FORCE)_COLOR|SystemRoot|TACET_REQUIRE_PROGRAMS|TACET_BENCH_DATA|TACET_SOAK_(KILLS|MINUTES))$/i;

/** For tests and benchmarks, which must never find a model's key, its address or a proxy. */
export const cleanEnvironment = () =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => HARMLESS.test(name)));

/** A failure that the program has already explained, so that no stack trace is wanted. */
export class Failed extends Error {}

/** Prints all of a stream once `after` has settled, or what there is if this process exits first. */
async function printLater(stream, after) {
  const held = [];
  const print = () => process.stdout.write(Buffer.concat(held.splice(0)));
  stream.on("data", (chunk) => held.push(chunk));
  process.on("exit", print);
  await Promise.allSettled([once(stream, "end"), after]);
  print();
}

/**
 * Runs Node with these arguments, passes signals on to it, and throws unless it succeeds. Its output
 * is held back until the promise `printAfter` has settled.
 */
export async function node(args, { env = process.env, stdio = "inherit", printAfter } = {}) {
  const child = spawn(process.execPath, args, {
    env: { ...env, ...QUIET },
    stdio: printAfter ? ["ignore", "pipe", "inherit"] : stdio,
  });
  const printed = printAfter && printLater(child.stdout, printAfter);
  let interrupted = false;
  const pass = (signal) => {
    interrupted = true;
    child.kill(signal);
  };
  process.on("SIGINT", pass).on("SIGTERM", pass);
  const [code] = await once(child, "exit");
  process.off("SIGINT", pass).off("SIGTERM", pass);
  if (interrupted) process.exit(code || 1);
  await printed;
  if (code !== 0) throw new Failed(`Failed: node ${args.join(" ")}`);
}

/** Waits for them all, and names each that failed. */
export async function allSucceed(runs) {
  const failures = (await Promise.allSettled(runs)).filter(({ status }) => status === "rejected");
  if (failures.length > 0)
    throw new Failed(failures.map(({ reason }) => reason.message).join("\n"));
}
