import fs from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { Plugins } from "../../../server/plugins/plugins";
import { temporaryFolder } from "../../support/folders";
import { testGateway, testThread } from "../../support/gateway";
import {
  compaction,
  compactionsOf,
  exchanges,
  lastTurnRequest,
  seed,
  summaryRequests,
} from "../../support/long-chat";

/** A thread on a gateway whose plugin records all that it is given. */
async function withPlugin(
  summarize,
  { allowIncognito = false, incognito = false, settings = {} } = {},
) {
  const seen = [];
  const record =
    (name, then = () => {}) =>
    (input) => {
      seen.push({ name, ...input });
      return then(input);
    };
  globalThis.pluginUnderTest = (api) => {
    api.registerCompactionProvider({
      id: "mine",
      label: "Mine",
      summarize: record("summarize", summarize),
    });
    api.on("before_compaction", record("before"));
    api.on(
      "after_compaction",
      record("after", () => Promise.reject(new Error("observer broke"))),
    );
  };
  const dir = temporaryFolder({ "plugin.mjs": "export default globalThis.pluginUnderTest;" });
  const config = {
    plugins: { load: [{ path: path.join(dir, "plugin.mjs"), allowIncognito }] },
    ...compaction({ provider: "mine", mode: "default", keepRecentTokens: 250, ...settings }),
  };
  const thread = await testThread({ config, incognito });
  await seed(thread.t, thread.key, exchanges(4, 200));
  return { ...thread, seen };
}

test("a provider replaces the summariser, under safeguard, between the two hooks", async () => {
  const { t, ana, key, seen } = await withPlugin(() => "By the plugin.");
  await ana.say(key, "/compact briefly");
  await seed(t, key, exchanges(2, 200));
  await ana.say(key, "/compact");

  expect(t.model.requests).toEqual([]);
  const [entry] = await compactionsOf(ana, key);
  expect(entry).toMatchObject({
    model: "plugin/mine",
    recentTurns: expect.stringContaining("Answer 2"),
  });
  expect(entry.summary).toMatch(/^By the plugin\..*## Decisions/s);
  expect(seen.slice(0, 3)).toMatchObject([
    { name: "before", sessionKey: key, messageCount: 8, tokenCount: entry.tokensBefore },
    {
      name: "summarize",
      customInstructions: "briefly",
      summarizationInstructions: { identifierPolicy: "strict" },
    },
    {
      name: "after",
      status: "done",
      messageCount: 2,
      compactedCount: 6,
      tokenCount: entry.tokensAfter,
    },
  ]);
  expect(seen[1].messages).toHaveLength(6);
  expect(seen[4].previousSummary).toBe(entry.summary);
  expect(t.logs.join("")).toContain("plugin hook failed");
});

test.each([
  ["throws", () => Promise.reject(new Error("no"))],
  ["returns nothing", () => " "],
  ["hangs", () => new Promise(() => {})],
])("when a provider %s, the built-in summariser takes over", async (_, summarize) => {
  const { ana, key } = await withPlugin(summarize, { settings: { timeoutSeconds: 2 } });
  await ana.say(key, "/compact");
  expect(await compactionsOf(ana, key)).toMatchObject([{ model: "test/main" }]);
});

test("a compaction that is stopped while it reads the history is never announced", async () => {
  const { t, ana, key, seen } = await withPlugin(() => "By the plugin.");
  const { transcripts } = t.gateway.stores.durable;
  vi.spyOn(transcripts, "read").mockImplementationOnce((...from) => {
    void t.gateway.compactor.cancel(key);
    return transcripts.read(...from);
  });
  expect((await ana.api.sessions.compact.mutate({ key })).status).toBe("failed");
  expect(seen).toEqual([]);

  await ana.api.sessions.compact.mutate({ key });
  expect(seen.map(({ name }) => name)).toEqual(["before", "summarize", "after"]);
});

test("a start notice that cannot be stored stops neither the compaction nor its hooks", async () => {
  const settings = { notifyUser: true, maxActiveTranscriptBytes: "2kb" };
  const { t, ana, key, seen } = await withPlugin(() => "By the plugin.", { settings });
  vi.spyOn(t.gateway.sessions, "notify").mockRejectedValueOnce(new Error("not stored"));
  await ana.say(key, "Go on");
  expect(seen).toMatchObject([{ name: "before" }, { name: "summarize" }, { status: "done" }]);
});

test("a provider is told the identifier policy, and a request that the cut parts is kept", async () => {
  const settings = { identifierPolicy: "off", keepRecentTokens: 150 };
  const { t, ana, key, seen } = await withPlugin(() => "By the plugin.", { settings });
  await ana.say(key, "/compact");
  await ana.say(key, "Next");
  expect(seen[1].summarizationInstructions).toEqual({ identifierPolicy: "off" });
  expect(lastTurnRequest(t).messages[0].text).toMatch(/By the plugin.*work on\nQuestion 3/s);
});

test("stopping reaches the provider, and nothing takes over", async () => {
  let called;
  const signal = new Promise((resolve) => (called = resolve));
  const { t, ana, key } = await withPlugin((input) => new Promise(() => called(input.signal)));
  const outcome = ana.api.sessions.compact.mutate({ key });
  await signal;
  await ana.api.chat.abort.mutate({ key });

  expect((await outcome).status).toBe("failed");
  expect((await signal).aborted).toBe(true);
  expect(summaryRequests(t)).toEqual([]);
});

test.each([
  [false, []],
  [true, ["before", "summarize", "after"]],
])("in incognito, a plugin with allowIncognito %s is given %j", async (allowIncognito, names) => {
  const { ana, key, seen } = await withPlugin(() => "Seen.", { allowIncognito, incognito: true });
  expect((await ana.api.sessions.compact.mutate({ key })).status).toBe("done");
  expect(seen.map(({ name }) => name)).toEqual(names);
});

test("a clearance for incognito ends as soon as it leaves the configuration", async () => {
  const cleared = { allowIncognito: true, incognito: true };
  const { t, ana, key, seen } = await withPlugin(() => "Seen.", cleared);
  t.configure({ plugins: { load: [{ path: t.gateway.config().plugins.load[0].path }] } });
  expect((await ana.api.sessions.compact.mutate({ key })).status).toBe("done");
  expect(seen).toEqual([]);
});

test("the example plugin works", async () => {
  const load = [{ path: path.resolve("examples/requests-plugin.mjs") }];
  const { ana, key } = await testThread({
    config: { plugins: { load }, ...compaction({ provider: "requests" }) },
  });
  await ana.say(key, "Water the ferns");
  await ana.say(key, "/compact");
  expect((await compactionsOf(ana, key))[0].summary).toContain("- Water the ferns");
});

test("a plugin that does not load is named", async () => {
  const t = await testGateway();
  t.configure({ plugins: { load: [{ path: "missing.mjs" }] } });
  await expect(new Plugins(t.gateway).load()).rejects.toThrow(/missing\.mjs did not load/);
});

test.each([
  ['api.on("afterCompaction", () => {})', /no hook "afterCompaction".*after_compaction/],
  ['api.on("after_compaction")', /not a function/],
  ['api.registerCompactionProvider({ id: "a", summarise() {} })', /summarize function/],
])("so is the slip in %s", async (call, cause) => {
  const t = await testGateway();
  fs.writeFileSync(path.join(t.dir, "slip.mjs"), `export default (api) => ${call};`);
  t.configure({ plugins: { load: [{ path: "slip.mjs" }] } });
  await expect(new Plugins(t.gateway).load()).rejects.toThrow(cause);
});
