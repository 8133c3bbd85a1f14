import { describe, expect, test } from "vitest";
import { HOUR, MINUTE, never, testAutomation } from "../support/automation";
import { refusal } from "../support/gateway";

const every = (everyMs: number) => ({ kind: "every", everyMs });
const iso = (time: number) => new Date(time).toISOString().slice(0, 16);
const broken = () => ({ error: { status: 400, body: { error: { message: "No." } } } });

async function testJob(settings = {}, config = {}) {
  const a = await testAutomation(config);
  const add = (more) =>
    a.admin.api.cron.add.mutate({
      name: "Digest",
      message: "Sum up.",
      schedule: every(HOUR),
      ...more,
    });
  const { id } = await add(settings);
  const job = async () => (await a.admin.api.cron.list.query()).find((job) => job.id === id);
  return { ...a, id, add, job };
}

test("each run has a fresh session and a task record, and its reply goes to the channel", async () => {
  const { t, admin, id, job, pass, tasks, bridge } = await testJob({
    delivery: { channel: "http", to: "room" },
    model: "small",
  });
  t.model.script(() => "All quiet.");
  await pass(HOUR - 1);
  expect(t.model.requests).toEqual([]);
  await pass(1);
  await pass(HOUR);

  const [second, first] = await tasks();
  const childKey = expect.stringMatching(`^agent:main:cron:${id}:run:`);
  const record = {
    kind: "cron",
    name: "Digest",
    status: "succeeded",
    requesterKey: "agent:main:main",
    childKey,
  };
  expect([first, second]).toMatchObject([record, record]);
  expect(await admin.entries(second.childKey)).toMatchObject([
    { message: { synthetic: true } },
    {},
  ]);
  expect(t.model.requests.map(({ model, messages }) => [model, messages.length])).toEqual([
    ["small", 1],
    ["small", 1],
  ]);
  expect(bridge.posts).toMatchObject([{ to: "room", text: "All quiet." }, { to: "room" }]);
  expect(await job()).toMatchObject({
    running: false,
    lastRun: { status: "succeeded", key: second.childKey },
  });
});

test("a job keeps its rhythm across a restart, and makes up for missed runs once", async () => {
  const { t, job, pass } = await testJob();
  t.clock.advance(5.5 * HOUR);
  await t.restart();
  await pass(0);
  await pass(MINUTE);
  expect(t.model.requests).toHaveLength(1);
  expect(iso((await job()).nextRunAt)).toBe("2030-01-15T18:00");
});

test("a run that a restart cut off is finished and delivered once", async () => {
  const { t, id, admin, job, pass, tasks, bridge, asked } = await testJob({
    delivery: { channel: "http", to: "room" },
  });
  t.model.script(() => never);
  await admin.api.cron.run.mutate({ id });
  await asked(1);
  t.model.script(() => "Done.");
  await t.restart();
  await pass(0);
  expect(await tasks()).toMatchObject([{ status: "succeeded" }]);
  expect(bridge.posts).toMatchObject([{ text: "Done." }]);
  expect(await job()).toMatchObject({ failures: 0 });
});

describe.each([
  [
    "the clocks go forward",
    "0 9 * * *",
    "2030-03-29T12:00Z",
    ["2030-03-30T08:00", "2030-03-31T07:00"],
  ],
  [
    "its time is skipped",
    "30 2 * * *",
    "2030-03-30T12:00Z",
    ["2030-03-31T01:00", "2030-04-01T00:30"],
  ],
  [
    "its time comes twice",
    "30 2 * * *",
    "2030-10-26T12:00Z",
    ["2030-10-27T00:30", "2030-10-28T01:30"],
  ],
])("when %s", (_, expr, from, expected) => {
  test("a daily job runs once a day, with a restart in between", async () => {
    const { t, admin, pass, tasks } = await testAutomation();
    t.clock.set(from);
    await admin.api.cron.add.mutate({
      name: "Daily",
      message: "Go.",
      schedule: { kind: "cron", expr, tz: "Europe/Berlin" },
    });
    const runs = new Set();
    for (let step = 0; step < 96; step++) {
      if (step === 27) await t.restart();
      await pass(30 * MINUTE);
      for (const { createdAt } of await tasks()) runs.add(iso(createdAt));
    }
    expect([...runs]).toEqual(expected);
    expect(t.model.requests).toHaveLength(2);
  });
});

test("a job never overlaps itself, and skips the times that its run took", async () => {
  const { t, id, admin, job, tick, pass, asked } = await testJob({ schedule: every(MINUTE) });
  let finish;
  t.model.script(() => new Promise((resolve) => (finish = resolve)));
  await tick(MINUTE);
  await asked(1);
  await tick(2.5 * MINUTE);
  await expect(admin.api.cron.run.mutate({ id })).rejects.toMatchObject(refusal("CONFLICT"));
  finish("Done.");
  await pass(0);
  expect(t.model.requests).toHaveLength(1);
  expect(iso((await job()).nextRunAt)).toBe("2030-01-15T12:04");
});

