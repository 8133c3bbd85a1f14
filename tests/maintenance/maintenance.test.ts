import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { messageEntry } from "../../server/core/entries";
import { userMessage } from "../../server/core/messages";
import { SESSION_KINDS } from "../../server/core/session";
import { DAY, testBridge } from "../support/bridge";
import { refusal } from "../support/gateway";
import { submit, takeTurn } from "../support/runs";

async function store(maintenance = {}) {
  const bridge = await testBridge({ session: { maintenance } });
  const { t, admin } = bridge;
  const folder = t.gateway.state.archives("main");
  fs.mkdirSync(folder, { recursive: true });
  const fieldsOf = (kind, { agentId = "main", ...rest } = {}) => ({
    key: `agent:${agentId}:${kind}:${randomUUID()}`,
    agentId,
    kind,
    ...rest,
  });
  return {
    ...bridge,
    folder,
    files: () => fs.readdirSync(folder),
    count: () => t.gateway.stores.durable.maintenance.countSessions(),
    cleanup: (options = {}) => admin.api.maintenance.cleanup.mutate(options),
    /** Rows that were there before, as far as the running gateway can tell. */
    async seed(count: number, kind: string, days = 0, fields = {}) {
      const { sessions } = t.gateway.stores.durable;
      const rows = [];
      while (rows.length < count)
        rows.push(await sessions.create(fieldsOf(kind, fields), t.clock.now() - days * DAY));
      return rows;
    },
    /** A session that starts now, as a hook's does. */
    async write() {
      const session = await t.gateway.sessions.ensure(fieldsOf("hook"));
      await takeTurn(t, session.key, "hello");
      await t.gateway.maintenance.idle();
    },
  };
}

test("with 548 rows under a cap of 500, one more makes 549 and another 500", async () => {
  const { t, seed, write, count, admin } = await store();
  await seed(548, "hook", 1);
  await write();
  expect(await count()).toBe(549);
  await write();
  expect(await count()).toBe(500);

  await seed(60, "hook", 40);
  await t.restart();
  await admin.api.sessions.list.query({ everyone: true });
  await t.gateway.maintenance.idle();
  expect(await count()).toBe(560);
});

test("opening a session starts no trim, and writing does", async () => {
  const { t, seed, write, count, admin } = await store({ maxEntries: 2 });
  const [{ key }] = await seed(5, "hook", 1, { readBy: [] });
  await t.gateway.sessions.markRead(admin.actor, key);
  await t.gateway.maintenance.idle();
  expect(await count()).toBe(5);
  await write();
  expect(await count()).toBe(2);
});

test("each agent has a cap of its own", async () => {
  const { seed, cleanup } = await store({ maxEntries: 2 });
  await seed(2, "hook", 2, { agentId: "ops" });
  const [[oldest]] = [await seed(1, "cron", 1), await seed(2, "hook")];
  expect((await cleanup()).actions).toEqual([{ key: oldest.key, action: "cap-overflow" }]);
});

test("warn mode only reports, and not on every write", async () => {
  const { t, seed, write, count, cleanup } = await store({ mode: "warn", maxEntries: 50 });
  await seed(80, "hook", 1);
  for (let i = 0; i < 3; i++) await write();
  expect(t.logs.filter((line) => line.includes("over the cap"))).toHaveLength(1);
  await t.gateway.maintenance.sweep();
  expect(await cleanup()).toMatchObject({ mode: "warn", afterCount: 83, actions: { length: 33 } });
  expect(await count()).toBe(83);
  expect(await cleanup({ enforce: true })).toMatchObject({ mode: "enforce", afterCount: 50 });
  expect(await count()).toBe(50);
});

test("running sessions and threads stay, and the report says how threads can expire", async () => {
  const { t, seed, cleanup, count, files } = await store({ maxEntries: 10, mode: "warn" });
  await seed(20, "dashboard", 40);
  const stale = await seed(20, "cron", 40);
  let release: () => void;
  const held = new Promise<void>((resolve) => (release = resolve));
  t.model.script(() => held);
  const runs = [];
  for (const session of await seed(5, "hook")) {
    runs.push(await submit(t, session.key, "slow"));
  }
  t.clock.advance(40 * DAY);

  const report = await cleanup({ enforce: true });
  expect(report).toMatchObject({
    beforeCount: 45,
    afterCount: 25,
    protectedCount: 25,
    expirableCount: 20,
  });
  expect(report.warnings).toEqual([expect.stringContaining('conversations to "prune"')]);
  expect(
    files()
      .map((name) => name.split(".jsonl.deleted.")[0])
      .sort(),
  ).toEqual(stale.map((row) => row.sessionId).sort());
  release();
  for (const { ended } of runs) expect(await ended).toMatchObject({ status: "ok" });
  expect(await count()).toBe(25);
});

