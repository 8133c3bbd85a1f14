import fs from "node:fs";
import { expect, test } from "vitest";
import { newDelivery } from "../../server/core/delivery";
import { DAY, testBridge } from "../support/bridge";
import { readFiles } from "../support/folders";
import { refusal } from "../support/gateway";
import { callTool } from "../support/tool-calls";

async function setUp(session = {}) {
  const world = await testBridge({ session });
  const { t, admin } = world;
  return {
    ...world,
    ana: await t.person("ana"),
    api: admin.api,
    onDisk: (word: string) => JSON.stringify(readFiles(t.dir)).includes(word),
    exists: async (...keys: string[]) =>
      Promise.all(keys.map(async (key) => !!(await t.gateway.stores.durable.sessions.load(key)))),
    async after(days: number) {
      t.clock.advance(days * DAY);
      await t.gateway.maintenance.sweep();
    },
  };
}

test("a confirmed cleanup runs its preview, less what has come into use, and only once", async () => {
  const { t, ana, api, exists } = await setUp({ maintenance: { conversations: "prune" } });
  const old = [];
  for (const label of ["Goes", "Used", "Held"]) old.push(await ana.thread({ label }));
  t.clock.advance(20 * DAY);
  const young = await ana.thread();
  await ana.say(young, "archived by a reset");
  await ana.say(young, "/new");
  t.clock.advance(11 * DAY);

  const { planId, items } = await api.maintenance.preview.mutate();
  expect(items.map(({ session, owner }) => `${owner} ${session.label}`).sort()).toEqual([
    "ana Goes",
    "ana Held",
    "ana Used",
  ]);
  t.configure({ session: { maintenance: { pruneAfter: "1d", resetArchiveRetention: "1d" } } });
  await ana.say(old[1], "Still here");
  await api.holds.placeOnSessions.mutate({ keys: [old[2]], reason: "Case 12" });

  expect(await api.maintenance.confirm.mutate({ planId })).toMatchObject({
    planned: { archivedSessions: 3, files: 0 },
    removed: { archivedSessions: 1, files: 0 },
  });
  expect(await exists(...old, young)).toEqual([false, true, true, true]);
  await expect(api.maintenance.confirm.mutate({ planId })).rejects.toThrow("Preview again");

  const next = await api.maintenance.preview.mutate();
  expect(next.items).toMatchObject([
    { what: "archive", owner: "ana", session: { key: young } },
    { what: "session", session: { key: young } },
  ]);
  expect(next.kept).toMatchObject([{ why: "hold", session: { label: "Held" } }]);
  await api.holds.placeOnPerson.mutate({ username: "ana", reason: "Case 13" });
  const { removed } = await api.maintenance.confirm.mutate({ planId: next.planId });
  expect(Object.values(removed)).toEqual([0, 0, 0, 0, 0]);

  // The archive of the first thread names its owner, and nothing else ties it to her.
  t.clock.advance(2 * DAY);
  await t.gateway.maintenance.sweep();
  expect(fs.readdirSync(t.gateway.state.archives("main"))).toHaveLength(2);
});

test("an undelivered reply keeps its session, and the preview says so", async () => {
  const { t, api, dm, exists } = await setUp({ maintenance: { conversations: "prune" } });
  const { sessionKey: key } = await dm("1", "kumquat");
  t.clock.advance(31 * DAY);
  const route = { channel: "bridge", accountId: "default", to: "1" };
  const reply = newDelivery({ id: "reply", key, route, text: "Hello" }, t.clock.now());
  await t.gateway.tables.deliveries.add({ ...reply, status: "failed" });

  expect(await api.maintenance.preview.mutate()).toMatchObject({
    items: [],
    kept: [{ why: "undelivered", session: { key } }],
  });
  await api.maintenance.cleanup.mutate();
  expect(await exists(key)).toEqual([true]);
  await t.gateway.channels.outbox.settle("reply", false);
  await api.maintenance.cleanup.mutate();
  expect(await exists(key)).toEqual([false]);
});

