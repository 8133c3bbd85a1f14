import { describe, expect, test } from "vitest";
import { HOUR, MINUTE, testAutomation } from "../support/automation";
import { isTurn, prose } from "../support/long-chat";

const MAIN = "agent:main:main";

const withHeartbeat = (heartbeat = {}, config = {}) =>
  testAutomation({
    agents: { defaults: { heartbeat: { every: "30m", ...heartbeat } } },
    ...config,
  });

const reminder = { name: "Tea", message: "Tea is ready.", target: "main" };

test("there is none unless it is configured", async () => {
  const { t, pass } = await testAutomation();
  await pass(48 * HOUR);
  expect(t.model.requests).toEqual([]);
});

test("it drains system events, and speaks on the last route only when it has news", async () => {
  const { t, bridge, hook, pass } = await withHeartbeat({ model: "small" });
  t.model.script(({ lastUserText }) =>
    lastUserText.includes("Disk full") ? "The disk is full." : "**HEARTBEAT_OK**",
  );
  await bridge.write({ from: "ana", text: "Hello" });
  await hook("wake", { text: "Disk full", mode: "next-heartbeat" });
  await pass(29 * MINUTE);
  expect(t.model.requests).toHaveLength(1);
  await pass(MINUTE);
  await pass(30 * MINUTE);
  await bridge.write({ from: "ana", text: "Thanks" });

  expect(t.model.requests.map(({ model }) => model)).toEqual(["main", "small", "small", "main"]);
  expect(t.model.requests[1].lastUserText).toMatch(
    /^System: \[2030-01-15T12:00:00.000Z\] Disk full/,
  );
  expect(bridge.posts.slice(1, -1)).toMatchObject([{ to: "ana", text: "The disk is full." }]);
});

test("where several people write it speaks only to a target that is named", async () => {
  const { t, bridge, pass } = await withHeartbeat();
  for (const from of ["ana", "ben"]) await bridge.write({ from, text: "Hello" });
  t.model.script(() => "News.");
  await pass(30 * MINUTE);
  t.configure({ agents: { defaults: { heartbeat: { target: "http", to: "ops" } } } });
  await pass(30 * MINUTE);
  expect(t.model.requests).toHaveLength(4);
  expect(bridge.posts.slice(2)).toMatchObject([{ to: "ops", text: "News." }]);
});

test("it waits while the session is busy, and then beats once", async () => {
  const { t, admin, tick, pass, asked } = await withHeartbeat();
  let finish;
  t.model.script(() => new Promise((resolve) => (finish = resolve)));
  const said = admin.say(MAIN, "Think hard.");
  await asked(1);
  await tick(30 * MINUTE);
  await tick(30 * MINUTE);
  expect(await t.gateway.stores.durable.runs.unfinished()).toHaveLength(1);
  t.model.script(() => "HEARTBEAT_OK");
  finish("Done.");
  await said;
  await pass(0);
  expect(t.model.requests).toHaveLength(2);
});

test("it keeps to its hours, also over midnight", async () => {
  const activeHours = { start: "22:00", end: "01:00", timezone: "Asia/Tokyo" };
  const { t, pass } = await withHeartbeat({ every: "1h", activeHours });
  const beats = [];
  t.model.script(() => void beats.push(new Date(t.clock.now()).getUTCHours()));
  for (let hour = 0; hour < 24; hour++) await pass(HOUR);
  expect(beats).toEqual([13, 14, 15]);
});

test("an isolated one gets the events, and nothing of the chat or of earlier beats", async () => {
  const { t, admin, hook, pass } = await withHeartbeat({
    isolatedSession: true,
    prompt: "Look around.",
  });
  await admin.say(MAIN, "The walrus is called Ingrid.");
  await hook("wake", { text: "Disk full", mode: "next-heartbeat" });
  await pass(30 * MINUTE);
  await pass(30 * MINUTE);
  expect(t.model.requests.slice(1).map(({ messages }) => messages)).toMatchObject([
    [{ text: expect.stringMatching(/Disk full[^]*Look around/) }],
    [{ text: "Look around." }],
  ]);
  expect(await admin.entries(MAIN)).toHaveLength(2);
  expect(await admin.row(`${MAIN}:heartbeat`)).toMatchObject({ kind: "heartbeat" });
});