test("failures lengthen the wait, and a success ends that", async () => {
  const { t, job, pass } = await testJob({ schedule: every(10_000) });
  const waits = [];
  for (const handler of [broken, broken, broken, broken, broken, broken, () => "Fine."]) {
    t.model.script(handler);
    await pass((await job()).nextRunAt - t.clock.now());
    waits.push(((await job()).nextRunAt - t.clock.now()) / 1000);
  }
  expect(waits).toEqual([30, 60, 300, 900, 3600, 3600, 10]);
});

test("a run that takes too long is stopped, and one that an admin stops is cancelled", async () => {
  const { t, id, admin, job, tick, pass, tasks, asked } = await testJob({ timeoutSeconds: 30 });
  t.model.script(() => never);
  await admin.api.cron.run.mutate({ id });
  await asked(1);
  await tick(29_000);
  expect(await tasks()).toMatchObject([{ status: "running" }]);
  await pass(1000);
  expect(await job()).toMatchObject({ failures: 1, lastRun: { status: "timed_out" } });

  await admin.api.cron.run.mutate({ id });
  await asked(2);
  await admin.api.chat.abort.mutate({ key: (await tasks())[0].childKey });
  await pass(0);
  expect(await tasks()).toMatchObject([{ status: "cancelled" }, { status: "timed_out" }]);
});

test("runs by hand put off no scheduled run, and one that works ends a backoff", async () => {
  const { t, id, admin, job, pass } = await testJob({ schedule: every(4 * MINUTE) });
  const next = async () => iso((await job()).nextRunAt);
  const byHand = () => admin.api.cron.run.mutate({ id }).then(() => pass(0));
  t.model.script(broken);
  for (let run = 0; run < 3; run++) await byHand();
  expect(await next()).toBe("2030-01-15T12:04");

  // The third scheduled failure, at 12:12, puts off the run of 12:16.
  for (let run = 0; run < 4; run++) await pass(4 * MINUTE);
  await pass(MINUTE / 2);
  expect(await next()).toBe("2030-01-15T12:20");
  await pass(3.5 * MINUTE);
  await pass(4 * MINUTE);
  expect(await next()).toBe("2030-01-15T12:36");
  t.model.script(() => "Fine.");
  await byHand();
  expect(await next()).toBe("2030-01-15T12:28");
});

test("a reply that goes nowhere or is refused is no success, until it arrives", async () => {
  const { t, id, admin, job, pass, tasks, bridge } = await testJob({ delivery: "last" });
  const outcome = async () => [(await job()).lastRun.status, (await tasks())[0].status];
  await pass(HOUR);
  expect(await outcome()).toEqual(["undelivered", "undelivered"]);
  expect((await job()).lastRun.error).toContain("went nowhere");

  await admin.api.cron.update.mutate({ id, delivery: { channel: "http", to: "room" } });
  bridge.mishaps.push("forbid");
  await pass(HOUR);
  expect(await outcome()).toEqual(["undelivered", "undelivered"]);
  expect(await admin.api.gateway.health.query()).toMatchObject({
    undelivered: 1,
    failingJobs: ["Digest"],
  });

  const [reply] = await admin.api.channels.undelivered.query();
  await admin.api.channels.settle.mutate({ id: reply.id, resend: true });
  await t.gateway.channels.outbox.idle();
  expect(await outcome()).toEqual(["succeeded", "succeeded"]);
});

test("a job for the main session ends as the turn that read it does", async () => {
  const { t, admin, job, tick, pass, asked } = await testJob({ target: "main" });
  let finish;
  t.model.script(() => new Promise((resolve) => (finish = resolve)));
  const said = admin.say("agent:main:main", "Think hard.");
  await asked(1);
  await tick(HOUR);
  t.model.script(broken);
  finish("Done.");
  await said;
  await pass(0);
  expect((await job()).lastRun).toMatchObject({ status: "failed", error: expect.any(String) });
  t.model.script(() => "HEARTBEAT_OK");
  await pass(HOUR);
  expect(await job()).toMatchObject({ failures: 0, lastRun: { status: "succeeded" } });
});

test("a time of day is a daily schedule, and the prompt has the job's own time", async () => {
  const at = (expr: string) => ({ schedule: { kind: "cron", expr, tz: "Asia/Tokyo" } });
  const { t, add, pass } = await testJob(at("9:00"));
  await pass(12 * HOUR);
  expect(t.model.requests[0].lastUserText).toContain("run at Wed 2030-01-16 09:00 Asia/Tokyo");
  expect(iso((await add(at("12:30 PM"))).nextRunAt)).toBe("2030-01-16T03:30");
  for (const expr of ["25:00", "9:00 Mondays"]) {
    await expect(add(at(expr))).rejects.toThrow("Give one time of day");
  }
});