test("retention deletes for good, with archives and sub-agents, and pinned threads if asked", async () => {
  const { t, ana, api, after, exists, onDisk } = await setUp();
  const [key, pinned] = [await ana.thread(), await ana.thread()];
  await ana.say(key, "marmalade");
  await ana.say(key, "/new");
  const reported = t.model.nextRequest(({ lastUserText }) => lastUserText.startsWith("[Sub-agent"));
  await callTool(t, key, "sessions_spawn", { task: "Taste the marmalade" });
  await reported;
  await ana.say(key, "Thanks");
  await ana.api.sessions.patch.mutate({ key: pinned, pinned: true, archived: true });
  await after(8);
  expect(onDisk("marmalade")).toBe(true);

  const rule = { of: "kind", kind: "dashboard", days: 7 };
  expect(await api.retention.effect.query(rule)).toMatchObject({ deletedSessions: 2 });
  await api.retention.set.mutate(rule);
  expect(await ana.api.retention.mine.query()).toMatchObject({ threads: 7 * DAY, forGood: true });
  await after(0);
  expect([onDisk("marmalade"), ...(await exists(pinned))]).toEqual([false, true]);
  await api.retention.set.mutate({ of: "includePinned", value: true });
  await after(0);
  expect(await exists(pinned)).toEqual([false]);
});

test("the longest rule of a person's groups goes before the kind's, and follows a new name", async () => {
  const { t, ana, api, after, exists } = await setUp({ retention: { kinds: { dashboard: "5d" } } });
  const [ben, cleo] = [await t.person("ben"), await t.person("cleo")];
  await api.groups.create.mutate({ name: "Interns", members: ["ana", "ben"] });
  await api.groups.create.mutate({ name: "Legal", members: ["ana"] });
  await api.retention.set.mutate({ of: "group", name: "interns", days: 2 });
  await api.retention.set.mutate({ of: "group", name: "Legal", days: "forever" });
  await api.groups.update.mutate({ name: "Legal", newName: "Law & order" });
  await expect(api.groups.delete.mutate({ name: "Law & order" })).rejects.toThrow("retention rule");
  const keys = [await ana.thread(), await ben.thread(), await cleo.thread()];

  await after(3);
  expect(await exists(...keys)).toEqual([true, false, true]);
  await after(3);
  expect(await exists(...keys)).toEqual([true, false, false]);
  for (const bad of [{ name: "Nobody" }, { days: 0 }, { days: 1.5 }]) {
    const set = api.retention.set.mutate({ of: "group", name: "Interns", days: 1, ...bad });
    await expect(set).rejects.toMatchObject(refusal(bad.name ? "NOT_FOUND" : "BAD_REQUEST"));
  }
});

test("the audit log loses its old events, but not those that a hold covers", async () => {
  const { t, ana, admin, api, after } = await setUp();
  const ben = await t.person("ben");
  const [hers, his, held] = [await ana.thread(), await ben.thread(), await ben.thread()];
  for (const key of [hers, his, held]) await admin.entries(key);
  await api.holds.placeOnPerson.mutate({ username: "ana", reason: "Case 12" });
  await api.holds.placeOnSessions.mutate({ keys: [held], reason: "Case 12" });
  await api.retention.set.mutate({ of: "auditLog", days: 10 });
  const reads = async () =>
    (await api.audit.list.query({ action: "session.read" })).events.map(({ subject }) => subject);
  const digests = (...keys: string[]) => keys.map((key) => t.gateway.audit.digest(key));

  await after(9);
  expect(await reads()).toEqual(digests(held, his, hers));
  await after(2);
  expect(await reads()).toEqual(digests(held, hers));
});

test("the rules give the time that cron runs really have", async () => {
  const { api } = await setUp();
  const cron = async () => (await api.retention.rules.query()).kinds.find((r) => r.kind === "cron");
  expect(await cron()).toMatchObject({ keep: DAY, by: "cron" });
  await api.retention.set.mutate({ of: "kind", kind: "cron", days: 90 });
  expect(await cron()).toMatchObject({ keep: 90 * DAY, by: "retention" });
  await api.retention.set.mutate({ of: "kind", kind: "cron", days: null });
  expect(await cron()).toMatchObject({ keep: DAY, by: "cron" });
});
