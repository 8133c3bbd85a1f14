import { expect, test } from "vitest";
import { refusal, testThread } from "../support/gateway";
import { testBridge } from "../support/bridge";

const never = new Promise(() => {});
const isChild = ({ system }) => system.includes("You are a sub-agent");
const isReport = ({ lastUserText }) => lastUserText.startsWith("[Sub-agent");

/** The parent spawns on "Go". `child` answers for the sub-agents. */
function script(t, child, orders = [{ task: "Count the sheep" }]) {
  t.model.script((request) => {
    if (isChild(request)) return child(request);
    if (!request.lastUserText.endsWith("Go") || request.messages.at(-1).role === "tool")
      return "Fine.";
    return { toolCalls: orders.map((order) => ({ name: "sessions_spawn", arguments: order })) };
  });
}

const tasksOf = (t) => t.operator.api.tasks.list.query();
const statusesOf = async (t) => (await tasksOf(t)).map((task) => task.status);

test.each([false, true])(
  "a sub-agent reports back and leaves a record (fork: %s)",
  async (fork) => {
    const { t, ana, key } = await testThread();
    await ana.say(key, "The flock is in Devon.");
    script(t, () => "There are 41.", [{ task: "Count the sheep", fork }]);
    const reported = t.model.nextRequest(isReport);

    await ana.say(key, "Go");

    expect((await reported).lastUserText).toMatch(/succeeded.*\nThere are 41\./);
    const asked = t.model.requests.find(isChild);
    expect(asked.text.includes("Devon")).toBe(fork);
    expect(asked.tools).toContain("read");
    expect(asked.tools).not.toContain("sessions_spawn");
    await expect.poll(() => statusesOf(t)).toEqual(["succeeded"]);
    const [task] = await tasksOf(t);
    expect(task).toMatchObject({ kind: "subagent", requesterKey: key });
    expect(await ana.row(task.childKey)).toMatchObject({ kind: "subagent", owner: "ana" });
    expect(await ana.api.tasks.list.query()).toHaveLength(1);
    expect(await (await t.person("ben")).api.tasks.list.query()).toEqual([]);
  },
);

test("a failure is reported too", async () => {
  const { t, ana, key } = await testThread();
  script(t, () => ({ error: { status: 400, body: { error: { message: "bad" } } } }));
  const reported = t.model.nextRequest(isReport);
  await ana.say(key, "Go");
  expect((await reported).lastUserText).toContain("failed");
  await expect.poll(() => statusesOf(t)).toEqual(["failed"]);
});

test("five work at once, and /stop stops them, running or waiting", async () => {
  const { t, ana, key } = await testThread({
    config: { agents: { defaults: { maxConcurrent: 3 } } },
  });
  script(t, () => ({ text: "…", hold: never }), Array(6).fill({ task: "Wait" }));
  await ana.say(key, "Go");
  expect(JSON.stringify(await ana.entries(key))).toContain("5 sub-agents are at work");
  // They count towards ana's half of the turns that run at once.
  await expect
    .poll(async () => (await statusesOf(t)).sort().join())
    .toBe("queued,queued,queued,running,running");

  expect((await ana.say(key, "/stop")).reply).toBe("Stopped.");

  expect(await statusesOf(t)).toEqual(Array(5).fill("cancelled"));
  const children = (await tasksOf(t)).map((task) => task.childKey);
  await expect.poll(() => children.some((child) => t.gateway.controls.isBusy(child))).toBe(false);
  await ana.say(key, "Still there?");
  expect(t.model.requests.some(isReport)).toBe(false);
});

test("a sub-agent outlives a restart", async () => {
  const { t, ana, key } = await testThread();
  script(t, () => ({ text: "…", hold: never }));
  await Promise.all([t.model.nextRequest(isChild), ana.say(key, "Go")]);

  script(t, () => "There are 41.");
  const reported = t.model.nextRequest(isReport);

  await t.restart();

  expect((await reported).lastUserText).toContain("There are 41.");
  await expect.poll(() => statusesOf(t)).toEqual(["succeeded"]);
});

