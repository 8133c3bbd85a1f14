import { describe, expect, test } from "vitest";
import { readFiles } from "../support/folders";
import { refusal, testGateway, testThread } from "../support/gateway";
import { exchanges, failure, lastTurnRequest, prose, seed } from "../support/long-chat";

const incognito = (settings: object) => ({ config: { session: { incognito: settings } } });
const HOUR = 3_600_000;

test.each([
  [true, false],
  [false, true],
])("with incognito %s, the text and the key reaching a file is %s", async (incognito, stored) => {
  const { t, ana, key } = await testThread({ incognito, window: 16_000 });
  const admin = await t.person("root", "admin");
  await ana.say(key, "marmalade is the password");
  await ana.say(key, "/pin marmalade");
  await admin.entries(key);
  await seed(t, key, exchanges(16, 1000));
  await ana.say(key, "marmalade again");
  expect((await ana.row(key)).compactionCount).toBe(1);
  const fork = await ana.api.sessions.fork.mutate({ key });
  t.model.script(({ text }) => failure(400, `Cannot take: ${text.slice(-40)}`));
  expect((await ana.say(key, "marmalade, echoed")).error).toContain("marmalade");
  await ana.say(key, "/new");
  await ana.api.sessions.delete.mutate({ key: fork.key });

  const files = JSON.stringify(readFiles(t.dir));
  expect(files.includes("marmalade")).toBe(stored);
  expect(files.includes(key)).toBe(stored);
  expect(t.logs.join("").includes(key)).toBe(stored);
  expect(t.logs.join("")).toContain("model call failed");
  expect(t.logs.join("")).not.toContain("marmalade");
});

test("the model is told, and the thread can be neither shared nor made durable", async () => {
  const { t, ana, key } = await testThread({ incognito: true });
  await ana.say(key, "Hi");
  expect(lastTurnRequest(t).system).toContain("incognito");
  await expect(ana.api.sessions.patch.mutate({ key, visibility: "team" })).rejects.toThrow(
    /cannot be shared/,
  );
  expect(await ana.api.sessions.patch.mutate({ key, incognito: false })).toMatchObject({
    incognito: true,
  });
});

test("a reset drops the old transcript outright", async () => {
  const { ana, key } = await testThread({ incognito: true });
  await ana.say(key, "Hi");
  const { sessionId } = await ana.row(key);
  await ana.api.sessions.reset.mutate({ key });
  await expect(ana.api.chat.history.query({ key, sessionId })).rejects.toMatchObject(
    refusal("NOT_FOUND"),
  );
});

test("after a restart it is gone, and sending does not bring it back", async () => {
  const { t, ana, key } = await testThread({ incognito: true });
  const durable = await ana.thread();
  await t.restart();
  await expect(ana.say(key, "Hi")).rejects.toMatchObject(refusal("NOT_FOUND"));
  expect((await ana.api.sessions.list.query()).sessions.map((row) => row.key)).toEqual([durable]);
});

describe("who may start one", () => {
  test.each([
    ["members", true, true],
    ["admins", false, true],
    ["off", false, false],
  ])("under allow %s: a member %s, an admin %s, and no token", async (allow, member, admin) => {
    const t = await testGateway(incognito({ allow }));
    const [ana, root] = [await t.person("ana"), await t.person("root", "admin")];
    const may = (client) => client.thread({ incognito: true }).then(Boolean, () => false);
    expect(await Promise.all([ana, root, await root.token()].map(may))).toEqual([
      member,
      admin,
      false,
    ]);
  });

  test("its starter's own token does not see it", async () => {
    const { ana, key } = await testThread({ incognito: true });
    await expect((await ana.token()).row(key)).rejects.toMatchObject(refusal("NOT_FOUND"));
  });
});

describe("memory is bounded", () => {
  test("an idle thread ends when it said it would, and its viewers are told", async () => {
    const { t, ana, key } = await testThread({ incognito: true });
    t.clock.advance(23 * HOUR);
    await ana.say(key, "Still here");
    expect((await ana.row(key)).expiresAt).toBe(t.clock.now() + 24 * HOUR);
    const feed = await ana.watch("chat.events", { key });

    t.clock.advance(24 * HOUR);
    await expect(ana.row(key)).rejects.toMatchObject(refusal("NOT_FOUND"));
    await t.gateway.controls.endIdleIncognito();

    await feed.until("session.removed");
    expect(await t.gateway.stores.memory.sessions.usage()).toEqual({ sessions: 0, bytes: 0 });
  });

  test("past a person's limit or the gateway's, a send is refused and nothing is evicted", async () => {
    const { t, ana, key } = await testThread({
      incognito: true,
      ...incognito({ maxBytesPerUser: "20kb", maxBytes: "30kb" }),
    });
    const ben = await t.person("ben");
    const bens = await ben.thread({ incognito: true });

    await ana.say(key, prose(4000));
    await expect(ana.say(key, prose(2000))).rejects.toThrow(/maxBytesPerUser/);
    await expect(ana.api.sessions.fork.mutate({ key })).rejects.toThrow(/maxBytesPerUser/);
    await expect(ana.say(key, `/model ${prose(2000)}`)).rejects.toThrow(/maxBytesPerUser/);
    await expect(ben.say(bens, prose(4000))).rejects.toThrow(/session\.incognito\.maxBytes\)/);
    expect(await ana.entries(key)).toHaveLength(2);

    await ana.api.sessions.delete.mutate({ key });
    expect(await ben.say(bens, prose(4000))).toMatchObject({ status: "ok" });
  });
});

test("commands' answers stay within their sender's room, and /stop and /new work when it is full", async () => {
  const config = { session: { incognito: { maxBytesPerUser: "200kb" } } };
  const { t, ana, key } = await testThread({ config, incognito: true });
  await ana.say(key, `/pin ${"word ".repeat(4800)}`);
  const list = (i) => ana.api.chat.send.mutate({ key, message: "/pin", idempotencyKey: `${i}` });

  const answers = await Promise.allSettled(Array.from({ length: 50 }, (_, i) => list(i)));

  const refused = answers.flatMap(({ reason }) => reason ?? []);
  expect(refused.length).toBeLessThan(50);
  expect(refused[0].message).toContain("session.incognito.maxBytesPerUser");
  expect((await t.gateway.stores.memory.sessions.usage()).bytes).toBeLessThan(200 * 1024);

  t.configure({ session: { incognito: { maxBytesPerUser: "10kb" } } });
  await expect(ana.say(key, "/status")).rejects.toMatchObject(refusal("PAYLOAD_TOO_LARGE"));
  expect(await ana.say(key, "/stop")).toMatchObject({ status: "ok" });
  expect(await ana.say(key, "/new")).toMatchObject({ status: "ok" });
  expect(await ana.say(key, "Hello")).toMatchObject({ status: "ok" });
});

test("a turn ends once its own replies have filled the room", async () => {
  const config = { session: { incognito: { maxBytesPerUser: "30kb" } } };
  const { t, ana, key } = await testThread({ config, incognito: true });
  t.model.script(() => ({
    text: "word ".repeat(4000),
    toolCalls: [{ name: "list", arguments: {} }],
  }));
  expect((await ana.say(key, "Go")).error).toContain("session.incognito.maxBytesPerUser");
  expect(t.model.requests).toHaveLength(2);
});
