import { spawn } from "node:child_process";
import formatBytes from "bytes";
import { attempt } from "es-toolkit";
import pLimit, { type LimitFunction } from "p-limit";
import { z } from "zod";
import type { Environment } from "../config/load";
import type { GetConfig } from "../config/schema";
import { enterPool, withDeadline } from "../core/abort";
import { GatewayError } from "../core/errors";
import { LIMITS } from "../core/limits";
import { type Phrase, phrase, verbatim } from "../core/phrase";
import { type Launch, confined, findObstacle, sandboxArgs, unconfined } from "./confine";
import { type SandboxFile, fromFrame, toFrame } from "./frame";

const HEAD_BYTES = 1024 * 1024;
/** How bubblewrap reports that its child got SIGKILL. */
const KILLED = 128 + 9;

const brief = z.string().max(2 * LIMITS.shellErrorLength);
const head = z.object({
  exitCode: z.number(),
  /** The start of the output, which is `stdoutLength` characters in all. */
  stdout: z.string().max(LIMITS.shellOutputLength),
  stdoutLength: z.number(),
  stderr: brief,
  /** The names of changed files that are past the limits, and of files that are gone. */
  tooMuch: brief,
  removed: brief,
  /** Those that are new or changed. */
  files: z
    .array(z.object({ name: z.string().max(LIMITS.shellNameLength), size: z.int().min(0) }))
    .max(LIMITS.shellWrittenFiles),
});

export type Outcome = Omit<z.output<typeof head>, "files"> & { files: SandboxFile[] };

export interface SandboxStatus {
  enabled: boolean;
  confined: boolean;
  /** Both in words, with the reason. */
  summary: Phrase;
}

export interface Job {
  command: string;
  /** Asked for once it is the job's turn, so that one that waits holds no memory. */
  files(): Promise<SandboxFile[]>;
  /** One account runs one command at a time, so that nobody takes every place. */
  account: string | null;
  signal: AbortSignal;
}

const stopped = (reason: string): GatewayError =>
  new GatewayError(
    "too_large",
    verbatim(`The command was stopped ${reason}. No file was changed.`),
  );

/** Settles once the process has gone. Nothing that it sends is taken on trust. */
function exchange(
  { program, args, options }: Launch,
  request: Uint8Array[],
  { signal, maxMemory }: { signal: AbortSignal; maxMemory: number },
): Promise<Outcome> {
  const child = spawn(program, args, {
    ...options,
    // What it prints there could quote a file.
    stdio: ["pipe", "pipe", "ignore"],
    signal,
    killSignal: "SIGKILL",
  });
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let room = HEAD_BYTES + LIMITS.shellWrittenBytes;
    child.on("error", reject).on("close", (code, killer) => {
      const parse = (line: string): z.output<typeof head> =>
        head.parse(JSON.parse(line.slice(0, HEAD_BYTES)));
      const [, outcome] = attempt(() => fromFrame(Buffer.concat(chunks), parse));
      if (outcome) return resolve(outcome);
      const isFull = room >= 0 && (killer === "SIGKILL" || code === KILLED);
      const limit = formatBytes(maxMemory, { unitSeparator: " " });
      reject(stopped(isFull ? `at the limit of ${limit} of memory` : "by a fault in the sandbox"));
    });
    child.stdout.on("data", (chunk: Buffer) => {
      if ((room -= chunk.length) < 0) child.kill("SIGKILL");
      else chunks.push(chunk);
    });
    // A process that ends early breaks the pipe, and how it ended says why.
    child.stdin.on("error", () => {});
    for (const piece of request) child.stdin.write(piece);
    child.stdin.end();
  });
}

/** Runs each command in a new process, under limits on time and memory. It stores nothing. */
export class Sandbox {
  private readonly pool = pLimit(1);
  private readonly queues = new Map<string | null, LimitFunction>();

  constructor(private readonly deps: { config: GetConfig; env: Environment }) {}

  /** Bubblewrap is tried once, when the answer is first needed. */
  private obstacle(): Promise<Phrase | null> {
    return findObstacle(this.deps.env.PATH);
  }

  async isEnabled(): Promise<boolean> {
    return this.deps.config().tools.shell.enabled ?? (await this.obstacle()) === null;
  }

  async status(): Promise<SandboxStatus> {
    const [enabled, obstacle] = [await this.isEnabled(), await this.obstacle()];
    const isSwitchedOff = this.deps.config().tools.shell.enabled === false;
    const on = obstacle
      ? phrase("The sandbox is on and not confined: {obstacle}", { obstacle })
      : phrase("The sandbox is on, and confined by bubblewrap");
    const off = isSwitchedOff
      ? phrase("The sandbox is switched off")
      : phrase("The sandbox is off: {obstacle}", { obstacle });
    return { enabled, confined: !obstacle, summary: enabled ? on : off };
  }

  /** Fails with a `GatewayError` that names the limit at which the command was stopped. */
  async run(job: Job): Promise<Outcome> {
    const queue = this.queues.get(job.account) ?? pLimit(1);
    this.queues.set(job.account, queue);
    this.pool.concurrency = this.deps.config().tools.shell.maxConcurrent;
    const leaveQueue = await enterPool(queue, job.signal);
    try {
      const leavePool = await enterPool(this.pool, job.signal);
      return await this.execute(job).finally(leavePool);
    } finally {
      leaveQueue();
    }
  }

  private async execute(job: Job): Promise<Outcome> {
    const { enabled, confined: isConfined } = await this.status();
    if (!enabled)
      throw new GatewayError("forbidden", verbatim("The sandbox has been switched off."));
    const { timeoutSeconds, maxMemory } = this.deps.config().tools.shell;
    const args = sandboxArgs(maxMemory, timeoutSeconds);
    const launch = isConfined ? confined(args, this.deps.env) : unconfined(args);
    const request = toFrame({ command: job.command }, await job.files());
    return withDeadline(
      job.signal,
      timeoutSeconds * 1000,
      () => stopped(`at the limit of ${timeoutSeconds} seconds`),
      (signal) => exchange(launch, request, { signal, maxMemory }),
    );
  }
}
