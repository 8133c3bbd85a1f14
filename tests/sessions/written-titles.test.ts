import { expect, test } from "vitest";
import { TITLE_PROMPT } from "../../server/sessions/title-writer";
import { plainTitle } from "../../server/sessions/titles";
import { testThread } from "../support/gateway";

const isTitle = ({ system }) => system === TITLE_PROMPT;

async function setUp(answer: () => unknown = () => "Zebra care", incognito = false) {
  const config = { agents: { defaults: { titles: { enabled: true } } } };
  const { t, ana, key } = await testThread({ config, incognito });
  const usage = { input: 10, output: 1 };
  t.model.script((request) => (isTitle(request) ? answer() : { text: "Give it hay.", usage }));
  const label = async (of = key) => (await t.gateway.titles.idle(), (await ana.row(of)).label);
  return { t, ana, key, label, asked: () => t.model.requests.filter(isTitle) };
}

test("a model titles a thread once, on the asker's bill, and the title goes with its transcript", async () => {
  const usage = { input: 500, output: 4 };
  const { t, ana, key, label, asked } = await setUp(() => ({ text: "Zebra care", usage }));
  const ben = await t.person("ben");
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  const feed = await ana.watch("sessions.events");

  await ben.say(key, `My zebra is ill. ${"word ".repeat(20_000)}`);
  await feed.until(({ session }) => session?.label === "Zebra care");
  await ana.say(key, "And water?");
  expect(await label()).toBe("Zebra care");
  expect(asked()).toMatchObject([{ model: "main", tools: [] }]);
  expect(asked()[0].text).toMatch(/My zebra is ill.*Give it hay/s);
  expect(asked()[0].tokens).toBeLessThan(1000);
  const used = async ({ api }) => (await api.auth.profile.query()).used;
  expect([await used(ana), await used(ben)]).toEqual([11, 515]);

  const fork = await ana.api.sessions.fork.mutate({ key });
  for (const each of [key, fork.key]) await ana.say(each, "/new");
  expect([fork.label, await label(), await label(fork.key)]).toEqual([
    "Zebra care (fork)",
    null,
    null,
  ]);
  feed.close();
});

test.each([
  ["a rename", (ana, key) => ana.api.sessions.patch.mutate({ key, label: "Hello" }), "Hello"],
  ["a reset", (ana, key) => ana.say(key, "/new"), null],
  ["another turn", (ana, key) => ana.say(key, "More"), "Zebra care"],
])("%s does not wait for a slow title, which overrides no choice", async (_, act, expected) => {
  let release;
  const slow = new Promise((resolve) => (release = resolve));
  const { t, ana, key, label } = await setUp(() => slow);
  await Promise.all([t.model.nextRequest(isTitle), ana.say(key, "Hello")]);
  await act(ana, key);
  release("Zebra care");
  expect(await label()).toBe(expected);
});

test("a failure leaves the first words, and a chosen title or the switch asks nobody", async () => {
  const error = { status: 500, body: { error: { message: "down" } } };
  const { t, ana, key, label, asked } = await setUp(() => ({ error }));
  expect(await ana.say(key, "First words")).toMatchObject({ status: "ok" });
  expect(await label()).toBe("First words");
  await ana.say(key, "More");
  await ana.say(await ana.thread({ label: "Chosen" }), "Hello");
  t.configure({ agents: { defaults: { titles: { enabled: false } } } });
  await ana.say(await ana.thread(), "Hello");
  await t.gateway.titles.idle();
  expect(asked()).toHaveLength(1);
});

test("a title is written from the version of the first message that was answered", async () => {
  const { t, ana, key, label, asked } = await setUp();
  const error = { status: 401, body: { error: { message: "bad key" } } };
  t.model.script(() => ({ error }));
  await ana.say(key, "My zebra is ill");
  const [{ id: entryId }] = await ana.entries(key);
  await ana.api.chat.edit.mutate({ key, entryId, message: "My walrus is ill", wait: true });
  await ana.api.chat.selectVersion.mutate({ key, entryId });

  t.model.script((request) => (isTitle(request) ? "Zebra care" : "Give it hay."));
  await ana.api.chat.regenerate.mutate({ key, wait: true });
  expect(await label()).toBe("Zebra care");
  expect(asked().map(({ text }) => text.match(/zebra|walrus/g))).toEqual([["zebra"]]);
});

test.each([
  [false, "other/tiny", "tiny"],
  [true, "other/tiny", "main"],
  [true, "test/small", "small"],
])("with incognito %s and %s configured, %s is asked", async (incognito, model, expected) => {
  const { t, ana, key, label, asked } = await setUp(undefined, incognito);
  t.configure({
    models: { providers: { other: { baseUrl: t.model.url, models: [{ id: "tiny" }] } } },
    agents: { defaults: { titles: { model } } },
  });
  await ana.say(key, "Hello");
  expect(await label()).toBe("Zebra care");
  expect(asked().map((request) => request.model)).toEqual([expected]);
});

test.each([
  ['"Zebra care."', "Zebra care"],
  ["Here is one:\r\n\r\n**Title:** Zebra care\r\nI hope it helps.", "Zebra care"],
  ["## `snake_case` in C#", "snake_case in C#"],
  ["「斑马的照顾」", "斑马的照顾"],
  ["Zebra\u202e\u0007care", "Zebra care"],
  ["z".repeat(100), `${"z".repeat(59)}…`],
  ["Prose goes on. ".repeat(20), undefined],
  ["NO_REPLY", undefined],
  [" ... ", undefined],
])("the answer %j gives the title %j", (answer, title) => {
  expect(plainTitle(answer)).toBe(title);
});
