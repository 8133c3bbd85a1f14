import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseConfig } from "../config/load";
import type { Config } from "../config/schema";
import { isIncognito } from "../core/keys";
import { type Origin, configuredName, foldId } from "./origin";
import { route } from "./routing";

const channels = {
  telegram: { botToken: "t" },
  slack: { botToken: "t", appToken: "t" },
  discord: { token: "t" },
  bridge: { type: "http", token: "t" },
  group: { type: "http", token: "t" },
};
const identityLinks = { alice: ["telegram:123", "discord:456", "slack:UA"], "a:b": ["bridge:%"] };
const configOf = (dmScope: string, rest = {}) =>
  parseConfig({ channels, session: { dmScope, identityLinks }, ...rest }, {});

const dm = (channel: string, peerId: string, rest = {}): Origin => ({
  channel,
  accountId: "default",
  chatType: "direct",
  peerId,
  ...rest,
});
const room = (channel: string, chatType: string, groupId: string, rest = {}) =>
  dm(channel, "123", { chatType, groupId, ...rest });

function routed(config: Config, origin: Origin) {
  const name = configuredName(config, origin);
  const spellsName = Object.hasOwn(identityLinks, foldId(config, origin.channel, origin.peerId));
  return route(config, origin, name === null ? { name, spellsName } : { name, personId: "p1" });
}

test.each([
  ["main", dm("slack", "U9"), "main", "main", null],
  ["main", dm("telegram", "123"), "main", "main", null],
  ["per-peer", dm("slack", "U9"), "slack:direct:u9", "direct", null],
  ["per-peer", dm("telegram", "123"), "direct:alice", "direct", "p1"],
  ["per-peer", dm("discord", "456"), "direct:alice", "direct", "p1"],
  ["per-peer", dm("slack", "Ua"), "direct:alice", "direct", "p1"],
  ["per-peer", dm("discord", "123"), "discord:direct:123", "direct", null],
  ["per-channel-peer", dm("discord", "456"), "discord:direct:alice", "direct", "p1"],
  ["per-channel-peer", dm("discord", "alice"), "discord:direct:%~alice", "direct", null],
  ["per-channel-peer", dm("bridge", "AbC"), "bridge:direct:AbC", "direct", null],
  ["per-channel-peer", dm("bridge", "abc"), "bridge:direct:abc", "direct", null],
  ["per-account-channel-peer", dm("telegram", "7"), "telegram:default:direct:7", "direct", null],
  ["per-peer", dm("slack", "UA", { threadId: "1" }), "direct:alice:thread:1", "thread", "p1"],
  ["per-peer", room("telegram", "group", "-100"), "telegram:group:-100", "group", null],
  [
    "main",
    room("telegram", "group", "-100", { threadId: "42" }),
    "telegram:group:-100:topic:42",
    "thread",
    null,
  ],
  [
    "main",
    room("slack", "channel", "C1", { threadId: "17.50" }),
    "slack:channel:c1:thread:17.50",
    "thread",
    null,
  ],
  ["main", room("bridge", "channel", "!Ab:x.org"), "bridge:channel:!Ab%3Ax.org", "channel", null],
  ["main", room("bridge", "group", "50%3A"), "bridge:group:50%253A", "group", null],
])("under %s, %j goes to %s", (dmScope, origin, rest, kind, ownerId) => {
  expect(routed(configOf(dmScope), origin)).toMatchObject({
    key: `agent:main:${rest}`,
    kind,
    ownerId,
  });
});

test.each([
  ["peerId", dm("bridge", "")],
  ["groupId", room("bridge", "group", "")],
  ["threadId", dm("bridge", "1", { threadId: "" })],
])("an empty %s is refused", (field, origin) => {
  expect(() => routed(configOf("main"), origin)).toThrow(`${field} must not be empty`);
});

