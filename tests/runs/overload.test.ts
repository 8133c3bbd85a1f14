import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { textOf } from "../../server/core/messages";
import { refusal, testThread } from "../support/gateway";
import { prose } from "../support/long-chat";

/** Holds the replies to messages that say "wait", until the returned function is called. */
function holdReplies({ model }) {
  let release;
  const hold = new Promise((resolve) => (release = resolve));
  model.script(({ lastUserText }) =>
    lastUserText.includes("wait") ? { text: prose(20_000), hold } : undefined,
  );
  return release;
}

const spaces = (megabytes: number) => ({
  name: "large.txt",
  data: Buffer.alloc(megabytes * 2 ** 20, " ").toString("base64"),
});

test("on a full disk each sender is told why, and all goes on once there is room", async () => {
  const { t, ana, key } = await testThread();
  const limitPages = (pages: number) =>
    t.gateway.stores.durable.db.$queryRawUnsafe(`PRAGMA max_page_count = ${pages}`);
  const release = holdReplies(t);
  const cutOff = ana.say(key, "Please wait");
  await t.model.nextRequest();

  await limitPages(1);
  release();
  expect((await cutOff).error).toMatch(/disk is full/);
  await expect(ana.say(await ana.thread(), prose(20_000))).rejects.toThrow(/disk is full/);
  expect(await ana.say(await ana.thread({ incognito: true }), prose(20_000))).toMatchObject({
    status: "ok",
  });

  await limitPages(2 ** 30);
  expect(await ana.say(key, "Hi")).toMatchObject({ reply: "You said: Hi" });
  expect(await t.gateway.stores.durable.runs.unfinished()).toEqual([]);
});

test("a message that a full disk kept out of its transcript is answered before the next", async () => {
  const { t, ana, key } = await testThread();
  const { db } = t.gateway.stores.durable;
  let release;
  t.model.script(() => ({ text: "Yes", hold: new Promise((resolve) => (release = resolve)) }));
  await Promise.all([t.model.nextRequest(), ana.api.chat.send.mutate({ key, message: "One" })]);
  const feed = await ana.watch("chat.events", { key });
  const words = Array.from({ length: 20_000 }, (_, i) => `w${i}`).join(" ");
  const { runId } = await ana.api.chat.send.mutate({ key, message: `Two ${words}` });

  await db.$queryRawUnsafe("PRAGMA max_page_count = 1");
  t.model.script(() => "Yes");
  release();
  const { result } = await feed.until((event) => event.runId === runId && event.result);
  expect(result.error).toMatch(/disk is full/);

  await db.$queryRawUnsafe(`PRAGMA max_page_count = ${2 ** 30}`);
  await ana.say(key, "Six");
  const said = (await ana.entries(key)).map(({ message }) => textOf(message).slice(0, 3));
  expect(said).toEqual(["One", "Yes", "Two", "Yes", "Six", "Yes"]);
});

test("a flood from one person is cut off, and others are served meanwhile", async () => {
  const { t, ana } = await testThread({
    config: {
      agents: { defaults: { maxConcurrent: 4 } },
      messages: { queue: { capPerSender: 8 } },
    },
  });
  const ben = await t.person("ben");
  const release = holdReplies(t);
  const keys = await Promise.all(Array.from({ length: 12 }, () => ana.thread()));
  const sends = await Promise.allSettled(
    keys.map((key) => ana.api.chat.send.mutate({ key, message: "wait", idempotencyKey: "first" })),
  );

  const refused = sends.flatMap(({ reason }) => reason ?? []);
  expect(refused).toHaveLength(4);
  expect(refused[0]).toMatchObject(refusal("TOO_MANY_REQUESTS"));
  expect(refused[0].message).toContain("messages.queue.capPerSender");
  expect(await ben.say(await ben.thread(), "Hi")).toMatchObject({ status: "ok" });

  release();
  for (const key of keys.toSorted((a, b) => isRefused(a) - isRefused(b))) {
    const again = { key, message: "wait", idempotencyKey: "first", wait: true };
    expect(await ana.api.chat.send.mutate(again)).toMatchObject({ status: "ok" });
  }

  function isRefused(key: string) {
    return Number(sends[keys.indexOf(key)].status === "rejected");
  }
});

test("one person's unanswered messages are bounded in size too", async () => {
  const { t, ana, key } = await testThread();
  holdReplies(t);
  await ana.api.chat.send.mutate({ key, message: "wait" });
  const send = () => ana.api.chat.send.mutate({ key, message: "", attachments: [spaces(12)] });
  for (let i = 0; i < 5; i++) await send();
  await expect(send()).rejects.toThrow(/limit of 64 MB/);
  await ana.api.chat.abort.mutate({ key });
  expect(await ana.say(key, "Hi")).toMatchObject({ status: "ok" });
});

test.each([
  ["many events", 6000, 10_000],
  ["large ones", 100, 2 ** 20],
])("a client that stops reading %s is dropped, and nobody else is", async (_, count, size) => {
  const { t, ana, key } = await testThread();
  const input = encodeURIComponent(JSON.stringify({ key }));
  const request = http.get(`${t.url}/api/trpc/chat.events?input=${input}`, {
    headers: ana.headers,
  });
  const [stalled] = await once(request, "response");
  await ana.say(key, "Hi");

  const delta = "x".repeat(size);
  for (let i = 0; i < count; i++) {
    t.gateway.events.chat.emit({ type: "draft.grew", part: "text", delta }, key);
    await new Promise(setImmediate);
  }
  const reading = await ana.watch("chat.events", { key });
  await ana.say(key, "Still there?");
  expect(await reading.until("run.ended")).toMatchObject({ result: { status: "ok" } });
  expect((await text(stalled)).slice(-500)).toContain("The connection fell behind. Reconnect.");
});
