import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { toOutput } from "../../server/tools/mcp/output";
import { calling, nextApproval, obey, referenceServer } from "../support/approvals";
import { temporaryFolder } from "../support/folders";
import { testGateway, testThread } from "../support/gateway";
import { startRemoteMcp } from "../support/remote-mcp";
import { callTool, toolsOf } from "../support/tool-calls";

async function remoteThread() {
  const remote = await startRemoteMcp();
  onTestFinished(remote.stop);
  const servers = { all: { url: remote.url, roles: ["member"] } };
  return { remote, ...(await testThread({ config: { mcp: { servers } } })) };
}

test("server-filesystem, added in the browser, asks before it writes and not before it reads", async () => {
  const t = await testGateway();
  const cem = await t.person("cem", "admin");
  const dir = temporaryFolder({ "plan.md": "Old" });
  const file = path.join(dir, "plan.md");
  const { mcp, approvals } = cem.api;
  await mcp.add.mutate({ name: "files", ...referenceServer("filesystem", dir) });
  expect((await mcp.test.mutate({ id: "files" })).status).toEqual({ state: "connected" });
  const key = await cem.thread();
  t.model.script(obey);

  const read = calling(["files__read_text_file", { path: file }]);
  expect((await cem.say(key, read)).reply).toBe("Result: Old");
  const reply = cem.say(key, calling(["files__write_file", { path: file, content: "New" }]));
  const { id } = await nextApproval(cem);
  await t.restart();
  await reply.catch(() => {});
  expect(fs.readFileSync(file, "utf8")).toBe("Old");
  await approvals.decide.mutate({ id, allow: true });
  await expect.poll(() => fs.readFileSync(file, "utf8"), { timeout: 20_000 }).toBe("New");

  await mcp.setTool.mutate({ id: "files", tool: "write_file", enabled: false });
  await mcp.setTool.mutate({ id: "files", tool: "read_text_file", approval: "always" });
  expect((await toolsOf(t, key)).map(({ name }) => name)).not.toContain("files__write_file");
  await cem.api.chat.send.mutate({ key, message: read });
  expect((await nextApproval(cem)).tool).toBe("files__read_text_file");
});

test("a tool that must run as a task is run as one", async () => {
  const { t, ana, key } = await remoteThread();
  const name = "all__simulate-research-query";
  await ana.api.mcp.test.mutate({ id: "all" });
  await expect.poll(async () => (await toolsOf(t, key)).map((tool) => tool.name)).toContain(name);
  expect(await callTool(t, key, name, { topic: "walruses" })).toContain(
    "Research Report: walruses",
  );
});

test("when the server has ended the session, each call is made once in a new one", async () => {
  const { t, ana, key, remote } = await remoteThread();
  t.model.script(obey);
  const echo = async (thread: string) =>
    (await ana.say(thread, calling(["all__echo", { message: "hi" }]))).reply;
  await echo(key);
  remote.expireSessions();
  expect(await Promise.all([key, await ana.thread()].map(echo))).toEqual(
    Array(2).fill("Result: Echo: hi"),
  );
  const [first, ...later] = remote.calls.map(({ session }) => session);
  expect([later.length, later.includes(first)]).toEqual([2, false]);
  expect((await ana.api.mcp.list.query())[0].status.state).toBe("connected");
});

test("structured content reaches the model, once", async () => {
  const { t, key } = await remoteThread();
  const weather = await callTool(t, key, "all__get-structured-content", { location: "Chicago" });
  expect(JSON.parse(weather)).toMatchObject({ humidity: 82 });
  const content = [{ type: "text" as const, text: "Found 2." }];
  expect(toOutput({ content, structuredContent: { ids: [7, 9] } }).content).toEqual([
    { type: "text", text: 'Found 2.\n{"ids":[7,9]}' },
  ]);
});

test("a server's status is what was last seen of it", async () => {
  const { t, ana, key, remote } = await remoteThread();
  const status = async () => (await ana.api.mcp.offered.query({ key }))[0].status;
  expect(await status()).toEqual({ state: "unused" });
  await ana.say(key, "Hi");
  expect(await status()).toEqual({ state: "connected" });
  remote.stop();
  await expect.poll(status).toMatchObject({ state: "failed" });

  const { mcp } = t.operator.api;
  await mcp.add.mutate({ name: "quits", command: process.execPath, args: ["-e", ""] });
  expect((await mcp.test.mutate({ id: "quits" })).status.cause).toMatch(/quit before|EPIPE/);
  expect((await mcp.test.mutate({ id: "all" })).status.cause).toContain("ECONNREFUSED");
});

test("a server that is off in a thread is off in its forks and sub-agents, and nowhere else", async () => {
  const { t, ana, key } = await remoteThread();
  const has = async (thread: string) =>
    (await toolsOf(t, thread)).some(({ name }) => name === "all__echo");
  await ana.api.mcp.switch.mutate({ key, name: "all", on: false });
  const [child] = /agent:\S+(?=\.)/.exec(await callTool(t, key, "sessions_spawn", { task: "Go" }));
  const fork = (await ana.api.sessions.fork.mutate({ key })).key;
  const threads = [key, child, fork, await ana.thread({ serversOff: ["all"] }), await ana.thread()];
  expect(await Promise.all(threads.map(has))).toEqual([false, false, false, false, true]);
  await ana.api.mcp.switch.mutate({ key, name: "all", on: true });
  expect(await has(key)).toBe(true);
});
