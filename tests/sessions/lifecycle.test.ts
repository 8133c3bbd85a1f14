import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { OPERATOR } from "../../server/core/actor";
import { userMessage } from "../../server/core/messages";
import { DAY, MINUTE, testBridge } from "../support/bridge";
import { takeTurn } from "../support/runs";

const KEY = "agent:main:bridge:direct:1";
const daily = { mode: "daily", atHour: 4, timezone: "UTC" };

async function chat(session = {}, rest = {}) {
  const bridge = await testBridge({ session, ...rest });
  const { t, dm } = bridge;
  return {
    ...bridge,
    say: (text: string) => dm("1", text),
    /** The session that a message at this time lands in. */
    async idAt(time: string, fields = {}) {
      t.clock.set(time.includes("T") ? time : `2030-02-01T${time}Z`);
      return (await dm("1", "hello", fields)).sessionId;
    },
    async heartbeat() {
      const message = { ...userMessage("heartbeat"), synthetic: true };
      const beat = { origin: "heartbeat", principals: [{ kind: "heartbeat" }], message };
      expect(await takeTurn(t, KEY, "", beat)).toMatchObject({ status: "ok" });
    },
    notice: (text: string) =>
      t.gateway.stores.durable.systemEvents.add(KEY, { text, at: t.clock.now() }),
  };
}

