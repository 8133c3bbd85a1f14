import { expect, test } from "vitest";
import { testThread } from "../support/gateway";

const RESETS = {
  "/new": (t, ana, key) => ana.say(key, "/new"),
  "sessions.reset": (t, ana, key) => ana.api.sessions.reset.mutate({ key }),
  "an idle reset": (t, ana, key) => (t.clock.advance(3_600_000), ana.say(key, "/status")),
};

test.each(Object.entries(RESETS))("%s leaves the team nothing in the row", async (_, reset) => {
  const { t, ana, key } = await testThread({ config: { session: { reset: { idleMinutes: 30 } } } });
  const ben = await t.person("ben");
  await ana.say(key, "my zebra diagnosis");
  await ana.say(key, "/pin zebra pills");
  const fork = await ana.api.sessions.fork.mutate({ key });
  expect(fork).toMatchObject({ label: "my zebra diagnosis (fork)", pins: ["zebra pills"] });

  for (const each of [key, fork.key]) {
    await reset(t, ana, each);
    await ana.api.sessions.patch.mutate({ key: each, visibility: "team" });
    const row = await ben.row(each);
    expect(row).toMatchObject({ label: null, unread: false, totalTokens: 0 });
    expect(JSON.stringify(row)).not.toContain("zebra");
    await ana.say(each, "Lunch plans");
    expect(await ben.row(each)).toMatchObject({ label: "Lunch plans" });
  }
});

test("a chosen title stays, on its fork too", async () => {
  const { ana, key } = await testThread();
  await ana.say(key, "Budget");
  await ana.api.sessions.patch.mutate({ key, label: "Budget" });
  const fork = await ana.api.sessions.fork.mutate({ key });
  const labels = [];
  for (const each of [key, fork.key, await ana.thread({ label: "Given" })]) {
    await ana.say(each, "/new Something else");
    labels.push((await ana.row(each)).label);
  }
  expect(labels).toEqual(["Budget", "Budget (fork)", "Given"]);
});

test("a copy of an earlier transcript gets that transcript's title", async () => {
  const { ana, key } = await testThread();
  await ana.say(key, "First subject");
  const { id: entryId } = (await ana.entries(key)).at(-1);
  await ana.say(key, "/new Second subject");

  const fork = await ana.api.sessions.fork.mutate({ key, entryId });
  expect(fork.label).toBe("First subject (fork)");
  expect((await ana.api.sessions.restore.mutate({ key, entryId })).label).toBe("First subject");
  expect((await ana.api.sessions.reset.mutate({ key })).label).toBeNull();
});

test("the titles of format version 1 are told apart by their transcripts", async () => {
  const { t, ana } = await testThread();
  const keys = [];
  async function stored(label: string, ...messages: string[]) {
    const key = await ana.thread({ label });
    for (const message of messages) await ana.say(key, message);
    await t.gateway.stores.durable.sessions.update(key, { labelSource: "unknown" }, 1);
    keys.push(key);
  }
  await stored("Current words", "?!", "# Current words");
  await stored("Old words", "Old words", "/new New words");
  await stored("Old words (fork)", "New words");
  await stored("Lost words", "Lost words", "/new");
  await stored("Chosen", "Some words", "/new Other words");
  await stored("Chosen (fork)", "Other words");
  await t.restart();

  const rows = () => Promise.all(keys.map((key) => ana.row(key)));
  const labels = async () => (await rows()).map(({ label }) => label);
  const chosen = ["Chosen", "Chosen (fork)"];
  expect(await labels()).toEqual(["Current words", "New words", "New words", null, ...chosen]);
  for (const { updatedAt } of await rows()) expect(updatedAt).toBe(1);
  for (const key of keys) await ana.api.sessions.reset.mutate({ key });
  expect(await labels()).toEqual([null, null, null, null, ...chosen]);
});
