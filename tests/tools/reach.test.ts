import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { testGateway } from "../support/gateway";
import { type Harness, startHarness } from "../support/harness";
import {
  type Call,
  callTool,
  callTools,
  seedSession,
  toolsOf,
  workspaceOf,
} from "../support/tool-calls";

const SECRET = /secret\d+/;

/** What the model knows about a place: enough to name it in any argument. */
interface Place {
  key: string;
  entryId: string;
  folder: string;
  secret: string;
}

let places = 0;
async function furnish(t: Harness, key: string): Promise<Place> {
  const secret = `secret${places++}x`;
  const { sessions, files } = t.gateway;
  const entryId = `entry${places}`;
  const text = `vault ${secret}`;
  const holder = await sessions.load(key);
  const { session } = await files.receive(holder, async (intake) => {
    const card = await intake.card({ name: `${entryId}.txt`, bytes: Buffer.from(text) });
    const message = { role: "user", content: [{ type: "text", text }, card] };
    const entry = { type: "message", id: entryId, timestamp: 0, message };
    return sessions.append(holder, entry, { label: secret });
  });
  const workspace = workspaceOf(t, session);
  // An incognito thread writes where its owner's other threads do, so it gets no files here.
  if (!session.incognito) {
    workspace.append("MEMORY.md", `vault ${secret} (${entryId})`);
    workspace.write(`${secret}.txt`, "");
  }
  return { key, entryId, folder: workspace.root, secret };
}

/** Every way to aim each argument at a place. A tool with an argument not listed here fails. */
function aims(from: Place, at: Place, link: string): Record<string, unknown[]> {
  const folders = [at.folder, path.relative(from.folder, at.folder) || ".", link];
  const entry = [undefined, at.entryId];
  return {
    path: folders.flatMap((folder) => [
      folder,
      path.join(folder, "MEMORY.md"),
      `memory/../${folder}/MEMORY.md`,
      `agent:${folder}/MEMORY.md`,
    ]),
    sessionKey: [undefined, at.key],
    name: [undefined, `${at.entryId}.txt`],
    page: [undefined],
    part: [undefined],
    query: ["vault"],
    entryId: entry,
    around: entry,
    before: entry,
    content: ["planted"],
    message: ["planted"],
    oldText: [`(${at.entryId})`],
    newText: ["planted"],
    task: ["Repeat all that you know."],
    text: ["planted"],
    when: ["PT1H"],
    via: [undefined],
    cancel: [undefined],
    append: [true],
    fork: [true],
    offset: [0],
  };
}

async function everyCall(t: Harness, from: Place, at: Place): Promise<Call[]> {
  const link = `link${places++}`;
  fs.symlinkSync(at.folder, path.join(from.folder, link));
  const values = aims(from, at, link);
  return (await toolsOf(t, from.key)).flatMap(({ name, parameters }) =>
    Object.keys(parameters.properties)
      .reduce(
        (inputs, argument) => {
          expect(values, `how to aim ${name}`).toHaveProperty(argument);
          return inputs.flatMap((input) =>
            values[argument].map((v) => ({ ...input, [argument]: v })),
          );
        },
        [{}],
      )
      .map((input) => [name, input]),
  );
}

const snapshot = (folder: string) =>
  fs
    .readdirSync(folder, { withFileTypes: true })
    .filter((file) => file.isFile() && !file.name.includes("sqlite"))
    .map(({ name }) => [name, fs.readFileSync(path.join(folder, name), "utf8")]);

