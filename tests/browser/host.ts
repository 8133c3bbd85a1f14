import { fork } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { Mutex } from "async-mutex";
import type { Role } from "../../server/core/actor";
import { connect } from "../support/client";
import type { ProcessOptions } from "../support/gateway-process";

/**
 * A process in which tests start their gateways in turn. Loading the server and Next.js, and
 * hashing a password, cost more than most tests do, and here they are done once.
 */
export async function startHost() {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "tacet-host-"));
  const child = fork(path.join(import.meta.dirname, "host-process.ts"), {
    // As in vitest.config.ts.
    execArgv: ["--wasm-tiering-budget=1000000000", "--interrupt-budget=1000000", "--import", "tsx"],
    env: { PATH: process.env.PATH, NODE_ENV: "production" },
    silent: true,
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => (output += text));
  }
  const exited = once(child, "close");

  async function answer() {
    const ended = exited.then(() => [{ error: `The host has ended:\n${output}` }]);
    const [{ result, error }] = await Promise.race([once(child, "message"), ended]);
    if (error) throw new Error(error);
    return result;
  }
  const turns = new Mutex();
  const call = (...message) => turns.runExclusive(() => (child.send(message), answer()));
  await answer();

  return {
    /** Its sites' folders go only with it, since a request can outlast its gateway. */
    root,

    async startGateway(dir: string, { port = 0, env }: ProcessOptions) {
      output = "";
      const { url, token, setupToken } = await call("start", dir, port, {
        ...env,
        PATH: process.env.PATH,
      });
      return {
        url,
        setupLink: setupToken ? `${url}/setup?token=${setupToken}` : undefined,
        output: () => output,
        operator: connect(() => url, { authorization: `Bearer ${token}` }),
        stop: (): Promise<void> => call("stop"),
      };
    },

    /** Creates the account if need be. Returns the cookie that takes the place of `cookies`. */
    signIn: (username: string, role: Role, cookies: string): Promise<string> =>
      call("signIn", username, role, cookies),

    async close() {
      child.kill("SIGKILL");
      await exited;
      fs.rmSync(root, { recursive: true, force: true });
    },
  };
}

export type Host = Awaited<ReturnType<typeof startHost>>;
