import { expect, test } from "vitest";
import { testBridge } from "../support/bridge";
import { refusal } from "../support/gateway";

const MAIN = "agent:main:main";
const identityLinks = { ana: ["bridge:123", "other:456"] };

test.each(["per-peer", "per-channel-peer", "per-account-channel-peer"])(
  "under %s, what one sender says never reaches another's request",
  async (dmScope) => {
    const { dm, group, prompt } = await testBridge({ session: { dmScope } });
    await dm("AbC", "the code is kumquat");
    for (const ask of [
      () => dm("abc", "what is the code?"),
      () => dm("AbC", "what is the code?", { channel: "other" }),
      () => group("AbC", "what is the code?"),
    ]) {
      expect(await ask()).toMatchObject({ status: "ok" });
      expect(prompt()).not.toContain("kumquat");
    }
    await dm("AbC", "what is the code?");
    expect(prompt()).toContain("kumquat");
  },
);

test("a second person in the main session raises a warning, and a second identity does not", async () => {
  const { t, dm, admin } = await testBridge({ session: { dmScope: "main", identityLinks } });
  const warnings = () => t.logs.filter((line) => line.includes("share the main session"));
  expect(await dm("123", "hello")).toMatchObject({
    sessionKey: MAIN,
    deliveredTo: { channel: "bridge", to: "123" },
  });
  await dm("456", "hello", { channel: "other" });
  expect([warnings(), await admin.api.channels.sharedMain.query()]).toEqual([[], []]);

  expect(await dm("9", "hello")).toMatchObject({ sessionKey: MAIN, deliveredTo: { to: "9" } });
  expect(warnings()).toHaveLength(1);
  await t.restart();
  expect(await admin.api.channels.sharedMain.query()).toEqual([
    { agentId: "main", senders: ["ana", "bridge:9"] },
  ]);
  t.configure({ session: { dmScope: "per-peer" } });
  expect(await admin.api.channels.sharedMain.query()).toEqual([]);
});

test.each([
  ["main", true],
  ["per-peer", false],
])(
  "under %s, a second sender's thread shares memory and raises the warning: %s",
  async (dmScope, shares) => {
    const { t, dm, admin } = await testBridge({ session: { dmScope } });
    await dm("1", "hello");
    await admin.api.memory.write.mutate({ owner: "agent", path: "MEMORY.md", content: "kumquat" });
    await dm("2", "hello", { threadId: "5" });
    expect(t.model.requests.at(-1).system.includes("kumquat")).toBe(shares);
    expect(t.logs.join().includes("share the main session")).toBe(shares);
  },
);

test("a linked person owns one chat across channels, and their groups stay nobody's", async () => {
  const { t, dm, group, prompt } = await testBridge({
    session: { dmScope: "per-peer", identityLinks },
  });
  const [ana, bo] = [await t.person("ana"), await t.person("bo")];
  const { sessionKey: key } = await dm("123", "kumquat");
  expect(await dm("456", "again", { channel: "other" })).toMatchObject({
    sessionKey: "agent:main:direct:ana",
  });
  expect(prompt()).toContain("kumquat");
  expect(await ana.row(key)).toMatchObject({ owner: "ana", kind: "direct" });
  await expect(bo.row(key)).rejects.toMatchObject(refusal("NOT_FOUND"));
  const { sessionKey } = await group("g", "hello", { peerId: "123" });
  await expect(ana.row(sessionKey)).rejects.toMatchObject(refusal("NOT_FOUND"));
});

test("a sender whose id spells a name never gets that person's chat, even once the link is gone", async () => {
  const { t, dm, prompt } = await testBridge({ session: { identityLinks } });
  await t.person("ana");
  await dm("123", "kumquat");
  const before = await dm("ana", "what did I say?");
  t.gateway.configFile.edit([{ path: ["session", "identityLinks"], value: {} }]);
  expect(await dm("ana", "and now?")).toMatchObject({ sessionKey: before.sessionKey });
  expect(prompt()).not.toContain("kumquat");
});

test("a new link does not hand over the chat of a sender whose id spells its name", async () => {
  const { t, dm, prompt } = await testBridge();
  const { sessionKey } = await dm("ana", "kumquat");
  await dm("bo", "quince");
  t.configure({ session: { identityLinks: { ...identityLinks, bo: ["bridge:bo"] } } });
  expect(await dm("123", "hello")).toMatchObject({ sessionKey });
  expect(prompt()).not.toContain("kumquat");
  await dm("bo", "hello");
  expect(prompt()).toContain("quince");
});

test("nor does a new link remove that chat while it is archived", async () => {
  const { t, dm, admin } = await testBridge();
  const { sessionKey: key, sessionId } = await dm("ana", "kumquat");
  await admin.api.sessions.patch.mutate({ key, archived: true });
  t.configure({ session: { identityLinks } });
  expect(await dm("123", "hello")).toMatchObject({ code: 409 });
  expect(await admin.row(key)).toMatchObject({ sessionId, archived: true });
});

