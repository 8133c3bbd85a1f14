import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { connect } from "./client";

export const PROGRAM = path.join(import.meta.dirname, "../../dist/main.js");

const GUARD = new URL("loopback-only.mjs", import.meta.url).href;

export interface GatewayProcess {
  url: string;
  /** Printed while there is no admin. */
  setupLink?: string;
  child: ChildProcess;
  /** All that it has written to stdout and stderr. */
  output(): string;
  /** A client with the command line's credential. */
  operator: ReturnType<typeof connect>;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

export interface ProcessOptions {
  port?: number;
  env?: Record<string, string>;
  /** A command that runs the gateway's, such as a tracer. */
  under?: string[];
}

/** Runs the built gateway on a state directory, with nothing of this process's environment. */
export async function startGatewayProcess(
  dir: string,
  { port = 0, env = {}, under = [] }: ProcessOptions = {},
): Promise<GatewayProcess> {
  const [command, ...args] = [...under, process.execPath, "--import", GUARD, PROGRAM, "start"];
  const child = spawn(command, [...args, "--port", String(port)], {
    env: { PATH: process.env.PATH, TACET_STATE_DIR: dir, ...env },
  });
  const exited = once(child, "close");
  let output = "";
  const url = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        output += text;
        const [, url] = /Tacet is running at (\S+)\n/.exec(text) ?? [];
        if (url) resolve(url);
      });
    }
    exited.then(() => reject(new Error(output)), reject);
  });
  const connection = JSON.parse(fs.readFileSync(path.join(dir, "gateway.json"), "utf8"));
  return {
    url,
    setupLink: /\S+\/setup\?token=\S+/.exec(output)?.[0],
    child,
    output: () => output,
    operator: connect(() => connection.url, { authorization: `Bearer ${connection.token}` }),
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      await exited;
    },
  };
}
