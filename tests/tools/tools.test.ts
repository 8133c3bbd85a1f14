import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { personWorkspace } from "../../server/memory/workspaces";
import { estimateText } from "../../server/models/estimate";
import { testThread } from "../support/gateway";
import { callTool, callTools, seedSession, toolsOf } from "../support/tool-calls";

test("files are written, edited, listed and read, and each write is marked", async () => {
  const { t, ana, key } = await testThread({ incognito: true });
  const file = "notes/a.txt";
  const results = await callTools(
    t,
    key,
    ["write", { path: file, content: "one\r\ntwo\r\ntwo" }],
    ["edit", { path: file, oldText: "two", newText: "2" }],
    ["edit", { path: file, oldText: "one\ntwo", newText: "$&\n2" }],
    ["write", { path: file, content: "four", append: true }],
    ["list"],
    ["read", { path: file }],
  );
  const saved = "Saved.\na.txt is shown in the chat, to view and download.";
  expect(results).toEqual([
    saved,
    expect.stringContaining("occurs 2 times"),
    saved,
    saved,
    "notes/",
    "$&\r\n2\r\ntwo\nfour",
  ]);
  const stored = (await ana.entries(key)).filter((entry) => entry.message.role === "toolResult");
  expect(stored.map(({ message }) => message.outside ?? false)).toEqual([
    true,
    false,
    true,
    true,
    false,
    false,
  ]);
});

test("bad arguments to any tool, and a huge or binary file, are short errors, and the turn goes on", async () => {
  const { t, ana, key } = await testThread();
  const { root } = personWorkspace(t.gateway.state, "main", ana.actor.personId);
  fs.mkdirSync(root, { recursive: true });
  fs.writeFileSync(path.join(root, "huge"), "x".repeat(20_000_000));
  fs.writeFileSync(path.join(root, "MEMORY.md"), Buffer.from([0xff, 0, 0xfe]));
  const wrong = (await toolsOf(t, key)).flatMap(({ name, parameters }) =>
    Object.keys(parameters.properties).map((argument) => [name, { [argument]: { a: [1] } }]),
  );

  const results = await callTools(
    t,
    key,
    ["read", { path: "huge" }],
    ["memory_get", { path: "MEMORY.md" }],
    ["read", { path: "missing" }],
    ["recall", { query: "x".repeat(5000) }],
    ["read", "{broken"],
    ...wrong,
  );

  expect(results.slice(0, 4).join()).toMatch(/2 MB.*binary.*no such file.*too long/s);
  expect(Math.max(...results.map((text) => text.length))).toBeLessThan(400);
  const messages = (await ana.entries(key)).map((entry) => entry.message);
  expect(messages.filter((message) => message.isError)).toHaveLength(results.length);
  expect(t.logs.join()).not.toContain("tool failed");
});

test.each([false, true])(
  "recall finds tool output and returns an entry byte for byte (incognito: %s)",
  async (incognito) => {
    const { t, ana, key } = await testThread({ incognito });
    const text = `  ${"satır 🙂\t压缩\r\n".repeat(4000)}the needle\n`;
    await ana.say(key, text);
    await callTools(t, key, ["write", { path: "a", content: "walrus" }], ["read", { path: "a" }]);
    expect(await callTool(t, key, "recall", { query: "walrus" })).toContain("toolResult");

    const found = await callTool(t, key, "recall", { query: "needle" });
    const [, entryId] = /^\[(\w+) user \S+ offset \d+\].*the needle/.exec(found);
    const pages = [];
    for (let offset = 0; offset !== undefined;) {
      const page = await callTool(t, key, "recall", { entryId, offset });
      const more = /\n\[\d+ more characters: continue with offset (\d+)\]$/.exec(page);
      pages.push(page.slice(0, more?.index));
      offset = more ? Number(more[1]) : undefined;
    }
    expect(pages.length).toBeGreaterThan(2);
    expect(pages.join("")).toBe(text);
  },
);