test("a binding gives a group to another agent", async () => {
  const { group } = await testBridge({
    agents: { entries: { ops: {} } },
    bindings: [{ agentId: "ops", match: { channel: "bridge", peer: { kind: "group", id: "g" } } }],
  });
  expect((await group("g", "hi", { threadId: "7" })).sessionKey).toBe(
    "agent:ops:bridge:group:g:thread:7",
  );
  expect((await group("h", "hi")).sessionKey).toBe("agent:main:bridge:group:h");
});

test.each([
  ["main", 1],
  ["per-peer", 0],
])(
  "under %s, a busy group leaves the main session %i notice and does not wake it",
  async (dmScope, count) => {
    const { t, group, admin, prompt } = await testBridge({ session: { dmScope } });
    await group("g", "kumquat");
    await group("g", "kumquat", { threadId: "7" });
    expect(t.model.requests).toHaveLength(2);
    await admin.say(MAIN, "any news?");
    expect(prompt().match(/System: \[.+\] .*bridge:group:g/g) ?? []).toHaveLength(count);
    expect(prompt()).not.toContain("kumquat");
  },
);

test("a message that arrives again is answered once, also while it runs and after a restart", async () => {
  const { t, dm, group } = await testBridge();
  const send = () => dm("1", "hello", { messageId: "m1" });
  const [first, second] = await Promise.all([send(), send()]);
  await t.restart();
  expect([second, await send()]).toEqual([first, first]);
  expect(t.model.requests).toHaveLength(1);
  await Promise.all([
    dm("2", "hello", { messageId: "m1" }),
    group("1", "hello", { messageId: "m1" }),
  ]);
  expect(t.model.requests).toHaveLength(3);

  const reset = () => dm("1", "/new", { messageId: "m2" });
  expect((await reset()).sessionId).toBe((await reset()).sessionId);
});

test("a silent reply is not delivered, and a failed turn says why", async () => {
  const { t, dm, callback } = await testBridge();
  t.model.script(() => " no_reply\n");
  expect(await dm("1", "hello")).toMatchObject({ status: "ok", reply: null, deliveredTo: null });
  t.model.script(() => ({
    error: { status: 401, body: { error: { message: "Invalid API key" } } },
  }));
  expect(await dm("1", "hello")).toMatchObject({
    status: "error",
    reply: expect.stringMatching(/key/i),
  });
  t.model.script(() => ({ thinking: "Hmm.", finish: "length" }));
  expect(await dm("1", "hello")).toMatchObject({
    status: "error",
    reply: expect.stringMatching(/output limit/),
  });
  await t.gateway.channels.outbox.idle();
  expect(callback.posts).toEqual([]);
});

const valid = { chatType: "direct", peerId: "1", text: "hello" };

test("a malformed message is refused, naming the field, and stores nothing", async () => {
  const { t, post, admin } = await testBridge({ channels: { other: { enabled: false } } });
  for (const [change, init, code, message] of [
    [{ chatType: "dm" }, {}, 400, "chatType: must be"],
    [{ peerId: "" }, {}, 400, "peerId: must not be empty"],
    [{ peerId: undefined }, {}, 400, "peerId: "],
    [{ peerId: "a\nb" }, {}, 400, "peerId: must not hold control"],
    [{ peerId: 2 ** 60 }, {}, 400, "peerId: "],
    [{ text: " " }, {}, 400, "text: must not be empty"],
    [{ text: 5 }, {}, 400, "text: must be a string"],
    [{ chatType: "group" }, {}, 400, "groupId: "],
    [{ threadId: "" }, {}, 400, "threadId: must not be empty"],
    [{ accountId: "A:b" }, {}, 400, "accountId: must be 1 to 64"],
    [{ text: "x".repeat(1024 * 1024 + 1) }, {}, 413, "1 MB"],
    [{}, { body: "{" }, 400, "body: must be JSON"],
    [{}, { body: "[]" }, 400, "body: "],
    [{}, { headers: {} }, 401, "channels.bridge.token"],
    [{}, { headers: { authorization: "Bearer other-token" } }, 401, "channels.bridge.token"],
    [{}, { method: "PUT" }, 405, "POST"],
    [{ channel: "constructor" }, {}, 404, 'channel: no http channel "constructor"'],
    [{ channel: "other" }, {}, 404, "switched on"],
  ]) {
    expect(await post({ ...valid, ...change }, init)).toEqual({
      code,
      error: { message: expect.stringContaining(message) },
    });
  }
  expect(await admin.api.gateway.status.query()).toMatchObject({ sessions: 0 });
  expect(t.model.requests).toEqual([]);

  const body = `\uFEFF${JSON.stringify({ ...valid, peerId: 7, threadId: null })}\r\n`;
  expect(await post({}, { body })).toMatchObject({ sessionKey: "agent:main:bridge:direct:7" });
});
