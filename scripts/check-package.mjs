// Installs Tacet outside the checkout, as its users do, and uses it: from a tarball, or with `git`
// from this repository's last commit. It needs the registry, and may compile SQLite.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const checkout = process.cwd();
const dir = fs.mkdtempSync(path.join(os.tmpdir(), "tacet-package-"));
const program = path.join(dir, "node_modules/.bin/tacet");
const env = { PATH: process.env.PATH, TACET_STATE_DIR: path.join(dir, "state") };

const run = (args, cwd) => execFileSync(process.execPath, args, { cwd, stdio: ["ignore", 2, 2] });
const npm = (cwd, ...args) => run([process.env.npm_execpath, ...args], cwd);
const tacet = (command, input) =>
  execFileSync(program, command.split(" "), { env, input, encoding: "utf8" }).trim();

function install(source) {
  let spec = `git+${pathToFileURL(checkout)}`;
  if (source !== "git") {
    npm(checkout, "pack", "--loglevel=warn", "--pack-destination", dir);
    spec = `./${fs.readdirSync(dir)[0]}`;
  }
  const allowScripts = { "better-sqlite3": true };
  fs.writeFileSync(
    path.join(dir, "package.json"),
    JSON.stringify({ type: "module", allowScripts }),
  );
  npm(dir, "install", "--no-audit", "--no-fund", spec);
}

async function checkGateway() {
  const gateway = spawn(program, ["start", "--port", "0"], { env, stdio: ["ignore", "pipe", 2] });
  const exited = once(gateway, "exit");
  try {
    let url;
    for await (const line of createInterface({ input: gateway.stdout })) {
      if ((url = /running at (\S+)/.exec(line)?.[1])) break;
    }
    assert.ok(url, "The gateway did not start.");
    gateway.stdout.resume();
    const get = async (address, init) => {
      const response = await fetch(url + address, init);
      assert.equal(response.status, 200, address);
      return response.text();
    };

    tacet("users add ana --role admin --password-stdin", "a long password");
    const assets = (await get("/sign-in")).match(/\/_next\/static\/[\w./~-]+\.(js|css)/g);
    for (const address of new Set([...assets, "/", "/icon.svg", "/favicon.ico"]))
      await get(address);
    assert.match(await get("/api/auth/providers"), /credentials/);

    const headers = { authorization: `Bearer ${tacet("tokens create --user ana")}` };
    const body = JSON.stringify({ model: "tacet", messages: [{ role: "user", content: "Hello" }] });
    const answer = await get("/v1/chat/completions", { method: "POST", headers, body });
    assert.ok(JSON.parse(answer).choices[0].message.content);
    assert.match(await get("/metrics", { headers }), /^tacet_turns_total{status="ok"} 1$/m);
    tacet(`backup ${path.join(dir, "backup.tar.gz")}`);
  } finally {
    gateway.kill();
    await exited;
  }
  assert.equal(gateway.exitCode, 0);
}

// Each expected error shows that a type is real, and has not decayed to `any`.
const CONSUMER = `
import { createTRPCClient } from "@trpc/client";
import type { AppRouter } from "tacet/api";
import type { Plugin } from "tacet/plugin";
import schema from "tacet/schema.json" with { type: "json" };

schema.properties.gateway.properties.port;
const row = await createTRPCClient<AppRouter>({ links: [] }).sessions.get.query({ key: "" });
row.totalTokens satisfies number;
// @ts-expect-error
row.totalTokens satisfies string;
// @ts-expect-error
export const plugin: Plugin = (api) => api.on("no_such_hook", () => {});
`;

function checkTypes() {
  fs.writeFileSync(path.join(dir, "consumer.ts"), CONSUMER);
  const tsc = path.join(checkout, "node_modules/typescript/bin/tsc");
  for (const module of ["nodenext", "preserve"]) {
    run([tsc, "--noEmit", "--strict", "--skipLibCheck", "--module", module, "consumer.ts"], dir);
  }
}

try {
  install(process.argv[2]);
  await checkGateway();
  checkTypes();
  console.log("The installed package serves its pages and a chat, and its types resolve.");
} finally {
  fs.rmSync(dir, { recursive: true, force: true });
}
