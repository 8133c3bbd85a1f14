import { expect, test } from "vitest";
import { testBridge } from "../support/bridge";
import { testThread } from "../support/gateway";
import { noticesOf } from "../support/long-chat";

/** Holds the reply to the next request until the returned function gives it. */
function holdReply({ model }) {
  let give;
  const reply = new Promise((resolve) => (give = resolve));
  model.script(() => (model.script(() => undefined), reply));
  return give;
}

const stored = (t) => t.gateway.stores.durable.runs.unfinished();

test.each([
  ["disabled", { disabled: true }, "The account of ben is disabled."],
  ["made a viewer", { role: "viewer" }, "The account of ben may only read."],
])(
  "the waiting message of someone who is %s never reaches the model",
  async (_, change, reason) => {
    const { t, ana, key } = await testThread();
    const ben = await t.person("ben");
    await ana.api.sessions.patch.mutate({ key, visibility: "team" });
    const release = holdReply(t);
    await Promise.all([t.model.nextRequest(), ana.api.chat.send.mutate({ key, message: "First" })]);
    await ben.api.chat.send.mutate({ key, message: "kumquat" });
    await ana.api.chat.send.mutate({ key, message: "quince" });

    await t.operator.api.users.update.mutate({ username: "ben", ...change });
    release("Done.");
    await ana.say(key, "Last");

    const { text } = t.model.requests.at(-1);
    expect([text.includes("kumquat"), text.includes("quince")]).toEqual([false, true]);
    expect(await noticesOf(ana, key)).toEqual([
      `${reason} This message was not answered:\n\nkumquat`,
    ]);
  },
);

test("the turn of someone who is disabled calls no further tool, also after a restart", async () => {
  const { t, ana, key } = await testThread();
  const release = holdReply(t);
  await Promise.all([t.model.nextRequest(), ana.api.chat.send.mutate({ key, message: "Go" })]);
  await t.operator.api.users.update.mutate({ username: "ana", disabled: true });
  release({ toolCalls: [{ name: "write", arguments: { path: "MEMORY.md", content: "x" } }] });
  await expect.poll(() => stored(t)).toEqual([]);
  expect(JSON.stringify(await t.operator.entries(key))).not.toContain("Saved.");

  const ben = await t.person("ben");
  const other = await ben.thread();
  holdReply(t);
  await Promise.all([
    t.model.nextRequest(),
    ben.api.chat.send.mutate({ key: other, message: "Go" }),
  ]);
  await t.operator.api.users.update.mutate({ username: "ben", disabled: true });
  await t.restart();
  await expect.poll(() => stored(t)).toEqual([]);
  expect((await t.operator.entries(other)).at(-1).message.errorMessage).toContain("disabled");
  expect(t.model.requests).toHaveLength(2);
});

test("a listener that throws changes nothing of a run's end", async () => {
  const { t, dm, callback } = await testBridge({
    session: { identityLinks: { ana: ["bridge:1", "other:2"] } },
  });
  await dm("1", "/dock-other");
  t.gateway.events.runs.on(() => {
    throw new Error("broken");
  });
  expect(await dm("1", "Hello")).toMatchObject({ status: "ok" });
  expect(await callback.received(1)).toMatchObject([{ to: "2", text: "You said: Hello" }]);
  expect(await stored(t)).toEqual([]);
});

/** Makes the outbox refuse every row, as a failing disk might, until the result is called. */
async function breakOutbox(t) {
  const { db } = t.gateway.stores.durable;
  await db.$executeRawUnsafe(
    "CREATE TEMP TRIGGER broken BEFORE INSERT ON Delivery BEGIN SELECT RAISE(FAIL, 'broken'); END",
  );
  return () => db.$executeRawUnsafe("DROP TRIGGER broken");
}

test("a run whose end cannot be stored stays whole, and its reply is delivered once after a restart", async () => {
  const { t, admin, callback } = await testBridge();
  const schedule = { kind: "every", everyMs: 3_600_000 };
  const job = { name: "Job", message: "Go", schedule, delivery: { channel: "bridge", to: "1" } };
  const { id } = await admin.api.cron.add.mutate(job);
  t.model.script(() => "News.");
  await breakOutbox(t);
  await admin.api.cron.run.mutate({ id });
  await expect.poll(() => t.logs.join()).toContain("a run's end was not stored");
  expect(await admin.api.tasks.list.query()).toMatchObject([{ status: "running" }]);
  expect(await admin.api.cron.list.query()).toMatchObject([{ lastRun: null }]);

  await t.restart();

  expect(await callback.received(1)).toMatchObject([{ text: "News." }]);
  expect(await admin.api.tasks.list.query()).toMatchObject([{ status: "succeeded" }]);
  expect(await admin.api.cron.list.query()).toMatchObject([{ lastRun: { status: "succeeded" } }]);
  expect(t.model.requests).toHaveLength(1);
});

test("a run that a later turn has overtaken is never given that turn's reply", async () => {
  const { t, admin, post, callback } = await testBridge({ session: { dmScope: "main" } });
  const release = holdReply(t);
  const hangUp = new AbortController();
  const asked = t.model.nextRequest();
  const request = post(
    { chatType: "direct", peerId: "7", text: "Mine" },
    { signal: hangUp.signal },
  );
  await asked;
  hangUp.abort();
  await request.catch(() => {});
  const feed = await admin.watch("chat.events", { key: "agent:main:main" });
  const { runId } = await admin.api.chat.send.mutate({
    key: "agent:main:main",
    message: "A secret",
  });
  await breakOutbox(t);
  release("For the sender.");
  await feed.until((event) => event.runId === runId && event.result);

  await t.restart();

  expect(await callback.received(1)).toMatchObject([
    { to: "7", text: expect.stringContaining("Send it again") },
  ]);
  expect(await stored(t)).toEqual([]);
});

test("a run that waits for another session gives up its place meanwhile", async () => {
  const config = {
    agents: { defaults: { maxConcurrent: 1 } },
    tools: { sessions: { visibility: "agent" } },
  };
  const { t, ana, key } = await testThread({ config });
  const sessionKey = await ana.thread();
  let states;
  t.model.script(async ({ lastUserText, messages }) => {
    if (messages.at(-1).role === "tool") return messages.at(-1).text;
    if (lastUserText === "Go")
      return {
        toolCalls: [{ name: "sessions_send", arguments: { sessionKey, message: "Well?" } }],
      };
    states = (await stored(t)).map(({ origin, state }) => `${origin} ${state}`);
    return "All well.";
  });
  expect(await ana.say(key, "Go")).toMatchObject({ reply: "All well." });
  expect(states).toEqual(["message waiting", "session running"]);
});
