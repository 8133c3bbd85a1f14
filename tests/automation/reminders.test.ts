import { expect, test } from "vitest";
import { HOUR, MINUTE, testAutomation } from "../support/automation";
import { refusal } from "../support/gateway";
import { takeTurn } from "../support/runs";
import { callTool, callTools, toolsOf } from "../support/tool-calls";

const DAY = 24 * HOUR;
const MONDAYS = { text: "Plan the week", when: "0 9 * * mon" };
const SOON = { text: "Stretch", when: "PT20M" };

/** It is Tuesday, 15 January 2030, at 12:00 UTC. */
async function setUp(config = {}) {
  const world = await testAutomation(config);
  const { t } = world;
  const ana = await t.person("ana");
  await ana.api.reminders.setTimeZone.mutate({ timeZone: "Europe/Istanbul", ifUnset: true });
  const key = await ana.thread({ label: "Plans" });
  return {
    ...{ ...world, ana, key },
    remind: (input, where = key) => callTool(t, where, "reminder", input),
    listed: (who = ana) => who.api.reminders.list.query(),
    fired: () => t.model.requests.filter(({ lastUserText }) => lastUserText.includes("[Reminder")),
  };
}

/** Has the model call the tool in every turn, and collects what it gave back. */
function callAlways(t, input) {
  const results: string[] = [];
  t.model.script(({ messages }) => {
    if (messages.at(-1).role === "user")
      return { toolCalls: [{ name: "reminder", arguments: input }] };
    results.push(messages.at(-1).text);
    return "Done.";
  });
  return results;
}

test("a reminder runs in its thread, in its person's zone, as them and on their bill", async () => {
  const { t, ana, key, pass, remind, listed, fired } = await setUp();
  await ana.api.reminders.setTimeZone.mutate({ timeZone: "UTC", ifUnset: true });
  expect(await remind(MONDAYS)).toContain("Mon 2030-01-21 09:00 Europe/Istanbul");
  const used = async () => (await ana.api.auth.profile.query()).used;
  const before = await used();

  await t.restart();
  await pass(Date.parse("2030-01-21T05:59:59Z") - t.clock.now());
  expect(fired()).toEqual([]);
  await pass(1000);
  expect((await ana.entries(key)).slice(-2)).toMatchObject([
    {
      message: { synthetic: true },
      principals: [{ kind: "person", personId: ana.actor.personId }],
    },
    { message: { content: [{ text: expect.stringContaining("Plan the week") }] } },
  ]);
  expect(await used()).toBeGreaterThan(before);

  await pass(22 * DAY);
  expect(fired()).toHaveLength(2);
  await ana.api.reminders.setTimeZone.mutate({ timeZone: "Pacific/Honolulu" });
  const nextRunAt = Date.parse("2030-02-18T19:00Z");
  expect(await listed()).toMatchObject([{ key, label: "Plans", nextRunAt, problem: null }]);
  await ana.say(key, "What day is it?");
  expect(t.model.requests.at(-1).system).toContain("Today is Mon Feb 11 2030");
});

test("times are read in the person's zone, and a bad one or one too many is refused", async () => {
  const { t, key, pass, listed, fired } = await setUp({ cron: { reminders: { maxPerPerson: 2 } } });
  const answers = {
    "next week": "five cron fields",
    "61 9 * * *": "five cron fields",
    "09:00": "five cron fields",
    "0 9 30 2 *": "no time to come",
    "0,5 9 * * *": "every 15 minutes at most",
    "2030-01-15T14:00": "It is now Tue 2030-01-15 15:00",
    "2030-01-15 16:00": "Tue 2030-01-15 16:00",
    pt20m: "Tue 2030-01-15 15:20",
    P1D: "can have 2 reminders",
  };
  const calls = Object.keys(answers).map((when) => ["reminder", { text: "Stretch", when }]);
  expect(await callTools(t, key, ...calls)).toEqual(
    Object.values(answers).map((text) => expect.stringContaining(text)),
  );
  await pass(HOUR);
  expect([fired().length, await listed()]).toEqual([2, []]);
});

test("people see and end only their own, and a shared thread lists no other's", async () => {
  const { t, ana, admin, remind, listed } = await setUp();
  await remind(MONDAYS);
  const [{ id }] = await listed();
  const [other, shared] = [await ana.thread(), await ana.thread()];
  await ana.api.sessions.patch.mutate({ key: shared, visibility: "team" });

  expect(await listed(admin)).toEqual([]);
  await expect(admin.api.reminders.end.mutate({ id })).rejects.toMatchObject(refusal("NOT_FOUND"));
  for (const where of [shared, await (await t.person("ben")).thread()]) {
    expect(await remind({}, where)).toContain("No reminders");
    expect(await remind({ cancel: id }, where)).toContain("no such reminder");
  }
  expect(await remind({}, other)).toContain("Plan the week");
  expect(await remind({ cancel: id }, other)).toBe("Ended.");
  expect(await listed()).toEqual([]);
});