test("a session that is pinned or written to while it is being archived is spared", async () => {
  const { t, seed, cleanup, admin } = await store();
  const [[pinned], [written]] = [await seed(1, "hook", 41), await seed(1, "hook", 40)];
  const { rename } = fs.promises;
  let run;
  onTestFinished(() => void vi.restoreAllMocks());
  vi.spyOn(fs.promises, "rename").mockImplementation(async (from, to) => {
    if (to.includes(pinned.sessionId)) await t.gateway.sessions.update(pinned, { pinned: true });
    else run = await submit(t, written.key, "hello");
    return rename(from, to);
  });
  expect(await cleanup()).toMatchObject({ afterCount: 2, actions: [] });
  expect(await run.ended).toMatchObject({ status: "ok" });
  expect(await admin.entries(written.key)).toHaveLength(2);
});

test("a dry run changes nothing, and is what the real run does", async () => {
  const { t, seed, cleanup, files } = await store();
  const table = t.gateway.stores.durable.maintenance;
  const stored = async () => (await table.stubs([...SESSION_KINDS])).map((row) => row.key);
  const seldom = fc.constantFrom(false, false, false, true);
  const row = fc.tuple(
    fc.constantFrom(...SESSION_KINDS),
    fc.constantFrom(0, 2, 40),
    fc.record({ pinned: seldom, archived: seldom, agentId: fc.constantFrom("main", "ops") }),
  );
  const maintenance = fc.record({
    maxEntries: fc.integer({ min: 1, max: 5 }),
    conversations: fc.constantFrom("keep", "prune"),
  });
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(
      fc.array(row, { minLength: 6 }),
      maintenance,
      fc.boolean(),
      async (rows, maintenance, fixDmScope) => {
        t.configure({ session: { dmScope: "main", maintenance } });
        for (const [kind, days, fields] of rows) await seed(1, kind, days, fields);
        const before = [await stored(), files()];
        const preview = await cleanup({ dryRun: true, fixDmScope });
        expect([await stored(), files()]).toEqual(before);

        expect(await cleanup({ fixDmScope })).toEqual({ ...preview, dryRun: false });
        const gone = preview.actions.map(({ key }) => key);
        expect(await stored()).toEqual(before[0].filter((key) => !gone.includes(key)));
        expect(await table.countSessions()).toBe(preview.afterCount);
        for (const { action } of preview.actions) seen.add(action);
      },
    ),
    { seed: 4, numRuns: 25, endOnFailure: true },
  );
  expect(seen.size).toBe(4);
});

test("direct chats are retired only once the scope is main again, into archives", async () => {
  const { t, dm, cleanup, admin, files, folder } = await store();
  const [{ sessionKey: key }, shelved] = [await dm("1", "kumquat"), await dm("2", "quince")];
  await admin.api.sessions.patch.mutate({ key: shelved.sessionKey, archived: true });
  expect(await cleanup({ fixDmScope: true })).toMatchObject({
    actions: [],
    warnings: [expect.stringContaining("dmScope")],
  });
  t.configure({ session: { dmScope: "main" } });
  expect((await cleanup()).actions).toEqual([]);
  expect((await cleanup({ fixDmScope: true })).actions).toEqual([
    { key, action: "retire-dm-scope" },
  ]);
  await expect(admin.row(key)).rejects.toMatchObject(refusal("NOT_FOUND"));
  expect(files().map((name) => fs.readFileSync(path.join(folder, name), "utf8"))).toEqual([
    expect.stringContaining("kumquat"),
  ]);
});

