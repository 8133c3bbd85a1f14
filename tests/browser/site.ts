import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { BrowserContext } from "@playwright/test";
import type { Role } from "../../server/core/actor";
import { connect } from "../support/client";
import { startGatewayProcess } from "../support/gateway-process";
import { type HarnessOptions, PASSWORD, scriptedConfig } from "../support/harness";
import { startScriptedModel } from "../support/scripted-model";

/** The built gateway as a process of its own, with a scripted model and its own temporary folder. */
export async function startSite(options: HarnessOptions = {}) {
  const model = await startScriptedModel({ window: options.window, ...options.model });
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "tacet-site-")));
  const [dir, temporary] = [path.join(root, "state"), path.join(root, "temporary")];
  for (const folder of [dir, temporary]) fs.mkdirSync(folder, { mode: 0o700 });
  const config = JSON.stringify(scriptedConfig(model.url, options));
  fs.writeFileSync(path.join(dir, "tacet.json"), config, { mode: 0o600 });

  const env = { TMPDIR: temporary, HOME: temporary };
  const processes = [await startGatewayProcess(dir, { env })];
  const { url, setupLink } = processes[0];
  const usernames = new Set<string>();

  return {
    url,
    setupLink,
    model,
    root,
    dir,
    log: () => processes.map((each) => each.output()).join(""),
    operator: () => processes.at(-1).operator,
    stop: (signal?: NodeJS.Signals) => processes.at(-1).stop(signal),
    async start() {
      processes.push(await startGatewayProcess(dir, { env, port: Number(new URL(url).port) }));
    },

    /** Signs a browser in, creating the account if need be. Returns a client with the same cookie. */
    async signIn({ request }: BrowserContext, username: string, role: Role = "member") {
      if (!usernames.has(username)) {
        await this.operator().api.users.add.mutate({ username, password: PASSWORD, role });
        usernames.add(username);
      }
      const { csrfToken } = await (await request.get(`${url}/api/auth/csrf`)).json();
      const form = { csrfToken, username, password: PASSWORD, json: "true" };
      await request.post(`${url}/api/auth/callback/credentials`, { form });
      const { cookies } = await request.storageState();
      const cookie = cookies.map(({ name, value }) => `${name}=${value}`).join("; ");
      return connect(() => url, { cookie });
    },

    async close() {
      await processes.at(-1).stop("SIGKILL");
      fs.rmSync(root, { recursive: true, force: true });
      await model.close();
    },
  };
}

export type Site = Awaited<ReturnType<typeof startSite>>;
