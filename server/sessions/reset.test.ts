import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parseConfig } from "../config/load";
import type { Session } from "../core/session";
import { dueReset, nextReset } from "./reset";

const configOf = (session: object) => parseConfig({ session }, {});
const at = (time: string) => Date.parse(time.includes("T") ? time : `2026-05-04T${time}Z`);

const sessionOf = (started: string, last = started, fields = {}) =>
  ({
    kind: "direct",
    channel: "bridge",
    sessionStartedAt: at(started),
    lastInteractionAt: at(last),
    updatedAt: at("2030-01-01T00:00Z"),
    ...fields,
  }) as Session;

const daily = { mode: "daily", atHour: 4, timezone: "UTC" };
const NEXT_DAY = "2026-05-05T10:00Z";

test.each([
  [{}, "03:50", "03:50", "2036-01-01T00:00Z", null],
  [daily, "03:50", "03:50", "03:59:59.999", null],
  [daily, "03:50", "03:50", "04:00", "daily"],
  [daily, "04:00", "04:00", "2026-05-05T03:59Z", null],
  [daily, "04:00", "2026-05-05T03:59Z", "2026-05-05T04:00Z", "daily"],
  [{ mode: "daily", timezone: "UTC" }, "03:50", "03:50", "04:00", "daily"],
  [{ atHour: 0, timezone: "UTC" }, "23:00", "23:00", "2026-05-05T00:00Z", "daily"],
  [{ idleMinutes: 60 }, "09:00", "10:00", "11:00", null],
  [{ idleMinutes: 60 }, "09:00", "10:00", "11:01", "idle"],
  [{ ...daily, idleMinutes: 120 }, "09:00", "10:00", "12:30", "idle"],
  [{ ...daily, idleMinutes: 120 }, "03:00", "03:30", "09:00", "daily"],
  [{ ...daily, mode: "idle", idleMinutes: 120 }, "03:00", "03:30", "04:30", null],
  [{ mode: "none", atHour: 4, idleMinutes: 5 }, "03:00", "03:30", NEXT_DAY, null],
])("%j, started %s, last spoken %s: a message at %s gives %s", (reset, start, last, now, due) => {
  expect(dueReset(configOf({ reset }), sessionOf(start, last), at(now))).toBe(due);
});

test("the next reset is the earlier of the two expiries", () => {
  const config = configOf({ reset: { ...daily, idleMinutes: 120 } });
  expect(nextReset(config, sessionOf("10:00"))).toBe(at("12:00"));
  expect(nextReset(config, sessionOf("03:00"))).toBe(at("04:00"));
  expect(nextReset(configOf({}), sessionOf("03:00"))).toBeNull();
});

test("without a time zone, the hour is the host's", () => {
  vi.stubEnv("TZ", "Asia/Tokyo");
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(nextReset(configOf({ reset: { atHour: 4 } }), sessionOf("10:00"))).toBe(at("19:00"));
});

describe("overrides", () => {
  const config = configOf({
    reset: { ...daily, idleMinutes: 60 },
    resetByType: { group: { idleMinutes: 10 }, thread: { mode: "none" } },
    resetByChannel: { quiet: { mode: "none" }, slow: { idleMinutes: 600 } },
  });

  test.each([
    ["main", null, "10:00", "11:00"],
    ["dashboard", null, "10:00", "11:00"],
    ["direct", "constructor", "10:00", "11:00"],
    ["group", "bridge", "10:00", "10:10"],
    ["channel", "bridge", "10:00", "10:10"],
    ["group", "bridge", "03:55", "04:00"],
    ["thread", "bridge", "10:00", null],
    ["direct", "quiet", "10:00", null],
    ["group", "slow", "03:55", "13:55"],
  ])("a %s session on %s, started %s, expires at %s", (kind, channel, start, expiry) => {
    const session = sessionOf(start, start, { kind, channel });
    expect(nextReset(config, session)).toBe(expiry && at(expiry));
  });
});

test.each([
  ["America/New_York", 2, "2026-03-07", ["03-07T07:00", "03-08T07:00", "03-09T06:00"]],
  ["America/New_York", 1, "2026-10-31", ["10-31T05:00", "11-01T05:00", "11-02T06:00"]],
  ["Europe/Berlin", 2, "2026-03-28", ["03-28T01:00", "03-29T01:00", "03-30T00:00"]],
  ["Europe/Berlin", 2, "2026-10-24", ["10-24T00:00", "10-25T00:00", "10-26T01:00"]],
  ["America/Santiago", 0, "2026-09-05", ["09-05T04:00", "09-06T04:00", "09-07T03:00"]],
])(
  "%s resets once a day at hour %i while the clocks change after %s",
  (timezone, atHour, date, expected) => {
    const config = configOf({ reset: { atHour, timezone } });
    const start = at(`${date}T00:00Z`) - 3_600_000;
    const session = sessionOf(new Date(start).toISOString());
    const resets = [];
    for (let now = start; now < start + 72 * 3_600_000; now += 600_000) {
      if (!dueReset(config, session, now)) continue;
      session.sessionStartedAt = now;
      resets.push(new Date(now).toISOString().slice(5, 16));
    }
    expect(resets).toEqual(expected);
  },
);

test.each([
  [{ reset: { timezone: "Mars/Olympus" } }, "session.reset.timezone: must be an IANA time zone"],
  [{ reset: { atHour: 24 } }, "session.reset.atHour: must be an hour from 0 to 23"],
  [{ reset: { idleMinutes: 0 } }, "session.reset.idleMinutes: must be above zero"],
  [{ reset: { mode: "idle" } }, "session.reset.idleMinutes: is required"],
  [{ resetByType: { group: { mode: "idle" } } }, "session.resetByType.group.idleMinutes"],
  [
    { reset: { idleMinutes: 5 }, resetByChannel: { slack: { mode: "idle" } } },
    "session.resetByChannel.slack.idleMinutes",
  ],
  [{ resetByType: { dm: {} } }, "session.resetByType.dm: is now session.resetByType.direct"],
  [{ idleMinutes: 5 }, "session.idleMinutes: is now session.reset.idleMinutes"],
])("%j is refused", (session, message) => {
  expect(() => configOf(session)).toThrow(message);
});