describe("resets", () => {
  test.each([
    [{}, "03:50", "2031-01-01T00:00Z", "same"],
    [{ reset: daily }, "03:50", "04:00", "new"],
    [{ reset: daily }, "04:00", "2030-02-02T03:59Z", "same"],
    [{ reset: { ...daily, idleMinutes: 120 } }, "10:00", "12:30", "new"],
    [
      { reset: { idleMinutes: 60 }, resetByChannel: { bridge: { mode: "none" } } },
      "10:00",
      "2030-02-02T10:00Z",
      "same",
    ],
    [
      { reset: { ...daily, atHour: 2, timezone: "America/New_York" } },
      "2030-03-10T06:59Z",
      "2030-03-10T07:00Z",
      "new",
    ],
    [
      { reset: { ...daily, atHour: 2, timezone: "Europe/Berlin" } },
      "2030-10-27T00:00Z",
      "2030-10-27T01:00Z",
      "same",
    ],
  ])("%j: messages at %s and %s are in the %s session", async (session, first, second, result) => {
    const { idAt } = await chat(session);
    expect((await idAt(first)) === (await idAt(second)) ? "same" : "new").toBe(result);
  });

  test.each([
    ["11:00", true],
    ["11:01", false],
  ])(
    "a heartbeat at 10:50 does not postpone an idle reset: at %s, same is %s",
    async (time, same) => {
      const { t, idAt, heartbeat, admin } = await chat({ reset: { idleMinutes: 60 } });
      const first = await idAt("10:00");
      const start = t.clock.now();
      t.clock.advance(50 * MINUTE);
      await heartbeat();
      expect(await admin.row(KEY)).toMatchObject({
        sessionStartedAt: start,
        lastInteractionAt: start,
        updatedAt: t.clock.now(),
      });
      expect((await idAt(time)) === first).toBe(same);
    },
  );

  test("heartbeats past the hour neither reset nor prevent it, and the chat shows the reset", async () => {
    const { t, idAt, say, heartbeat, notice, admin, prompt } = await chat({ reset: daily });
    const first = await idAt("10:00");
    expect((await say("/status")).reply).toContain("Next reset: 2030-02-02 04:00 UTC");
    t.clock.advance(DAY);
    await heartbeat();
    await notice("kumquat");
    expect(await admin.row(KEY)).toMatchObject({ sessionId: first });

    expect((await say("morning")).sessionId).not.toBe(first);
    expect(prompt()).not.toContain("kumquat");
    const page = await admin.api.chat.history.query({ key: KEY });
    expect(page.entries[0]).toMatchObject({
      type: "notice",
      text: expect.stringContaining("new day"),
    });
    expect(page.previous).toMatchObject({ sessionId: first, endReason: "daily" });
  });

  test.each([
    ["hello", false],
    ["/status", false],
    ["hello", true],
  ])("the sender of %s is told once of the new session (verbose: %s)", async (text, verbose) => {
    const { t, dm, callback } = await chat({ dmScope: "main", reset: { idleMinutes: 5 } });
    await dm("1", "hello");
    if (verbose) await dm("1", "/verbose on");
    t.clock.advance(6 * MINUTE);
    await dm("2", text);
    await t.gateway.channels.outbox.idle();
    expect(callback.posts).toMatchObject([
      { to: "2", text: "The chat was idle, so a new session has started." },
    ]);
  });

  test("/new in a session that has expired starts one session, not two", async () => {
    const { t, say, admin } = await chat({ reset: daily });
    await say("hello");
    t.clock.advance(DAY);
    await say("/new");
    const transcripts = await admin.api.sessions.transcripts.query({ key: KEY });
    expect(transcripts.map(({ endReason }) => endReason)).toEqual(["reset", null]);
  });

  test("/status counts itself as an interaction when it names the next reset", async () => {
    const { t, idAt, say } = await chat({ reset: { idleMinutes: 60 } });
    const first = await idAt("10:00");
    t.clock.advance(30 * MINUTE);
    expect((await say("/status")).reply).toContain("Next reset: 2030-02-01 11:30 UTC");
    expect(await idAt("11:30")).toBe(first);
  });

  test("a /compact that ends after a later message does not turn the idle clock back", async () => {
    const { idAt, say, holdNextReply } = await chat({ reset: { idleMinutes: 60 } });
    const first = await idAt("10:00");
    const { asked, release } = holdNextReply();
    const compacted = say("/compact");
    await asked;
    await idAt("10:02");
    release();
    expect((await compacted).reply).toContain("Compaction done");
    expect(await idAt("11:01")).toBe(first);
  });

  test("nor does a message that takes its turn after a later command", async () => {
    const { t, idAt, say, holdNextReply, admin } = await chat({ reset: { idleMinutes: 60 } });
    const first = await idAt("10:00");
    const { asked, release } = holdNextReply();
    const answers = [say("slow")];
    await asked;
    const watcher = await admin.watch("chat.events", { key: KEY });
    answers.push(say("waiting"));
    await watcher.until((event) => event.queued?.length === 1);
    t.clock.advance(2 * MINUTE);
    await say("/status");
    release();
    await Promise.all(answers);
    expect(await idAt("11:01")).toBe(first);
  });

  test("a turn that runs across the hour ends in the session that it began in", async () => {
    const { t, idAt, say, holdNextReply, admin } = await chat({ reset: daily });
    const sessionId = await idAt("03:58");
    const { asked, release } = holdNextReply();
    const slow = say("slow");
    await asked;
    const watcher = await admin.watch("chat.events", { key: KEY });
    const next = idAt("04:01");
    await watcher.until((event) => event.queued?.length === 1 && event.type === "queue.changed");
    release();
    expect(await slow).toMatchObject({ status: "ok", sessionId });
    expect(await next).not.toBe(sessionId);
    expect((await admin.api.chat.history.query({ key: KEY, sessionId })).entries).toHaveLength(4);
    expect(t.model.requests.at(-1).messages).toHaveLength(1);
  });

  test("in a session that channels share, the policy is that of the message's channel", async () => {
    const { idAt } = await chat({ dmScope: "main", resetByChannel: { other: { idleMinutes: 5 } } });
    const first = await idAt("10:00", { channel: "other" });
    expect(await idAt("11:00")).toBe(first);
    expect(await idAt("12:00", { channel: "other" })).not.toBe(first);
  });

  test("/new keeps the label and the model, and the earlier transcript stays within reach", async () => {
    const { t, say, admin, prompt } = await chat();
    const { sessionId } = await say("kumquat");
    await admin.api.sessions.patch.mutate({ key: KEY, label: "Fruit", model: "test/small" });
    t.clock.advance(MINUTE);
    await say("/RESET@tacet_bot");
    const fresh = {
      label: "Fruit",
      model: "test/small",
      compactionCount: 0,
      sessionStartedAt: t.clock.now(),
    };
    expect(await admin.row(KEY)).toMatchObject(fresh);
    await say("/new test/main what did I say?");
    expect(t.model.requests.at(-1)).toMatchObject({
      model: "main",
      messages: [{ text: expect.stringMatching(/what did I say\?$/) }],
    });
    expect(prompt()).not.toContain("kumquat");

    expect(await admin.api.sessions.transcripts.query({ key: KEY })).toHaveLength(3);
    const { results } = await admin.api.sessions.search.query({ query: "kumquat", key: KEY });
    expect(results[0]).toMatchObject({ sessionId });
    const { entries } = await admin.api.chat.history.query({ key: KEY, sessionId });
    const fork = await admin.api.sessions.fork.mutate({ key: KEY, entryId: entries[1].id });
    await admin.say(fork.key, "go on");
    expect(prompt()).toContain("kumquat");
    expect(fs.readdirSync(t.gateway.state.archives("main"))).toContain(
      `${sessionId}.jsonl.reset.2030-01-15T12-01-00.000Z`,
    );
  });
});