test("a job for one moment runs once and stays listed", async () => {
  const { t, job, pass } = await testJob({
    schedule: { kind: "at", at: "2030-01-15T14:00:00+01:00" },
  });
  await pass(HOUR);
  await pass(HOUR);
  expect(t.model.requests).toHaveLength(1);
  expect(await job()).toMatchObject({ nextRunAt: null, lastRun: { status: "succeeded" } });
});

test("run sessions expire after a day, unless pinned", async () => {
  const { admin, id, pass, tasks } = await testJob({ enabled: false });
  for (let run = 0; run < 2; run++) {
    await admin.api.cron.run.mutate({ id });
    await pass(0);
  }
  const [kept, dropped] = await tasks();
  await admin.api.sessions.patch.mutate({ key: kept.childKey, pinned: true });
  await pass(24 * HOUR);
  expect(await tasks()).toHaveLength(2);
  await pass(MINUTE);
  expect(await tasks()).toEqual([kept]);
  await expect(admin.row(dropped.childKey)).rejects.toMatchObject(refusal("NOT_FOUND"));
});

test("a job that is disabled or deleted does not run, nor any while cron is off", async () => {
  const { t, admin, id, job, pass } = await testJob();
  await admin.api.cron.update.mutate({ id, enabled: false });
  await pass(1.5 * HOUR);
  await admin.api.cron.update.mutate({ id, enabled: true, message: "Changed." });
  expect(iso((await job()).nextRunAt)).toBe("2030-01-15T14:00");
  t.configure({ cron: { enabled: false } });
  await pass(HOUR);
  expect(t.model.requests).toEqual([]);

  t.configure({ cron: { enabled: true } });
  await pass(0);
  await admin.api.cron.remove.mutate({ id });
  await pass(HOUR);
  expect(t.model.requests).toMatchObject([{ lastUserText: expect.stringContaining("Changed.") }]);
});

test("a job whose channel has left the configuration says so, and others still run", async () => {
  const { t, add, job, pass } = await testJob({ delivery: { channel: "http", to: "room" } });
  await add({ name: "Other" });
  t.configure({ channels: { http: undefined } });
  await pass(HOUR);
  expect((await job()).lastRun).toMatchObject({
    status: "failed",
    error: expect.stringContaining('no channel "http"'),
  });
  expect(t.model.requests).toHaveLength(1);
});

test.each(["isolated", "main"])("a job (%s) fails once its agent is deleted", async (target) => {
  const { t, admin, id, job, pass } = await testJob({ target });
  await admin.api.agents.create.mutate({ id: "desk", name: "Desk" });
  await admin.api.cron.update.mutate({ id, agentId: "desk" });
  await admin.api.agents.delete.mutate({ id: "desk" });
  await pass(HOUR);
  expect(t.model.requests).toEqual([]);
  expect((await job()).lastRun.error).toContain('no agent "desk"');

  await admin.api.cron.update.mutate({ id, agentId: "main" });
  await pass(HOUR);
  expect((await job()).lastRun.status).toBe("succeeded");
});

test("bad settings are refused by name", async () => {
  const { add, admin } = await testJob();
  for (const [settings, message] of [
    [{ schedule: { kind: "cron", expr: "61 * * * *" } }, /schedule.expr: Invalid value for minute/],
    [{ schedule: { kind: "cron", expr: "0 0 30 2 *" } }, /no time in the future/],
    [{ schedule: { kind: "cron", expr: "0 9 * * *", tz: "Mars" } }, /schedule.tz.*IANA/],
    [{ schedule: { kind: "at", at: 0 } }, /no time in the future/],
    [{ schedule: every(10) }, /everyMs/],
    [{ agentId: "nobody" }, /agentId/],
    [{ model: "none/such" }, /no model/],
    [{ delivery: { channel: "irc", to: "x" } }, /no channel "irc"/],
    [{ message: " " }, /message: must not be empty/],
  ]) {
    await expect(add(settings)).rejects.toThrow(message);
  }
  expect(await admin.api.cron.list.query()).toHaveLength(1);
});

test("members can neither see nor change jobs, and see no task of theirs", async () => {
  const { t, id, pass, tasks } = await testJob();
  const { api } = await t.person("ana");
  await pass(HOUR);
  await expect(api.cron.list.query()).rejects.toMatchObject(refusal("FORBIDDEN"));
  await expect(api.cron.run.mutate({ id })).rejects.toMatchObject(refusal("FORBIDDEN"));
  expect([(await tasks()).length, await api.tasks.list.query()]).toEqual([1, []]);
});