describe.each([
  ["idle", { idleMinutes: 90 }],
  ["daily", { atHour: 14, timezone: "UTC" }],
])("under a policy of %s resets", (_, reset) => {
  test.each(["heartbeats", "cron turns", "wake hooks"])("%s postpone nothing", async (source) => {
    const { t, admin, hook, pass } = await withHeartbeat(
      { every: source === "heartbeats" ? "30m" : undefined },
      { session: { reset } },
    );
    const schedule = { kind: "every", everyMs: 30 * MINUTE };
    if (source === "cron turns") await admin.api.cron.add.mutate({ ...reminder, schedule });
    await admin.say(MAIN, "Hello");
    const { sessionId, sessionStartedAt, lastInteractionAt } = await admin.row(MAIN);

    for (let beat = 0; beat < 5; beat++) {
      if (source === "wake hooks") await hook("wake", { text: "Ping" });
      await pass(30 * MINUTE);
    }
    expect(t.model.requests).toHaveLength(6);
    expect(await admin.row(MAIN)).toMatchObject({
      sessionId,
      sessionStartedAt,
      lastInteractionAt,
      updatedAt: t.clock.now(),
    });
    await admin.say(MAIN, "Back again");
    expect((await admin.row(MAIN)).sessionId).not.toBe(sessionId);
  });
});

test.each([
  ["nothing", true],
  ["/new", false],
  ["an idle reset", false],
])("after %s, waiting notices reach the next turn: %s", async (cause, areRead) => {
  const session = { reset: { idleMinutes: cause === "an idle reset" ? 1 : 60 } };
  const { t, admin, hook } = await testAutomation({ session });
  await admin.say(MAIN, "Hello");
  await hook("wake", { text: "Build finished", mode: "next-heartbeat", source: "exec" });
  t.clock.advance(2 * MINUTE);
  if (cause === "/new") await admin.say(MAIN, "/new");
  await admin.say(MAIN, "What now?");
  expect(t.model.requests.at(-1).text.includes("Build finished")).toBe(areRead);
});

test("a reset drops a cron job's notice that waited for a busy session, and the beat with it", async () => {
  const { t, admin, tick, pass, asked } = await testAutomation();
  await admin.api.cron.add.mutate({ ...reminder, schedule: { kind: "every", everyMs: HOUR } });
  t.model.script(({ lastUserText }) =>
    lastUserText === "Think hard." ? new Promise(() => {}) : "OK",
  );
  const said = admin.say(MAIN, "Think hard.");
  await asked(1);
  await tick(HOUR);
  await admin.say(MAIN, "/new");
  await said;
  await pass(0);
  await admin.say(MAIN, "Hello");
  await pass(HOUR);
  expect(t.model.requests.map(({ text }) => text.includes("Tea is ready."))).toEqual([
    false,
    false,
    true,
  ]);
});

test.each(["now", "next-heartbeat"])(
  "a wake (%s) that is larger than the window is shortened, and can be recalled",
  async (mode) => {
    const { t, admin, hook, pass } = await testAutomation({
      agents: { defaults: { model: "test/small" } },
    });
    await admin.say(MAIN, "Hello");
    await hook("wake", { text: `Build log: ${prose(20_000)} kumquat ${prose(20_000)}`, mode });
    await pass(1000);
    expect(await admin.say(MAIN, "What happened?")).toMatchObject({ status: "ok" });
    const turns = t.model.requests.filter(isTurn);
    expect(turns[1].lastUserText).toMatch(/Build log: .*shortened; recall entryId/s);
    expect([turns.length, t.model.rejected]).toEqual([mode === "now" ? 3 : 2, []]);

    t.model.script(({ messages }) =>
      messages.at(-1).role === "tool"
        ? messages.at(-1).text
        : { toolCalls: [{ name: "recall", arguments: { query: "kumquat" } }] },
    );
    expect((await admin.say(MAIN, "Look it up")).reply).toContain("kumquat");
  },
);