test("the newest twenty notices lead the next turn, once", async () => {
  const { t, say, notice } = await chat();
  await say("hello");
  for (let i = 1; i <= 22; i++) await notice(`event ${i}`);
  await say("news?");
  const lines = t.model.requests.at(-1).lastUserText.match(/^System: .*$/gm);
  expect([lines.length, lines[0]]).toEqual([20, "System: [2030-01-15T12:00:00.000Z] event 3"]);
  await say("more?");
  expect(t.model.requests.at(-1).lastUserText).not.toContain("System:");
});

test("commands answer on a channel, in any case, and never reach the model", async () => {
  const { t, say, prompt } = await chat();
  for (const [command, answer] of [
    ["/Status@tacet_bot", "🧹 Compactions: 0"],
    ["/context list", "System prompt: "],
    ["/MODEL test/small", "Model: test/small"],
    ["/model default", "Model: test/main"],
    ["/model nope/nope", "nope"],
    ["/verbose ON", "Verbose: on"],
    ["/queue sideways", "Choose one of followup, collect, interrupt"],
    ["/pin the door code is 4711", "1. the door code is 4711"],
    ["/unpin 1", "Nothing is pinned"],
    ["/stop", "Nothing was running"],
    ["/compact", "skipped"],
    ["/help", "/dock-<channel>"],
  ]) {
    expect((await say(command)).reply).toContain(answer);
  }
  expect(t.model.requests).toEqual([]);
  await say("/etc/hosts is a file");
  expect(t.model.requests[0].messages).toHaveLength(1);
  expect(prompt()).not.toContain("4711");
});

test("facts that are pinned and unpinned at the same moment all take effect", async () => {
  const { t, say, admin } = await chat();
  await say("/pin old");
  // Past the door, since requests over HTTP seldom overlap when each is this quick.
  const send = (text) => t.gateway.chat.send(OPERATOR, KEY, userMessage(text));
  await Promise.all(["/pin a", "/pin b", '/unpin "old"', "/pin c"].map(send));
  expect((await admin.row(KEY)).pins.toSorted()).toEqual(["a", "b", "c"]);
});

test("an archived session takes no message until it is unarchived", async () => {
  const { say, admin } = await chat();
  await say("hello");
  await admin.api.sessions.patch.mutate({ key: KEY, archived: true });
  expect(await say("hello")).toMatchObject({
    code: 409,
    error: { message: expect.stringContaining("archived") },
  });
  await admin.api.sessions.patch.mutate({ key: KEY, archived: false });
  expect(await say("hello")).toMatchObject({ status: "ok" });
});

describe("messages that arrive during a reply", () => {
  async function busy(queue: object, session = {}) {
    const bridge = await chat(session, { messages: { queue } });
    const { sessionKey: key } = await bridge.say("/status");
    const { asked, release } = bridge.holdNextReply();
    const answers = [bridge.say("one")];
    await asked;
    const watcher = await bridge.admin.watch("chat.events", { key });
    async function queueUp(text: string, peerId = "1") {
      answers.push(bridge.dm(peerId, text));
      await watcher.until((event) => event.queued?.some((run) => run.text === text));
    }
    const asks = () =>
      bridge.t.model.requests.map((r) => r.lastUserText.match(/one|two|three|four/g).join("+"));
    return { ...bridge, queueUp, release, asks, answers: () => Promise.all(answers) };
  }

  test("each gets its own turn, up to the cap", async () => {
    const { queueUp, say, release, answers, asks } = await busy({ cap: 2 });
    await queueUp("two");
    await queueUp("three");
    expect(await say("four")).toMatchObject({
      code: 429,
      error: { message: expect.stringContaining("messages.queue.cap") },
    });
    release();
    await answers();
    expect(asks()).toEqual(["one", "two", "three"]);
  });

  test("are collected by where their reply goes, and that reply is delivered once", async () => {
    const { queueUp, release, answers, asks } = await busy(
      { mode: "collect" },
      { dmScope: "main" },
    );
    await queueUp("two");
    await queueUp("three", "2");
    await queueUp("four");
    release();
    expect((await answers()).map(({ deliveredTo }) => deliveredTo?.to)).toEqual([
      "1",
      "1",
      "2",
      undefined,
    ]);
    expect(asks()).toEqual(["one", "two+four", "three"]);
  });

  test("interrupt it, when the session asks for that", async () => {
    const { say, answers } = await busy({});
    await say("/queue interrupt");
    expect(await say("two")).toMatchObject({ status: "ok" });
    expect(await answers()).toMatchObject([{ status: "aborted", reply: null }]);
  });

  test("are dropped with it by /stop", async () => {
    const { queueUp, say, answers, asks } = await busy({});
    await queueUp("two");
    expect((await say("/stop")).reply).toBe("Stopped.");
    expect(await answers()).toMatchObject([{ status: "aborted" }, { status: "aborted" }]);
    expect(asks()).toEqual(["one"]);
  });
});
