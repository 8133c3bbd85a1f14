import { describe, expect, test } from "vitest";
import { dailyFile } from "../../server/memory/notes";
import { refusal, testGateway, testThread } from "../support/gateway";
import { callTool, seedSession, workspaceOf } from "../support/tool-calls";

const isFlush = ({ system }) => system.includes("memory flush");
const failure = { error: { status: 400, body: { error: { message: "no" } } } };

describe("the flush before compaction", () => {
  async function setUp(compaction = {}, incognito = false) {
    const config = { agents: { defaults: { compaction: { threshold: 4000, ...compaction } } } };
    const { t, ana, key } = await testThread({ config, incognito });
    const today = dailyFile(t.clock.now());
    /** Talks until a compaction has been tried. */
    async function fill() {
      const feed = await ana.watch("chat.events", { key });
      for (let i = 0; (await ana.row(key)).totalTokens <= 4000 && i < 20; i++) {
        if (feed.events.some(({ type }) => type === "compaction.started")) break;
        await ana.say(key, `fact${i} ${"word ".repeat(500)}`);
      }
      await feed.until("compaction.ended");
      feed.close();
    }
    const read = async (path) => (await ana.api.memory.read.query({ path })).content;
    return { t, ana, key, today, fill, read, flushes: () => t.model.requests.filter(isFlush) };
  }

  test("appends to the day's file and no other, silently, before the summary takes effect", async () => {
    const { t, ana, key, today, fill, read, flushes } = await setUp();
    await ana.api.memory.write.mutate({ path: today, content: "earlier" });
    const counts = [];
    t.model.script(async (request) => {
      if (!isFlush(request)) return;
      counts.push((await ana.row(key)).compactionCount);
      if (request.messages.length > 1) return "NO_REPLY";
      const write = (path) => ({ name: "write", arguments: { path, content: "Likes tea" } });
      return { toolCalls: [write(today), write("MEMORY.md"), { name: "list", arguments: {} }] };
    });

    await fill();

    expect([await read(today), await read("MEMORY.md")]).toEqual(["earlier\nLikes tea", ""]);
    expect(counts).toEqual([0, 0]);
    expect((await ana.row(key)).compactionCount).toBe(1);
    expect(flushes()[0]).toMatchObject({
      tools: ["read", "write"],
      text: expect.stringContaining("fact0"),
    });
    expect(JSON.stringify(await ana.entries(key))).not.toContain("Likes tea");
  });

  test("runs once in a cycle, however often the summary fails", async () => {
    const { t, ana, key, fill, flushes } = await setUp();
    t.model.script(({ isSummary }) => (isSummary ? failure : undefined));
    await fill();
    t.model.script(() => undefined);
    t.clock.advance(3_600_000);
    await ana.say(key, "More");
    await expect.poll(async () => (await ana.row(key)).compactionCount).toBe(1);
    expect(flushes()).toHaveLength(1);
    await fill();
    expect(flushes()).toHaveLength(2);
  });

  test("gives up after three attempts on its own model, says so, and lets the compaction through", async () => {
    const { t, ana, key, fill, flushes } = await setUp({
      notifyUser: true,
      memoryFlush: { model: "test/small" },
    });
    t.configure({
      agents: { defaults: { model: { primary: "test/main", fallbacks: ["test/spare"] } } },
    });
    const down = { error: { status: 500, body: { error: { message: "down" } } } };
    t.model.script((request) => (isFlush(request) ? down : undefined));
    await fill();
    expect(flushes().map(({ model }) => model)).toEqual(["small", "small", "small"]);
    expect(JSON.stringify(await ana.entries(key))).toContain("could not be saved to memory");
    expect((await ana.row(key)).compactionCount).toBe(1);
  });

  test("one that hangs holds the compaction only until the timeout", async () => {
    const { t, ana, key, fill } = await setUp({ timeoutSeconds: 1 });
    t.model.script((request) => (isFlush(request) ? { hold: new Promise(() => {}) } : undefined));
    await fill();
    expect(t.logs.join()).toContain("memory flush failed");
    expect((await ana.row(key)).compactionCount).toBe(1);
  });

  test.each([
    ["in incognito", {}, true],
    ["when switched off", { memoryFlush: { enabled: false } }, false],
  ])("does not run %s", async (_, compaction, incognito) => {
    const { ana, key, fill, flushes } = await setUp(compaction, incognito);
    await fill();
    expect([(await ana.row(key)).compactionCount, flushes()]).toEqual([1, []]);
  });

  test("keeps to the agent's tools", async () => {
    const { t, fill, flushes } = await setUp();
    await t.operator.api.agents.update.mutate({ id: "main", tools: ["read"] });
    await fill();
    expect(flushes()).toEqual([]);
    await t.operator.api.agents.update.mutate({ id: "main", tools: ["write"] });
    await fill();
    expect(flushes()).toMatchObject([{ tools: ["write"] }]);
  });

  test("does not run for /compact", async () => {
    const { ana, key, flushes } = await setUp();
    await ana.say(key, "word ".repeat(500));
    expect(await ana.api.sessions.compact.mutate({ key })).toMatchObject({ status: "done" });
    expect(flushes()).toEqual([]);
  });
});

