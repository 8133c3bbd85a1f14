import { expect, test } from "vitest";
import { testThread } from "../../tests/support/gateway";
import { messageEntry } from "../core/entries";
import { HistoryCache } from "./history-cache";

async function setUp(incognito = false) {
  const { t, ana, key } = await testThread({ incognito });
  const { sessions } = t.gateway;
  const readings = new HistoryCache(t.gateway);
  const read = async () => (await readings.read(await sessions.load(key))).entries;
  return { ana, key, sessions, readings, read };
}

test("a second reading keeps the entries of the first, and adds what is new", async () => {
  const { ana, key, read } = await setUp();
  await ana.say(key, "One");
  const first = await read();
  await ana.say(key, "Two");
  const second = await read();
  expect([first.length, second.length]).toEqual([2, 4]);
  expect(second[0]).toBe(first[0]);
});

test.each(["reset", "delete"])("nothing of an incognito thread outlasts its %s", async (end) => {
  const { ana, key, sessions, readings } = await setUp(true);
  await ana.say(key, "marmalade");
  const session = await sessions.load(key);
  expect((await readings.read(session)).entries).toHaveLength(2);
  await ana.api.sessions[end].mutate({ key });
  expect((await readings.read(session)).entries).toEqual([]);
});

test.each([
  [1, true],
  [20, false],
])("with %i MB of images from before a compaction, a history is kept: %s", async (mb, isKept) => {
  const { key, sessions, read } = await setUp();
  const image = { type: "image", mimeType: "image/png", data: "A".repeat(mb * 1024 * 1024) };
  const entry = messageEntry({ role: "user", content: [image] }, 0);
  await sessions.append(await sessions.load(key), entry, { activeBytes: 0 });
  expect((await read())[0] === (await read())[0]).toBe(isKept);
});
