import { type ChildProcessByStdio, spawn } from "node:child_process";
import { EventEmitter, on, once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import type { Environment } from "../../config/load";

const EXIT_GRACE_MS = 3000;
const LAST_WORDS = 300;

/** Codex refused a request, or ended. */
export class CodexFault extends Error {}

interface Frame {
  id?: number | string;
  method?: string;
  result?: unknown;
  error?: { message: string };
}

/** One run of `codex app-server`, which speaks JSON-RPC a line at a time. */
export class AppServer<Notification> {
  /** All of them since the start. It throws once the program has ended. */
  readonly notifications: AsyncIterable<[Notification]>;
  private readonly child: ChildProcessByStdio<Writable, Readable, Readable>;
  private readonly frames = new EventEmitter();
  private readonly exited: Promise<Error>;
  private requests = 0;

  constructor(command: string, env: Environment, cwd: string) {
    this.child = spawn(command, ["app-server"], { cwd, env: env as NodeJS.ProcessEnv });
    this.notifications = on(this.frames, "notification") as AsyncIterable<[Notification]>;
    const { stdin, stdout, stderr } = this.child;
    let lastWords = "";
    stderr.setEncoding("utf8").on("data", (text: string) => {
      lastWords = (lastWords + text).slice(-LAST_WORDS);
    });
    // A broken pipe is reported as the program's end.
    stdin.on("error", () => {});
    createInterface({ input: stdout }).on("line", (line) => this.receive(line));
    this.exited = once(this.child, "close").then(
      ([code]) => new CodexFault(`it ended with code ${String(code)}. ${lastWords.trim()}`),
      (error: Error) => error,
    );
    void this.exited.then((error) => this.frames.on("error", () => {}).emit("error", error));
  }

  async request<Result>(method: string, params: object): Promise<Result> {
    const id = ++this.requests;
    this.send({ id, method, params });
    const [{ result, error }] = (await Promise.race([
      once(this.frames, `answer ${id}`),
      this.exited.then((error) => Promise.reject(error)),
    ])) as [Frame];
    if (error) throw new CodexFault(error.message);
    return result as Result;
  }

  send(frame: object): void {
    this.child.stdin.write(`${JSON.stringify(frame)}\n`);
  }

  /** At the end of its input Codex stops any turn, and writes out its threads. */
  async close(): Promise<void> {
    this.child.stdin.end();
    const timer = setTimeout(() => this.child.kill(), EXIT_GRACE_MS);
    await this.exited;
    clearTimeout(timer);
  }

  private receive(line: string): void {
    let frame: Frame;
    try {
      frame = JSON.parse(line) as Frame;
    } catch {
      // A wrapper script may print lines of its own.
      return;
    }
    if (frame.id === undefined) this.frames.emit("notification", frame);
    else if (frame.method === undefined) this.frames.emit(`answer ${frame.id}`, frame);
    else this.send({ id: frame.id, error: { code: -32601, message: "Nobody is there to ask." } });
  }
}