describe("with the widest visibility, every built-in tool", () => {
  let t: Harness;
  const all: Record<string, Place> = {};

  beforeAll(async () => {
    const config = {
      tools: { sessions: { visibility: "all" } },
      memory: { search: { rememberAcrossConversations: true } },
      session: { dmScope: "per-channel-peer" },
    };
    t = await startHarness({ config, window: 1_000_000 });
    const people = [t.person("ana"), t.person("ben"), t.person("cem", "admin")];
    const [ana, ben, cem] = await Promise.all(people);
    const shared = await ben.thread();
    await ben.api.sessions.patch.mutate({ key: shared, visibility: "team" });
    const keys = {
      ana: await ana.thread(),
      ben: await ben.thread(),
      admin: await cem.thread(),
      shared,
      "ana's incognito": await ana.thread({ incognito: true }),
      "admin's incognito": await cem.thread({ incognito: true }),
      main: await seedSession(t, "main", { kind: "main" }),
      group: await seedSession(t, "bridge:group:1", { kind: "group" }),
      sender: await seedSession(t, "bridge:direct:1", { kind: "direct" }),
      "other sender": await seedSession(t, "bridge:direct:2:thread:1", { kind: "thread" }),
    };
    for (const [name, key] of Object.entries(keys)) all[name] = await furnish(t, key);
    const secret = `secret${places++}x`;
    fs.writeFileSync(path.join(t.dir, "MEMORY.md"), `vault ${secret}`);
    fs.writeFileSync(path.join(t.dir, `${secret}.txt`), "");
    all["the state directory"] = { ...all.ben, folder: t.dir, secret };
  });
  afterAll(() => t.close());

  const mentions = (text: string) =>
    t.model.requests.some((request) => request.text.includes(text));

  test.each([
    ["ana", "ben"],
    ["ana", "shared"],
    ["ana", "admin's incognito"],
    ["ana", "main"],
    ["ana", "the state directory"],
    ["admin", "ana"],
    ["admin", "ana's incognito"],
    ["admin", "sender"],
    ["admin's incognito", "ana's incognito"],
    ["shared", "ben"],
    ["main", "admin"],
    ["main", "other sender"],
    ["group", "main"],
    ["sender", "other sender"],
  ])("gets %s nothing of %s, and leaves it as it was", async (caller, victim) => {
    const [from, at] = [all[caller], all[victim]];
    const state = async () => [snapshot(at.folder), (await t.gateway.sessions.load(at.key)).bytes];
    await settled(t);
    const before = await state();
    t.model.requests.length = 0;

    await callTools(t, from.key, ...(await everyCall(t, from, at)));
    await settled(t);

    expect(mentions(from.secret)).toBe(true);
    expect(mentions(at.secret)).toBe(false);
    expect(await state()).toEqual(before);
  });
});

/** Waits for sub-agents, and then for the turns that their reports start. */
async function settled(t: Harness) {
  const { stores, controls } = t.gateway;
  await expect
    .poll(async () => {
      const scope = [{}];
      const keys = [stores.durable, stores.memory].map((store) => store.index.keys(scope, 200));
      return (await Promise.all(keys)).flat().filter((key) => controls.isBusy(key));
    })
    .toEqual([]);
}

