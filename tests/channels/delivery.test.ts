import { expect, test } from "vitest";
import { DAY, testBridge } from "../support/bridge";

const identityLinks = { ana: ["bridge:123", "other:456"], bo: ["bridge:9"] };

async function withOutput(config = {}) {
  const bridge = await testBridge(config);
  const { t } = bridge;
  const route = { channel: "bridge", accountId: "default", to: "1" };
  const deliver = (key: string, fields: object) =>
    t.gateway.channels.outbox.post({ id: "d1", key, route, text: "news", ...fields });
  const { sessionKey: key } = await bridge.dm("1", "hello");
  return { ...bridge, key, deliver, idle: () => t.gateway.channels.outbox.idle() };
}

test.each(["main", "per-peer", "per-channel-peer"])(
  "under %s, docking moves one sender's replies, over resets and restarts, until they dock back",
  async (dmScope) => {
    const { t, dm, callback } = await testBridge({ session: { dmScope, identityLinks } });
    const { sessionId } = await dm("123", "hello");
    const here = { deliveredTo: { channel: "bridge", to: "123" } };
    const there = { deliveredTo: { channel: "other", to: "456" } };
    expect(await dm("123", "/Dock_Other@bot")).toMatchObject({ ...here, status: "ok" });
    expect(await dm("123", "one")).toMatchObject({ ...there, sessionId });
    expect(await callback.received(1)).toMatchObject([
      {
        channel: "other",
        authorization: "Bearer other-token",
        to: "456",
        text: expect.stringContaining("one"),
      },
    ]);
    expect(await dm("9", "two")).toMatchObject({ deliveredTo: { channel: "bridge", to: "9" } });

    await dm("123", "/new");
    await t.restart();
    expect(await dm("123", "three")).toMatchObject(there);
    expect(await dm("123", "/dock-bridge")).toMatchObject(here);
    expect(await dm("123", "four")).toMatchObject(here);
  },
);

test("docking is refused with the reason, and never reaches the model", async () => {
  const { t, dm, group, admin } = await testBridge({ session: { identityLinks } });
  expect((await group("g", "/dock-other", { peerId: "123" })).reply).toContain(
    "only in a direct chat",
  );
  expect((await dm("5", "/dock-other")).reply).toContain("linked");
  expect((await dm("9", "/dock-other")).reply).toContain("no linked identity on other");
  expect((await dm("123", "/dock-irc")).reply).toContain('no channel "irc"');
  expect((await admin.say(await admin.thread(), "/dock-other")).error).toContain("direct chat");
  expect(t.model.requests).toEqual([]);
});

test("background output goes to a target, or to the last route where one person writes", async () => {
  const { t, dm, callback, idle } = await withOutput({ session: { dmScope: "main" } });
  async function output(text: string, delivery) {
    t.model.script(() => text);
    const turn = { agentId: "main", name: "Job", message: "Go", timeoutSeconds: 60, delivery };
    await t.gateway.hooks.run(turn);
    await expect.poll(() => t.gateway.stores.durable.runs.unfinished()).toEqual([]);
    await idle();
  }
  await output("news", "last");
  await output("NO_REPLY", "last");
  await dm("2", "hello");
  await output("for one of two", "last");
  await output("for a group", { channel: "other", to: "g" });
  await expect(output("", { channel: "irc", to: "g" })).rejects.toThrow("channel: ");
  expect(callback.posts).toMatchObject([
    { channel: "bridge", to: "1", text: "news" },
    { channel: "other", to: "g", text: "for a group" },
  ]);
});

test("a busy callback is tried again under the same id, and order is kept", async () => {
  const { key, deliver, callback, idle } = await withOutput();
  callback.answer = (response) => response.writeHead(callback.posts.length === 1 ? 503 : 200).end();
  await deliver(key, {});
  await deliver(key, { text: "the same id again" });
  await deliver(key, { id: "d2" });
  await idle();
  expect(callback.posts.map(({ id }) => id)).toEqual(["d1", "d1", "d2"]);
});

test.each([
  ["failed", "answered 404", (response) => response.writeHead(404).end()],
  ["unknown", "may have arrived", (response) => response.destroy()],
])(
  "a delivery that is %s is shown, and sent again only when an admin says so",
  async (status, cause, answer) => {
    const { t, key, deliver, callback, admin, idle } = await withOutput();
    callback.answer = answer;
    await deliver(key, {});
    await idle();
    await t.restart();
    await idle();
    const undelivered = await admin.api.channels.undelivered.query();
    expect(undelivered).toMatchObject([
      { id: "d1", status, cause: expect.stringContaining(cause) },
    ]);
    expect(JSON.stringify([undelivered, t.logs])).not.toContain("news");
    expect(callback.posts).toHaveLength(1);

    callback.answer = (response) => response.end();
    await admin.api.channels.settle.mutate({ id: "d1", resend: true });
    await idle();
    expect(callback.posts[1]).toEqual(callback.posts[0]);
    expect(await admin.api.channels.undelivered.query()).toEqual([]);
  },
);

test("after a crash, what was being sent is unknown and what waited is sent", async () => {
  const { t, key, callback, admin, idle } = await withOutput();
  const route = { channel: "bridge", accountId: "default", to: "1" };
  for (const status of ["sending", "pending"] as const) {
    const left = { key, route, text: "news", partsSent: 0, cause: null, createdAt: t.clock.now() };
    await t.gateway.stores.durable.deliveries.add({ ...left, id: status, status });
  }
  await t.restart();
  await idle();
  expect(callback.posts).toMatchObject([{ id: "pending" }]);
  expect(await admin.api.channels.undelivered.query()).toMatchObject([
    { id: "sending", status: "unknown" },
  ]);

  t.clock.advance(8 * DAY);
  await t.gateway.maintenance.sweep();
  expect(await admin.api.channels.undelivered.query()).toEqual([]);
});

test("the reply to a turn that a restart cut off goes to the callback", async () => {
  const { t, dm, callback, holdNextReply } = await testBridge();
  const { asked } = holdNextReply();
  const request = dm("1", "kumquat", { threadId: "7" }).catch(() => null);
  await asked;
  await t.restart();
  await request;
  expect(await callback.received(1)).toMatchObject([
    { to: "1", threadId: "7", text: expect.stringContaining("kumquat") },
  ]);
});

test("a changed channel restarts without a restart of the gateway", async () => {
  const { t, key, deliver, callback, admin, idle } = await withOutput();
  t.configure({
    channels: { bridge: { callbackUrl: `${callback.url}/moved` }, other: { enabled: false } },
  });
  await deliver(key, {});
  await idle();
  expect(callback.posts).toMatchObject([{ channel: "moved" }]);
  expect(await admin.api.channels.list.query()).toMatchObject([
    { state: "connected" },
    { state: "off" },
  ]);
});