test("none is set in incognito, by another session's agent, by a reminder or for two people", async () => {
  const { t, ana, admin, key, pass, remind, listed } = await setUp();
  expect(await remind(SOON, await ana.thread({ incognito: true }))).toContain("no tool named");
  await remind(SOON);
  const results = callAlways(t, SOON);
  await pass(20 * MINUTE);
  await takeTurn(t, key, "From elsewhere", { origin: "session" });
  const principals = [ana, admin].map(({ actor }) => ({
    kind: "person",
    personId: actor.personId,
  }));
  await takeTurn(t, key, "Together", { principals });
  expect(results).toEqual(Array(3).fill(expect.stringContaining("asks for one themselves")));
  expect(await listed()).toEqual([]);

  const isOffered = async () => (await toolsOf(t, key)).some(({ name }) => name === "reminder");
  expect(await isOffered()).toBe(true);
  t.configure({ cron: { reminders: { enabled: false } } });
  expect(await isOffered()).toBe(false);
});

test.each([
  [
    "is disabled",
    ({ admin }) => admin.api.users.update.mutate({ username: "ana", disabled: true }),
  ],
  [
    "is erased",
    ({ admin }) => admin.api.users.erase.mutate({ username: "ana", handOverTo: "root" }),
  ],
  ["deletes the thread", ({ ana, key }) => ana.api.sessions.delete.mutate({ key })],
])("it ends when its person %s", async (_, act) => {
  const world = await setUp();
  const { t, ana, key, pass, remind, fired } = world;
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  expect(await remind(MONDAYS)).toContain("Scheduled");
  await act(world);
  await pass(7 * DAY);
  expect([fired(), await t.gateway.tables.reminders.earliest()]).toEqual([[], null]);
});

test("one that cannot run says why, and writes nothing where its person may not", async () => {
  const { t, ana, admin, key, pass, remind, listed, fired } = await setUp();
  const ben = await t.person("ben");
  await remind(SOON);
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  callAlways(t, { text: "Ben's own", when: "PT20M" });
  await ben.say(key, "Remind me");
  await ana.api.sessions.patch.mutate({ key, visibility: "private" });
  await admin.api.users.setLimit.mutate({ username: "ana", monthlyTokens: 1 });
  const { length } = await ana.entries(key);

  await pass(HOUR);
  expect(fired()).toEqual([]);
  expect((await ana.entries(key)).slice(length)).toMatchObject([
    { type: "notice", text: expect.stringMatching(/month's limit.*Stretch/s) },
  ]);
  expect([...(await listed()), ...(await listed(ben))]).toMatchObject([
    { nextRunAt: null, problem: expect.stringContaining("month's limit") },
    { key: null, label: null, problem: expect.stringContaining("may no longer write") },
  ]);
});

test("a repeating one rests while its person has lost the agent", async () => {
  const { ana, admin, pass, remind, listed, fired } = await setUp();
  await admin.api.agents.create.mutate({ id: "desk", name: "Desk", people: ["ana"] });
  await remind(MONDAYS, await ana.thread({ agentId: "desk" }));
  await admin.api.agents.update.mutate({ id: "desk", people: [] });
  await pass(7 * DAY);
  expect(fired()).toEqual([]);
  expect(await listed()).toMatchObject([{ problem: expect.stringContaining("not available") }]);

  await admin.api.agents.update.mutate({ id: "desk", people: ["ana"] });
  await pass(7 * DAY);
  expect(fired()).toHaveLength(1);
  expect(await listed()).toMatchObject([{ problem: null }]);
});

test("the reply goes to the person's linked chat, for as long as it is theirs", async () => {
  const session = { dmScope: "per-channel-peer", identityLinks: { ana: ["http:8"] } };
  const { t, admin, bridge, pass, remind, listed } = await setUp({ session });
  expect(await remind({ ...SOON, via: "http" }, await admin.thread())).toContain("no linked chat");
  await remind({ text: "From the browser", when: "0 * * * *", via: "http" });
  callAlways(t, { text: "From the chat", when: "PT20M" });
  await bridge.write({ from: "8", text: "Remind me" });
  t.model.script(({ lastUserText }) => lastUserText.split("\n").at(-1));
  const posts = () => bridge.posts.slice(1).map(({ to, text }) => `${to}: ${text}`);

  await pass(20 * MINUTE);
  await pass(40 * MINUTE);
  expect(posts()).toEqual(["8: From the chat", "8: From the browser"]);
  t.configure({
    session: { identityLinks: { ana: ["http:9"] } },
    channels: { http: { dmPolicy: "disabled" } },
  });
  await pass(HOUR);
  expect(posts()).toHaveLength(2);
  expect(await listed()).toMatchObject([{ problem: expect.stringContaining("thread only") }]);
});