describe("remembering across conversations", () => {
  const config = { memory: { search: { rememberAcrossConversations: true } } };
  const QUESTION = "What is the walrus called?";
  const recalled = (t) =>
    t.model.requests
      .at(-1)
      .lastUserText.match(/named \w+/g)
      ?.sort() ?? [];
  const quiet = (t) => t.model.script(() => "Ok.");

  test("is off by default", async () => {
    const { t, ana, key } = await testThread();
    await ana.say(await ana.thread(), "The walrus is named Ingrid");
    await ana.say(key, QUESTION);
    expect(t.model.requests.at(-1).text).not.toContain("Ingrid");
  });

  test("adds marked excerpts to the end of one request, and keeps only their sources", async () => {
    const { t, ana, key } = await testThread({ config });
    quiet(t);
    const source = await ana.thread();
    await ana.say(source, "The walrus is named Ingrid");

    await ana.say(key, QUESTION);

    expect(t.model.requests.at(-1).lastUserText).toMatch(/^What is.*untrusted.*Ingrid/s);
    const entries = await ana.entries(key);
    expect(entries[1].message.sources[0]).toMatchObject({
      sessionKey: source,
      entryId: (await ana.entries(source))[0].id,
    });
    expect(JSON.stringify(entries)).not.toContain("Ingrid");
    await ana.say(key, "Thanks");
    expect(t.model.requests.at(-1).text).not.toContain("Ingrid");
  });

  test("draws on one person's private conversations with one agent, and feeds only those", async () => {
    const { t, ana, key } = await testThread({
      config: { ...config, agents: { entries: { ops: {} } } },
    });
    quiet(t);
    const ownerId = ana.actor.personId;
    const seed = (name, rest, fields) =>
      seedSession(t, rest, fields, `The walrus is named ${name}`);
    await seed("thread", "dashboard:1", { kind: "dashboard", ownerId });
    await seed("dm", "direct:ana", { kind: "direct", ownerId });
    const main = await seed("main", "main", { kind: "main" });
    const outsiders = [
      await seed("shared", "dashboard:2", { kind: "dashboard", ownerId, visibility: "team-read" }),
      await seed("incognito", "dashboard:incognito-1", { kind: "dashboard", ownerId }),
      await seed("subagent", "subagent:1", { kind: "subagent", ownerId }),
      await seed("ops", "dashboard:3", { kind: "dashboard", ownerId, agentId: "ops" }),
      await seed("group", "bridge:group:1", { kind: "group" }),
      await seed("stranger", "bridge:direct:1", { kind: "direct" }),
      await seed("cron", "cron:1:run:1", { kind: "cron" }),
    ];
    async function ask(where) {
      await seedSession(
        t,
        where.split(":").slice(2).join(":"),
        { agentId: where.split(":")[1] },
        "walrus",
      );
      return recalled(t).join(", ");
    }

    expect(await ask(main)).toBe("named dm, named thread");
    expect(await ask(key)).toBe("named dm, named main, named thread");
    for (const outsider of outsiders) expect(await ask(outsider), outsider).toBe("");

    const ben = await t.person("ben");
    expect(await ask(key)).toBe("named dm, named thread");
    expect([await ask(main), await ask(await ben.thread())]).toEqual(["", ""]);
  });

  test("the reply goes on if retrieval fails", async () => {
    const { t, ana, key } = await testThread({ config });
    t.gateway.stores.durable.index.holders = () => Promise.reject(new Error("broken"));
    expect(await ana.say(key, QUESTION)).toMatchObject({ status: "ok" });
    expect(t.logs.join()).toContain("recall across conversations failed");
  });
});

