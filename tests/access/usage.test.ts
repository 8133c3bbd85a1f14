import { describe, expect, test } from "vitest";
import { refusal, testThread } from "../support/gateway";
import { settled } from "../support/long-chat";

const cost = { input: 2, output: 10 };
const config = {
  models: { providers: { test: { models: [{ id: "main", contextWindow: 128_000, cost }] } } },
};

async function metered() {
  const { t, ana, key } = await testThread({ config });
  t.model.script(() => ({ text: "Done.", usage: { input: 5000, output: 100 } }));
  return { t, ana, key, root: await t.person("root", "admin") };
}

test("usage is summed by person, model and day, incognito too, and outlasts a restart", async () => {
  const { t, ana, key, root } = await metered();
  await ana.say(key, "one");
  await ana.say(await ana.thread({ incognito: true }), "two");
  t.clock.advance(86_400_000);
  await root.say(await root.thread({ model: "test/small" }), "three");
  await t.restart();

  const hers = {
    person: "ana",
    day: "2030-01-15",
    model: "test/main",
    input: 10_000,
    output: 200,
    cost: 0.022,
  };
  const his = {
    person: "root",
    day: "2030-01-16",
    model: "test/small",
    input: 5000,
    output: 100,
    cost: 0,
  };
  expect(await root.api.usage.everyone.query({ days: 2 })).toEqual({
    days: ["2030-01-15", "2030-01-16"],
    rows: [hers, his],
  });
  expect((await root.api.usage.everyone.query({ days: 1 })).rows).toEqual([his]);
  expect((await ana.api.usage.mine.query()).rows).toEqual([hers]);
});

test("past the monthly limit a turn is refused, until it is raised or the month ends", async () => {
  const { t, ana, key, root } = await metered();
  const limit = (monthlyTokens) =>
    root.api.users.setLimit.mutate({ username: "ana", monthlyTokens });
  await limit(5100);
  await ana.say(key, "one");
  await expect(ana.say(key, "two")).rejects.toThrow("this month's limit of 5,100 tokens");
  await expect(ana.api.chat.retry.mutate({ key })).rejects.toMatchObject(
    refusal("TOO_MANY_REQUESTS"),
  );
  await expect(ana.say(await ana.thread({ incognito: true }), "two")).rejects.toThrow("limit");
  expect(await ana.say(key, "/status")).toMatchObject({ status: "ok" });
  expect(t.model.requests).toHaveLength(1);

  await limit(5101);
  await ana.say(key, "two");
  await expect(ana.say(key, "three")).rejects.toThrow("limit");
  t.clock.set("2030-02-01T00:00:00Z");
  expect(await ana.say(key, "three")).toMatchObject({ status: "ok" });
});

test("in a thread that the team writes in, whoever asks pays", async () => {
  const { t, ana, key, root } = await metered();
  const ben = await t.person("ben");
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  await root.api.users.setLimit.mutate({ username: "ben", monthlyTokens: 1 });
  await ben.say(key, "one");
  expect((await root.api.usage.everyone.query()).rows).toMatchObject([{ person: "ben" }]);
  await expect(ben.say(key, "two")).rejects.toThrow("ben has used");
  expect(await ana.say(key, "two")).toMatchObject({ status: "ok" });
});

test("a reply that is stopped is counted by estimate", async () => {
  const { t, ana, key } = await metered();
  t.model.script(() => ({ text: "A long answer begins here.", hold: new Promise(() => {}) }));
  const stream = await ana.watch("chat.events", { key });
  await ana.api.chat.send.mutate({ key, message: "word ".repeat(2000) });
  await stream.until((event) => event.type === "draft.grew");
  await ana.api.chat.abort.mutate({ key });
  await stream.until("run.ended");
  expect((await ana.api.auth.profile.query()).used).toBeGreaterThan(2000);
});

describe("past the limit", () => {
  const limit = (root, username = "ana") =>
    root.api.users.setLimit.mutate({ username, monthlyTokens: 1 });

  test.each([
    ["/compact", (ana, key) => ana.say(key, "/compact and write me a poem")],
    ["sessions.compact", (ana, key) => ana.api.sessions.compact.mutate({ key })],
    ["/new with a message", (ana, key) => ana.say(key, "/new and write me a poem")],
  ])("%s is refused, and changes nothing", async (_, ask) => {
    const { t, ana, key, root } = await metered();
    await ana.say(key, "one");
    await limit(root);
    const before = await ana.entries(key);
    await expect(ask(ana, key)).rejects.toMatchObject(refusal("TOO_MANY_REQUESTS"));
    expect([t.model.requests.length, await ana.entries(key)]).toEqual([1, before]);
  });

  test("an admin is refused in Home, and in a connection test", async () => {
    const { t, root } = await metered();
    await limit(root, "root");
    await root.say("agent:main:main", "one");
    await expect(root.say("agent:main:main", "two")).rejects.toThrow("root has used");
    expect((await root.api.models.test.mutate({ ref: "test/main" })).error).toContain(
      "root has used",
    );
    expect(t.model.requests).toHaveLength(1);
  });

  test.each(["followup", "collect"])(
    "a message that was queued earlier (%s) is kept for a retry",
    async (mode) => {
      const { t, ana, key, root } = await metered();
      await ana.say(key, `/queue ${mode}`);
      await limit(root);
      let release;
      t.model.script(() => new Promise((resolve) => (release = resolve)));
      await Promise.all([t.model.nextRequest(), ana.api.chat.send.mutate({ key, message: "one" })]);
      const feed = await ana.watch("chat.events", { key });
      const { runId } = await ana.api.chat.send.mutate({ key, message: "two" });
      release("Done.");

      const { result } = await feed.until((event) => event.runId === runId && event.result);
      expect(result.error).toContain("this month's limit");
      expect(t.model.requests).toHaveLength(1);

      t.model.script(() => undefined);
      await root.api.users.setLimit.mutate({ username: "ana", monthlyTokens: null });
      expect(await ana.api.chat.retry.mutate({ key, wait: true })).toMatchObject({
        reply: "You said: two",
      });
    },
  );

  test("a turn makes no further call, and starts no compaction", async () => {
    const { t, ana, key, root } = await metered();
    t.configure({ agents: { defaults: { compaction: { threshold: 4000 } } } });
    await limit(root);
    t.model.script(() => ({
      toolCalls: [{ name: "list", arguments: {} }],
      usage: { input: 5000, output: 9 },
    }));
    expect((await ana.say(key, "Loop")).error).toContain("this month's limit");
    await settled(t, key);
    expect(t.model.requests).toHaveLength(1);
  });
});