describe.each(["per-peer", "per-channel-peer", "per-account-channel-peer"])("under %s", (scope) => {
  const config = configOf(scope);
  // Few, awkward pieces, so that near misses are common.
  const piece = fc.constantFrom(
    ..."a A b : % %3A %25 %~ alice 123 456 direct group :thread: :topic: incognito-".split(" "),
  );
  const id = fc.string({ unit: piece, minLength: 1, maxLength: 3 });
  const origin = fc.record({
    channel: fc.constantFrom(...Object.keys(channels)),
    accountId: fc.constantFrom("default", "direct", "group"),
    chatType: fc.constantFrom("direct", "direct", "group", "channel"),
    peerId: id,
    groupId: id,
    threadId: fc.option(id, { nil: undefined, freq: 2 }),
  });

  function conversation(origin: Origin) {
    const fold = (id?: string) => id && foldId(config, origin.channel, id);
    const party =
      origin.chatType === "direct"
        ? (configuredName(config, origin) ?? [origin.channel, fold(origin.peerId)])
        : [origin.channel, origin.chatType, fold(origin.groupId)];
    return JSON.stringify([party, fold(origin.threadId)]);
  }

  test("two different senders, groups or threads never share a key", () => {
    const holders = new Map<string, string>();
    fc.assert(
      fc.property(origin, (origin) => {
        const { key } = routed(config, origin);
        expect(isIncognito(key)).toBe(false);
        expect(holders.get(key) ?? conversation(origin)).toBe(conversation(origin));
        holders.set(key, conversation(origin));
      }),
      { seed: 4, numRuns: 8000, endOnFailure: true },
    );
  });
});

describe("bindings", () => {
  const matches = {
    channel: {},
    second: {},
    account: { accountId: "work" },
    guild: { guildId: "G" },
    team: { teamId: "T" },
    parent: { peer: { kind: "group", id: "C" } },
    thread: { peer: { kind: "channel", id: "9" } },
    topic: { peer: { kind: "group", id: "C:topic:7" } },
    person: { peer: { kind: "direct", id: 5 }, accountId: "work" },
  };
  const config = configOf("main", {
    agents: { entries: Object.fromEntries(Object.keys(matches).map((id) => [id, {}])) },
    bindings: Object.entries(matches).map(([agentId, match]) => ({
      agentId,
      match: { channel: "bridge", ...match },
    })),
  });
  const work = { accountId: "work", guildId: "G" };

  test.each([
    ["main", dm("discord", "5", work)],
    ["channel", dm("bridge", "5")],
    ["channel", dm("bridge", "C")],
    ["account", dm("bridge", "6", { accountId: "work" })],
    ["person", dm("bridge", "5", work)],
    ["guild", room("bridge", "channel", "D", work)],
    ["team", room("bridge", "channel", "D", { accountId: "work", teamId: "T" })],
    ["parent", room("bridge", "channel", "C", work)],
    ["parent", room("bridge", "channel", "C", { ...work, threadId: "8" })],
    ["thread", room("bridge", "channel", "C", { ...work, threadId: "9" })],
    ["topic", room("bridge", "group", "C", { threadId: "7" })],
  ])("the agent %s handles %j", (agentId, origin) => {
    expect(routed(config, origin).key).toMatch(new RegExp(`^agent:${agentId}:`));
  });
});

test.each([
  [{ bindings: [{ agentId: "ops", match: { channel: "slack" } }] }, 'bindings[0].agentId: "ops"'],
  [{ bindings: [{ agentId: "main", match: { channel: "irc" } }] }, "bindings[0].match.channel"],
  [{ channels: { irc: { token: "t" } } }, "channels.irc.type: must be"],
  [{ channels: { bridge: { type: "http" } } }, "channels.bridge.token: is required"],
  [{ channels: { dashboard: channels.bridge } }, "channels.dashboard: is reserved"],
  [{ channels: { Bridge: channels.bridge } }, "channels.Bridge: must be 1 to 64"],
  [{ session: { identityLinks: { a: ["123"] } } }, "session.identityLinks.a[0]: must be"],
  [{ session: { identityLinks: { a: ["x:1"], b: ["x:1"] } } }, 'already linked to "a"'],
])("%j is refused", (config, message) => {
  expect(() => configOf("main", config)).toThrow(message);
});