test.skipIf(!fs.existsSync("/dev/full"))(
  "a full disk while archiving removes nothing",
  async () => {
    const { t, dm, cleanup, admin, folder, files } = await store({ conversations: "prune" });
    const { sessionKey: key, sessionId } = await dm("1", "kumquat");
    t.clock.advance(40 * DAY);
    const stamp = new Date(t.clock.now()).toISOString().replaceAll(":", "-");
    for (const remove of [cleanup, () => admin.api.sessions.delete.mutate({ key })]) {
      fs.symlinkSync("/dev/full", path.join(folder, `${sessionId}.jsonl.deleted.${stamp}.tmp`));
      await expect(remove()).rejects.toThrow("the disk is full");
      expect([(await admin.entries(key)).length, files()]).toEqual([2, []]);
    }
    expect(await cleanup()).toMatchObject({ afterCount: 0 });
  },
);

test("only admins clean up, and a misspelt option is refused", async () => {
  const { t, seed, cleanup, count } = await store();
  await seed(1, "hook", 40);
  await expect(cleanup({ dryrun: true })).rejects.toThrow("dryrun");
  const { maintenance } = (await t.person("ana")).api;
  await expect(maintenance.cleanup.mutate({})).rejects.toMatchObject(refusal("FORBIDDEN"));
  expect(await count()).toBe(1);
  await t.gateway.maintenance.sweep();
  expect(await count()).toBe(0);
});

describe("files", () => {
  test("old archives and unreferenced checkpoints go, and every other file stays", async () => {
    const { t, cleanup, folder, files } = await store();
    const [used, stray] = [0, 1].map(() => `a.checkpoint.${randomUUID()}.jsonl`);
    const old = [
      "a.jsonl.reset.2029-01-01T00-00-00Z",
      "b.jsonl.deleted.2029-01-01T00-00-00.000Z.zst",
    ];
    const kept = ["a.jsonl", used, "c.jsonl.reset.2030-01-14T00-00-00.000Z", "sessions.json"];
    for (const name of [...old, ...kept, stray]) fs.writeFileSync(path.join(folder, name), used);

    expect((await cleanup()).expiredFiles).toEqual([path.join("agents/main/sessions", stray)]);
    t.configure({ session: { maintenance: { resetArchiveRetention: "7d" } } });
    expect((await cleanup()).expiredFiles).toHaveLength(2);
    expect(files().sort()).toEqual(kept.sort());
  });

  test("the disk budget takes free pages, then archives, then earlier transcripts, and no more", async () => {
    const { t, seed, cleanup, admin, files } = await store();
    const { sessions, controls, stores } = t.gateway;
    const MB = 1024 * 1024;
    async function fill(key: string) {
      t.clock.advance(1000);
      const entry = messageEntry(userMessage("kumquat ".repeat(MB / 8)), t.clock.now());
      return (await sessions.append(await sessions.load(key), entry)).session;
    }
    const [shelved, chat, erased] = await seed(3, "group");
    await controls.reset(await fill(shelved.key));
    await admin.api.sessions.patch.mutate({ key: shelved.key, archived: true });
    for (let i = 0; i < 2; i++) await controls.reset(await fill(chat.key));
    await fill(chat.key);
    await controls.remove(await fill(erased.key), { archive: false });

    const size = async () => (await admin.api.maintenance.storage.query()).totalBytes;
    async function shrinkTo(bytes: number) {
      t.configure({ session: { maintenance: { maxDiskBytes: bytes, highWaterBytes: bytes } } });
      const preview = await cleanup({ dryRun: true });
      expect(await cleanup()).toEqual({ ...preview, dryRun: false });
      return preview;
    }
    await stores.durable.scrub();
    for (const evicted of [
      [],
      [expect.stringContaining(chat.sessionId)],
      [expect.stringContaining(".reset.")],
      [chat.key],
    ]) {
      const budget = (await size()) - MB / 2;
      expect((await shrinkTo(budget)).actions).toEqual(
        evicted.map((key) => ({ key, action: "evict-budget" })),
      );
      expect(await size()).toBeLessThanOrEqual(budget);
    }

    expect((await shrinkTo(1024)).warnings).toEqual([expect.stringContaining("cannot be met")]);
    expect(await admin.entries(chat.key)).toHaveLength(1);
    expect(await stores.durable.transcripts.list(chat.key)).toHaveLength(1);
    expect(await stores.durable.transcripts.list(shelved.key)).toHaveLength(2);
    expect(files()).toEqual([expect.stringContaining(shelved.sessionId)]);
  });
});