test.each(["delete", "reset", "idle reset"])(
  "an incognito sub-agent stays in memory, and goes at its parent's %s",
  async (end) => {
    const { t, ana, key } = await testThread({ incognito: true });
    script(t, () => ({ text: "…", hold: never }), [{ task: "Count", fork: true }]);
    await Promise.all([t.model.nextRequest(isChild), ana.say(key, "Go")]);
    const [{ childKey }] = await tasksOf(t);
    expect(childKey).toContain(":subagent:incognito-");
    expect(await ana.row(childKey)).toMatchObject({ incognito: true });
    const { durable } = t.gateway.stores;
    expect([
      await durable.maintenance.countSessions(),
      await durable.runs.subagentsOf(key),
    ]).toEqual([0, []]);

    if (end === "idle reset") {
      t.configure({ session: { reset: { idleMinutes: 1 } } });
      t.clock.advance(61_000);
      await ana.say(key, "Back again");
    } else await ana.api.sessions[end].mutate({ key });

    await expect(ana.row(childKey)).rejects.toMatchObject(refusal("NOT_FOUND"));
    expect(await tasksOf(t)).toEqual([]);
  },
);

test("a shared thread's sub-agent works in that thread's workspace, not its owner's", async () => {
  const { t, ana, key } = await testThread();
  await ana.api.memory.write.mutate({ path: "MEMORY.md", content: "private" });
  script(t, ({ system }) => `Sees it: ${system.includes("private")}`);
  const report = async () => {
    const [{ lastUserText }] = await Promise.all([
      t.model.nextRequest(isReport),
      ana.say(key, "Go"),
    ]);
    return lastUserText;
  };
  expect(await report()).toContain("Sees it: true");
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  expect(await report()).toContain("Sees it: false");
});

test("the answer to a report goes where the message came from that led to it", async () => {
  const { t, dm, callback } = await testBridge({ session: { dmScope: "main" } });
  const reported = t.model.nextRequest(isReport);
  let release;
  script(t, () => new Promise((resolve) => (release = resolve)));
  await Promise.all([t.model.nextRequest(isChild), dm("7", "Go")]);
  await dm("8", "Hello");

  release("There are 41.");

  await reported;
  expect(await callback.received(1)).toMatchObject([{ to: "7", text: "Fine." }]);
});

test("a chain of report and spawn ends at 20, until a person writes again", async () => {
  const { t, ana, key } = await testThread();
  const spawn = { toolCalls: [{ name: "sessions_spawn", arguments: { task: "Count again" } }] };
  t.model.script((request) =>
    isChild(request) || request.messages.at(-1).role === "tool" ? "Fine." : spawn,
  );
  const count = async () => (await t.gateway.stores.durable.runs.subagentsOf(key)).length;
  const refused = t.model.nextRequest(({ text }) => text.includes("since a person last wrote"));

  await ana.say(key, "Go");
  await refused;
  expect(await count()).toBe(20);

  script(t, () => "Fine.");
  t.clock.advance(1);
  await ana.say(key, "Go");
  expect(await count()).toBe(21);
});

test("deleting a thread takes its sub-agents' copies out of search, unless one is pinned", async () => {
  const { t, ana, key } = await testThread();
  await ana.say(key, "The flock is in Devon.");
  script(t, () => ({ text: "…", hold: never }), Array(2).fill({ task: "Count", fork: true }));
  await ana.say(key, "Go");
  const [{ childKey }] = await tasksOf(t);
  await ana.api.sessions.patch.mutate({ key: childKey, pinned: true });

  await ana.api.sessions.delete.mutate({ key });

  const { results } = await ana.api.sessions.search.query({ query: "Devon" });
  expect(new Set(results.map((hit) => hit.sessionKey))).toEqual(new Set([childKey]));
});