test("sessions_history pages backwards, and reads around an entry", async () => {
  const { t, ana, key } = await testThread({
    config: { tools: { sessions: { visibility: "agent" } } },
  });
  const sessionKey = await ana.thread();
  for (let i = 0; i < 12; i++) await ana.say(sessionKey, `n${i}`);
  const read = async (input) => [
    ...(await callTool(t, key, "sessions_history", { sessionKey, ...input })).matchAll(
      /^\[(\w+) ana \S+ (.*)/gm,
    ),
  ];
  const texts = (lines) => lines.map((line) => line[2]).join(" ");

  const newest = await read({});
  expect(texts(newest)).toBe("n2 n3 n4 n5 n6 n7 n8 n9 n10 n11");
  expect(texts(await read({ before: newest[0][1] }))).toBe("n0 n1");
  expect(texts(await read({ around: newest[3][1] }))).toBe("n4 n5 n6");
});

test("sessions_send starts a turn that is not the user's, and that cannot send on", async () => {
  const config = { tools: { sessions: { visibility: "agent" } } };
  const { t, ana, key } = await testThread({ config, incognito: true });
  const [second, third] = [await ana.thread(), await ana.thread()];
  const send = (sessionKey) => ({
    toolCalls: [{ name: "sessions_send", arguments: { sessionKey, message: "ping" } }],
  });
  t.model.script(({ messages, lastUserText }) =>
    messages.at(-1).role === "tool"
      ? messages.at(-1).text
      : send(lastUserText === "Go" ? second : third),
  );

  await ana.api.approvals.waive.mutate({ key });
  expect((await ana.say(key, "Go")).reply).toContain("Another session is waiting");

  const received = await ana.entries(second);
  expect(received[0].message).toMatchObject({ role: "user", synthetic: true });
  expect(JSON.stringify(received)).not.toContain("incognito");
  expect(await ana.entries(third)).toEqual([]);
  expect((await ana.entries(key))[2].message.outside).toBe(true);
});

test("the system prompt holds AGENTS.md and one's own MEMORY.md, and changes only with them", async () => {
  const { t, ana, key } = await testThread({ window: 16_000 });
  const admin = await t.person("cem", "admin");
  await admin.api.memory.write.mutate({ owner: "agent", path: "AGENTS.md", content: "Be brief." });
  await ana.api.memory.write.mutate({ path: "MEMORY.md", content: "Likes tea. ".repeat(9000) });
  for (const text of ["one", "two ".repeat(900), "three"]) {
    await ana.say(key, text);
    t.clock.advance(60_000);
  }
  const [system, ...others] = new Set(t.model.requests.map((request) => request.system));
  expect(others).toEqual([]);
  expect(system).toMatch(/Be brief.*Likes tea/s);
  expect(estimateText(system.slice(system.indexOf("# AGENTS.md")))).toBeLessThan(1600);

  await admin.say(await admin.thread(), "Hi");
  expect(t.model.requests.at(-1).system).toMatch(/Be brief\.\s+The user is cem/);
});

test("the agent cannot rewrite AGENTS.md", async () => {
  const { t } = await testThread();
  const main = await seedSession(t, "main", { kind: "main" });
  const paths = ["AGENTS.md", "./agents.md", "a/../AGENTS.md", "AGENTS.md/x", "MEMORY.md"];
  const results = await callTools(
    t,
    main,
    ...paths.map((path) => ["write", { path, content: "x" }]),
  );
  expect(results).toEqual([...Array(4).fill(expect.stringContaining("Only an admin")), "Saved."]);
});

test("the instructions and all tools take under 2,000 tokens", async () => {
  const { t, ana, key } = await testThread({ config: { tools: { shell: { enabled: true } } } });
  await ana.say(key, "Hi");
  const { system, tools } = await ana.api.sessions.context.query({ key });
  expect(t.model.requests[0].tools).toHaveLength(15);
  expect(Math.max(t.model.requests[0].tokens, system + tools)).toBeLessThan(2000);
});

test("a window of 4,096 tokens leaves a working chat, with full memory and a large file", async () => {
  const { t, ana, key } = await testThread({ window: 4096 });
  await ana.api.memory.write.mutate({ path: "MEMORY.md", content: "Likes tea. ".repeat(9000) });
  for (let i = 0; i < 8; i++) {
    expect(await ana.say(key, "word ".repeat(300))).toMatchObject({ status: "ok" });
    expect(await callTool(t, key, "read", { path: "MEMORY.md" })).toContain("Likes tea.");
  }
  expect((await ana.row(key)).compactionCount).toBeGreaterThan(0);
  expect(t.model.rejected).toEqual([]);
});