describe("editing memory", () => {
  test("a person and their agent share the files, and neither overwrites the other unseen", async () => {
    const { t, ana, key } = await testThread();
    const path = "memory/2030-01-01.md";
    const { version } = await ana.api.memory.write.mutate({ path, content: "mine" });
    await callTool(t, key, "write", { path, content: "the agent's", append: true });

    await expect(
      ana.api.memory.write.mutate({ path, content: "x", version }),
    ).rejects.toMatchObject(refusal("CONFLICT"));
    expect((await ana.api.memory.read.query({ path })).content).toBe("mine\nthe agent's");
    expect(await ana.api.memory.list.query()).toEqual(["MEMORY.md", path]);
    expect(await (await t.person("cem", "admin")).api.memory.list.query()).toEqual(["MEMORY.md"]);
  });

  test.each([
    [{ owner: "agent", path: "AGENTS.md" }, "FORBIDDEN"],
    [{ owner: "agent", path: "MEMORY.md" }, "FORBIDDEN"],
    [{ path: "../../workspace/AGENTS.md" }, "BAD_REQUEST"],
    [{ path: "memory/../../x.md" }, "BAD_REQUEST"],
    [{ agentId: "../..", path: "MEMORY.md" }, "NOT_FOUND"],
  ])("a member is refused %j", async (file, code) => {
    const { memory } = (await (await testGateway()).person("ana")).api;
    await expect(memory.read.query(file)).rejects.toMatchObject(refusal(code));
    await expect(memory.write.mutate({ ...file, content: "x" })).rejects.toMatchObject(
      refusal(code),
    );
  });
});

test("a group shares its memory with its threads, and with nobody else", async () => {
  const t = await testGateway();
  const group = await seedSession(t, "bridge:group:1", { kind: "group" });
  await callTool(t, group, "write", { path: "MEMORY.md", content: "walrus" });
  const knows = async (rest, kind) => {
    await seedSession(t, rest, { kind });
    return t.model.requests.at(-1).system.includes("walrus");
  };
  expect(await knows("bridge:group:1:thread:9", "thread")).toBe(true);
  expect([await knows("bridge:group:2", "group"), await knows("main", "main")]).toEqual([
    false,
    false,
  ]);
});

test("what a person tells one agent is in no other agent's memory", async () => {
  const { t, ana, key } = await testThread({ config: { agents: { entries: { ops: {} } } } });
  await callTool(t, key, "write", { path: "MEMORY.md", content: "walrus" });
  const knows = async (agentId) => {
    const found = await callTool(t, await ana.thread({ agentId }), "memory_search", {
      query: "walrus",
    });
    return [found, t.model.requests.at(-1).system].map((text) => text.includes("walrus"));
  };
  expect(await knows("main")).toEqual([true, true]);
  expect(await knows("ops")).toEqual([false, false]);
});

test("a shared thread's workspace goes with it, and its owner's stays", async () => {
  const { t, ana, key } = await testThread();
  const write = async () => {
    await callTool(t, key, "write", { path: "MEMORY.md", content: "walrus" });
    return workspaceOf(t, await t.gateway.sessions.load(key));
  };
  const own = await write();
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  const room = await write();
  expect(room.read("MEMORY.md")).toBe("walrus");
  await ana.api.sessions.delete.mutate({ key });
  expect([own.read("MEMORY.md"), room.read("MEMORY.md")]).toEqual(["walrus", null]);
});