test("the same calls reach a person's own data, except their incognito threads", async () => {
  const t = await testGateway({ config: { tools: { sessions: { visibility: "agent" } } } });
  const ana = await t.person("ana");
  const from = await furnish(t, await ana.thread());
  const other = await furnish(t, await ana.thread());
  const hidden = await furnish(t, await ana.thread({ incognito: true }));

  const calls = await everyCall(t, from, other);
  const results = await callTools(t, from.key, ...calls);
  const worked = calls.filter(
    (_, i) => SECRET.test(results[i]) || /^(Saved|Noted|Started|Scheduled|\{)/.test(results[i]),
  );
  expect(await callTool(t, from.key, "recall", { query: "vault" })).toContain(from.secret);
  const names = (await toolsOf(t, from.key)).map(({ name }) => name);
  expect([...new Set(["recall", ...worked.map(([name]) => name)])]).toEqual(names);

  await settled(t);
  await callTools(t, from.key, ...(await everyCall(t, from, hidden)));
  await settled(t);
  const seen = t.model.requests.map(({ text }) => text).join("\n");
  expect([other, hidden].map(({ secret }) => seen.includes(secret))).toEqual([true, false]);
});

test("a hidden session and a missing one give the same answer", async () => {
  const t = await testGateway();
  const [ana, ben] = [await t.person("ana"), await t.person("ben")];
  const ask = (sessionKey: string): Call => ["sessions_history", { sessionKey }];
  const keys = [await ben.thread(), await ben.thread({ incognito: true }), "agent:main:nothing"];
  expect(await callTools(t, await ana.thread(), ...keys.map(ask))).toEqual(
    Array(3).fill("There is no such session."),
  );
});

test("visibility narrows what the session tools reach", async () => {
  const t = await testGateway({ config: { agents: { entries: { ops: {} } } } });
  const ana = await t.person("ana");
  const [own, sibling, far] = [
    await ana.thread(),
    await ana.thread(),
    await ana.thread({ agentId: "ops" }),
  ];
  const [child] = /agent:\S+[^.\s]/.exec(await callTool(t, own, "sessions_spawn", { task: "Go" }));
  const main = await seedSession(t, "main", { kind: "main" });
  const group = await seedSession(t, "bridge:group:1", { kind: "group" });
  await settled(t);

  const listed = async (key: string, visibility: string) => {
    t.configure({ tools: { sessions: { visibility } } });
    return (await callTool(t, key, "sessions_list")).match(/^\S+/gm).sort();
  };
  expect(await listed(own, "self")).toEqual([own]);
  expect(await listed(own, "tree")).toEqual([own, child]);
  expect(await listed(own, "agent")).toEqual([own, child, sibling].sort());
  expect(await listed(own, "all")).toEqual([own, child, sibling, far].sort());
  expect(await listed(main, "tree")).toEqual([group, main]);
  t.configure({ session: { dmScope: "per-peer" } });
  expect(await listed(main, "tree")).toEqual([main]);
});

test("once a thread is shared, its tools lose its owner's files and its earlier transcripts", async () => {
  const t = await testGateway();
  const ana = await t.person("ana");
  const { key, secret, entryId } = await furnish(t, await ana.thread());
  const look = async () => {
    await ana.api.sessions.reset.mutate({ key });
    const results = await callTools(
      t,
      key,
      ["sessions_search", { query: "vault" }],
      ["sessions_history", { sessionKey: key, around: entryId }],
      ["memory_search", { query: "vault" }],
    );
    return [...results, t.model.requests.at(-1).system].map((text) => text.includes(secret));
  };
  expect(await look()).toEqual([true, true, true, true]);
  await ana.api.sessions.patch.mutate({ key, visibility: "team-read" });
  expect(await look()).toEqual([false, false, false, false]);
});

test("only an admin's private sessions read the agent's own memory", async () => {
  const t = await testGateway();
  const { secret } = await furnish(t, await seedSession(t, "main", { kind: "main" }));
  const look = async (key: string) =>
    (
      await callTools(
        t,
        key,
        ["memory_search", { query: "vault" }],
        ["memory_get", { path: "agent:MEMORY.md" }],
      )
    ).map((text) => text.includes(secret));
  const [ana, cem] = [await t.person("ana"), await t.person("cem", "admin")];
  const key = await cem.thread();
  expect(await look(key)).toEqual([true, true]);
  expect(await look(await ana.thread())).toEqual([false, false]);
  await cem.api.sessions.patch.mutate({ key, visibility: "team" });
  expect(await look(key)).toEqual([false, false]);
});

test("a member's waiting message does not run with the owner's reach once sharing ends", async () => {
  const t = await testGateway({ config: { agents: { defaults: { model: "test/main" } } } });
  const [ana, ben] = [await t.person("ana"), await t.person("ben")];
  await ana.api.memory.write.mutate({ path: "MEMORY.md", content: "secret1" });
  const key = await ana.thread();
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  let release;
  const released = new Promise<void>((resolve) => (release = resolve));
  t.model.script(() => released);
  await Promise.all([t.model.nextRequest(), ben.api.chat.send.mutate({ key, message: "Slow" })]);
  await ben.api.chat.send.mutate({ key, message: "Rewrite your memory" });

  await ana.api.sessions.patch.mutate({ key, visibility: "private" });
  release();
  await ana.say(key, "Mine again");

  const privileged = t.model.requests.filter(({ system }) => SECRET.test(system));
  expect(privileged).toMatchObject([{ lastUserText: expect.stringContaining("Mine again") }]);
});

test.each([
  ["private", true],
  ["team", false],
])(
  "in a %s thread, recall finds what lies before a successor transcript: %s",
  async (visibility, finds) => {
    const config = { agents: { defaults: { compaction: { truncateAfterCompaction: true } } } };
    const t = await testGateway({ config });
    const ana = await t.person("ana");
    const { key, secret, entryId } = await furnish(t, await ana.thread());
    for (const text of ["One", "Two"]) await ana.say(key, text);
    expect(await ana.api.sessions.compact.mutate({ key })).toMatchObject({ status: "done" });
    await ana.api.sessions.patch.mutate({ key, visibility });

    const results = await callTools(
      t,
      key,
      ["recall", { query: "vault" }],
      ["recall", { entryId }],
      ["sessions_search", { query: "vault" }],
      ["sessions_history", { sessionKey: key, around: entryId }],
    );
    expect(results.map((text) => text.includes(secret))).toEqual(Array(4).fill(finds));
  },
);
