import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { testGateway, testThread } from "../support/gateway";
import { noticesOf } from "../support/long-chat";
import { MCP_ARGS, startMcpServer } from "../support/mcp";
import { freePort } from "../support/programs";
import { callTool, callTools, seedSession, toolsOf } from "../support/tool-calls";
import { takeTurn } from "../support/runs";

const stdio = { command: process.execPath, args: MCP_ARGS, env: { GIVEN: "yes" } };

async function startHttp(port?: string) {
  const { server, stop } = await startMcpServer(port);
  onTestFinished(stop);
  return server;
}

const serving = (server: object) => ({
  mcp: { servers: { box: { roles: ["member"], ...server } } },
});

/** On a slow machine a server may take longer to start than it is waited for, and is tried again later. */
const ready = (t, key, tool = "box__echo") =>
  expect
    .poll(
      async () => {
        t.clock.advance(30_000);
        return (await toolsOf(t, key)).map(({ name }) => name);
      },
      { timeout: 30_000 },
    )
    .toContain(tool);

describe.each([
  ["stdio", async () => stdio],
  ["streamable HTTP", startHttp],
])("over %s", (transport, start) => {
  test("calls are answered, bounded, marked and never logged", async () => {
    const { t, ana, key } = await testThread({ config: serving(await start()), incognito: true });
    await ready(t, key);
    const [echo, bad, failed, flood] = await callTools(
      t,
      key,
      ["box__echo", { text: "walrus" }],
      ["box__echo", { text: 7 }],
      ["box__fail"],
      ["box__flood"],
    );
    expect(echo).toBe("echo: walrus");
    expect(bad).toMatch(/invalid/i);
    expect(failed.length).toBeLessThan(2100);
    expect(flood.length).toBeLessThan(201_000);
    const results = (await ana.entries(key)).filter((entry) => entry.message.role === "toolResult");
    expect(results.map(({ message }) => [message.isError, message.outside])).toEqual(
      [false, true, true, false].map((isError) => [isError, true]),
    );
    expect(t.logs.join()).not.toContain("walrus");
  });

  test("a server that dies is an error, and is used again once it is back", async () => {
    const server = await start();
    const { t, key } = await testThread({ config: serving(server) });
    await ready(t, key);
    expect(await callTool(t, key, "box__die")).toMatch(/^The MCP server (closed|could not)/);
    if (transport !== "stdio") await startHttp(new URL(server.url).port);
    expect(await callTool(t, key, "box__echo", { text: "back" })).toBe("echo: back");
  });

  test("a call that hangs times out", async () => {
    const { t, key } = await testThread({
      config: serving({ ...(await start()), timeoutSeconds: 2 }),
    });
    await ready(t, key);
    expect(await callTools(t, key, ["box__hang"], ["box__echo", { text: "on" }])).toEqual([
      "The MCP server did not answer within 2 seconds.",
      "echo: on",
    ]);
  });
});

test("a program gets its configured variables, and none of the gateway's secrets", async () => {
  process.env.PROVIDER_KEY = "secret";
  onTestFinished(() => void delete process.env.PROVIDER_KEY);
  const { t, key } = await testThread({ config: serving(stdio) });
  await ready(t, key);
  const { name } = (await toolsOf(t, key)).find((tool) => tool.name.startsWith("box__process_env"));
  const env = JSON.parse(await callTool(t, key, name));
  expect([env.GIVEN, env.PROVIDER_KEY]).toEqual(["yes", undefined]);
});

test("servers that never come up are logged, and the turn goes on without them", async () => {
  const servers = {
    missing: { command: path.join(import.meta.dirname, "no-such-program") },
    mute: {
      command: process.execPath,
      args: ["-e", "process.stdin.resume()"],
      timeoutSeconds: 0.2,
    },
    closed: { url: `http://127.0.0.1:${await freePort()}/?token=hush` },
  };
  const t = await testGateway({ config: { mcp: { servers } } });
  const cem = await t.person("cem", "admin");
  expect(await cem.say(await cem.thread(), "Hi")).toMatchObject({ status: "ok" });
  const logged = t.logs.filter((line) => line.includes("MCP server is unavailable")).join();
  for (const cause of ["ENOENT", "did not answer", "ECONNREFUSED"]) expect(logged).toContain(cause);
  expect(logged).not.toContain("hush");
});

test("only admins get a server's tools, until the configuration opens it", async () => {
  const t = await testGateway({ config: { mcp: { servers: { box: await startHttp() } } } });
  const [ana, cem] = [await t.person("ana"), await t.person("cem", "admin")];
  const shared = await cem.thread();
  await cem.api.sessions.patch.mutate({ key: shared, visibility: "team" });
  const main = await seedSession(t, "main", { kind: "main" });
  const turns = {
    admin: [await cem.thread()],
    home: [main, { kind: "person", personId: cem.actor.personId }],
    cron: [await seedSession(t, "cron:1:run:1", { kind: "cron" }), { kind: "cron" }],
    member: [await ana.thread()],
    team: [shared],
    sender: [main, { kind: "sender", identity: "bridge:7", personId: null }],
    group: [await seedSession(t, "bridge:group:1", { kind: "group" })],
    hook: [await seedSession(t, "hook:1", { kind: "hook" })],
    wake: [main, { kind: "heartbeat" }],
  };
  async function equipped(change: object) {
    t.configure({ mcp: { servers: { box: change } } });
    const names = [];
    for (const [name, [key, principal]] of Object.entries(turns)) {
      await takeTurn(t, key, "Hi", principal && { principals: [principal] });
      if (t.model.requests.at(-1).tools.includes("box__echo")) names.push(name);
    }
    return names.join(" ");
  }

  expect(await equipped({})).toBe("admin home cron");
  expect(await callTool(t, turns.member[0], "box__echo", { text: "x" })).toContain("no tool named");
  expect(await equipped({ roles: ["member"] })).toBe("admin home cron member team");
  expect(await equipped({ roles: [], allowChannels: true })).toBe("admin home cron sender group");
  expect(await equipped({ allowChannels: false, allowHooks: true })).toBe(
    "admin home cron hook wake",
  );
});

test("odd schemas lose no tool, and those past a model's limit are left out with a word", async () => {
  const { t, ana, key } = await testThread({
    config: serving({ ...stdio, args: [...MCP_ARGS, "odd"] }),
  });
  await ready(t, key, "box__either");

  expect(await callTools(t, key, ["box__either", { id: 1 }], ["box__list"])).toEqual([
    expect.stringContaining("called either"),
    expect.stringContaining("called list"),
  ]);
  expect(t.model.rejected).toEqual([]);
  expect(t.model.requests[0].tools).toHaveLength(128);
  expect(await noticesOf(ana, key)).toEqual([expect.stringContaining("128 tools at most")]);
});
