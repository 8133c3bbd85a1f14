import fc from "fast-check";
import { expect, test } from "vitest";
import { parseConfig } from "../config/load";
import { SESSION_KINDS } from "../core/session";
import { type Pass, type Row, planRemovals, pressureAt } from "./plan";

const DAY = 86_400_000;
const now = 100 * DAY;
const configOf = (maintenance = {}) =>
  parseConfig({ session: { maintenance } }, {}).session.maintenance;

const rows = (count: number, kind: Row["kind"], days = 0, fields = {}): Row[] =>
  Array.from({ length: count }, (_, i) => ({
    key: `${kind}-${days}-${i}`,
    agentId: "main",
    kind,
    pinned: false,
    archived: false,
    running: false,
    updatedAt: now - days * DAY - i,
    ...fields,
  }));

const plan = (all: Row[], maintenance = {}, pass: Partial<Pass> = {}) =>
  planRemovals(all, configOf(maintenance), {
    trigger: "command",
    retireDirect: false,
    now,
    ...pass,
  }).map(({ row, action }) => `${action} ${row.key}`);

test.each([
  [1, 2],
  [49, 50],
  [50, 75],
  [250, 275],
  [251, 277],
  [500, 550],
])("with a cap of %i, writes trim at %i rows", (cap, start) => {
  expect(pressureAt(cap)).toBe(start);
});

test("writes let the cap overshoot, then trim the oldest down to it", () => {
  const write = (count: number) =>
    plan(
      [...rows(count - 1, "hook", 1), ...rows(1, "hook", 0, { running: true })],
      {},
      { trigger: "write" },
    );
  expect(write(549)).toEqual([]);
  expect(write(550)).toHaveLength(50);
  expect(write(550)[0]).toBe("cap-overflow hook-1-548");
});

test("the command applies the cap at once", () => {
  expect(plan(rows(500, "hook"))).toEqual([]);
  expect(plan(rows(501, "hook"))).toEqual(["cap-overflow hook-0-500"]);
});

test("an expired probe goes only under pressure, and then ahead of older rows", () => {
  const probe = rows(1, "probe", 2);
  expect(plan([...rows(99, "hook", 3), ...probe])).toEqual([]);
  expect(plan([...rows(500, "hook", 3), ...probe])).toEqual(["prune-model-run probe-2-0"]);
  expect(plan([...rows(500, "hook", 3), ...rows(1, "probe")])).toEqual(["cap-overflow hook-3-499"]);
});

test("age takes a hook's session and leaves a group's", () => {
  expect(plan([...rows(1, "group", 40), ...rows(1, "hook", 40)])).toEqual([
    "prune-stale hook-40-0",
  ]);
});

test("threads and direct chats expire only when asked to", () => {
  const all = [...rows(1, "dashboard", 41), ...rows(1, "direct", 40), ...rows(1, "thread", 40)];
  expect(plan(all)).toEqual([]);
  expect(plan(all, { conversations: "prune" })).toEqual([
    "prune-stale dashboard-41-0",
    "prune-stale direct-40-0",
  ]);
});

test("the repair retires direct chats, but for pinned, archived and running ones", () => {
  const all = [
    ...rows(1, "direct", 1),
    ...rows(1, "direct", 2, { archived: true }),
    ...rows(1, "direct", 3, { running: true }),
    ...rows(1, "direct", 5, { pinned: true }),
    ...rows(1, "main", 4),
  ];
  expect(plan(all, {}, { retireDirect: true })).toEqual(["retire-dm-scope direct-1-0"]);
});

test("no plan touches a protected session, and every command's plan meets the cap", () => {
  const seldom = fc.constantFrom(false, false, false, true);
  const row = fc.record({
    key: fc.uuid(),
    agentId: fc.constant("main"),
    kind: fc.constantFrom(...SESSION_KINDS),
    pinned: seldom,
    archived: seldom,
    running: seldom,
    updatedAt: fc.integer({ min: 0, max: 45 }).map((days) => now - days * DAY),
  });
  const settings = fc.record({
    maxEntries: fc.integer({ min: 1, max: 12 }),
    conversations: fc.constantFrom("keep", "prune"),
  });
  const all = fc.array(row, { maxLength: 80, size: "max" });

  fc.assert(
    fc.property(all, settings, fc.constantFrom("command", "write"), (all, settings, trigger) => {
      const kept = ["main", "group", "channel", "thread"];
      if (settings.conversations === "keep") kept.push("dashboard", "direct");
      const isProtected = (r: Row) => r.pinned || r.archived || r.running || kept.includes(r.kind);
      const pass = { trigger, retireDirect: false, now };
      const gone = planRemovals(all, configOf(settings), pass).map(({ row }) => row);
      const left = all.filter((row) => !gone.includes(row));

      expect(gone.filter(isProtected)).toEqual([]);
      expect(left.filter((row) => !isProtected(row)).length).toBeLessThanOrEqual(
        settings.maxEntries,
      );
      expect(planRemovals(left, configOf(settings), pass)).toEqual([]);
    }),
    { seed: 4, numRuns: 300 },
  );
});

test.each([
  [{ maxEntries: 0 }, "maxEntries: must be above zero"],
  [{ maxEntries: -5 }, "maxEntries: must be above zero"],
  [{ pruneAfter: "0d" }, "pruneAfter: must be above zero"],
  [{ pruneAfter: "-1d" }, "pruneAfter: must be a duration"],
  [{ pruneAfter: 0 }, "pruneAfter: must be a duration"],
  [{ maxDiskBytes: 0 }, "maxDiskBytes: must be above zero"],
  [{ resetArchiveRetention: "0s" }, "resetArchiveRetention: must be above zero"],
  [{ maxDiskBytes: "1mb", highWaterBytes: "2mb" }, "highWaterBytes: must not be above"],
])("%j is refused", (maintenance, message) => {
  expect(() => configOf(maintenance)).toThrow(`session.maintenance.${message}`);
});
