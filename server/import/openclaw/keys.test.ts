import { expect, test } from "vitest";
import { parseConfig } from "../../config/load";
import type { Origin } from "../../sessions/origin";
import { route } from "../../sessions/routing";
import { place } from "./keys";

const channels = { telegram: { botToken: "t" }, slack: { botToken: "t", appToken: "t" } };
const configFor = (dmScope: string) =>
  parseConfig({ channels, session: { dmScope, identityLinks: { Ana: ["telegram:1"] } } }, {});
const placed = (rest: string, row = {}, dmScope = "per-channel-peer") =>
  place(`agent:main:${rest}`, "main", row, configFor(dmScope));

const direct = (channel: string, peerId: string) => ({ channel, peerId, chatType: "direct" });
const room = (channel: string, chatType: string, groupId: string, threadId?: string) => ({
  channel,
  peerId: "p",
  chatType,
  groupId,
  threadId,
});

test.each([
  ["telegram:direct:7", { lastTo: "telegram:7" }, "per-channel-peer", direct("telegram", "7")],
  ["telegram:dm:7", {}, "per-channel-peer", direct("telegram", "7")],
  ["telegram:default:direct:7", {}, "per-account-channel-peer", direct("telegram", "7")],
  ["direct:7", { lastProvider: "telegram" }, "per-peer", direct("telegram", "7")],
  ["slack:direct:u9", { lastTo: "user:U9" }, "per-channel-peer", direct("slack", "U9")],
  [
    "bridge:direct:abc",
    { origin: { from: "bridge:AbC" } },
    "per-channel-peer",
    direct("bridge", "AbC"),
  ],
  ["telegram:group:-100", { chatType: "channel" }, "main", room("telegram", "group", "-100")],
  [
    "telegram:group:-100:topic:42",
    { lastThreadId: 42 },
    "main",
    room("telegram", "group", "-100", "42"),
  ],
  [
    "telegram:direct:7:thread:7:42",
    {},
    "per-channel-peer",
    { ...direct("telegram", "7"), threadId: "42" },
  ],
  [
    "slack:channel:c1:thread:17.50",
    { chatType: "direct" },
    "main",
    room("slack", "channel", "C1", "17.50"),
  ],
  [
    "bridge:channel:!ab:x.org",
    { delivery: { context: { to: "room:!Ab:x.org" } } },
    "main",
    room("bridge", "channel", "!Ab:x.org"),
  ],
])("%s goes where its next message is routed", (rest, row, dmScope, from) => {
  const origin = { accountId: "default", ...from } as Origin;
  const { key, kind, channel } = route(configFor(dmScope), origin, {
    name: null,
    spellsName: false,
  });
  const to = origin.chatType === "direct" ? origin.peerId : origin.groupId;
  expect(placed(rest, row, dmScope)).toMatchObject({
    key,
    kind,
    channel,
    route: { to, chatType: origin.chatType },
  });
});

test("a linked person's key has the name as it is configured", () => {
  expect(placed("direct:ana", { lastChannel: "telegram", lastTo: "1" }, "per-peer")).toMatchObject({
    key: "agent:main:direct:Ana",
    linkName: "Ana",
    route: { channel: "telegram", to: "1" },
  });
});

test.each([
  [{ lastChannel: "telegram", lastTo: "7" }, "7"],
  [{ lastChannel: "telegram", lastTo: "telegram:7" }, "7"],
  [{ deliveryContext: { channel: "discord", to: "user:7" } }, "7"],
  [{ origin: { provider: "heartbeat", to: "heartbeat" } }, undefined],
  [{ lastChannel: "webchat" }, undefined],
])("the main session's last route from %j", (row, to) => {
  expect(placed("main", row).route?.to).toBe(to);
});

test.each([
  ["cron:j:run:1", "cron"],
  ["hook:gmail:direct:1", "hook"],
  ["subagent:1", "subagent"],
  ["acp:1", "acp"],
  ["main:heartbeat", "heartbeat"],
  ["explicit:model-run-0b0e7f0e-6f0c-4a53-9d0a-2f6f1f6f3c11", "probe"],
  ["Some:Other form", "dashboard"],
])("%s keeps its key and is of kind %s", (rest, kind) => {
  expect(placed(rest)).toMatchObject({ key: `agent:main:${rest}`, kind });
});

test.each(["dashboard", "subagent", "internal-session-effects"])(
  "a reserved %s key is renamed",
  (area) => {
    expect(placed(`${area}:incognito-1`).key).toBe(`agent:main:${area}:legacy-incognito-1`);
  },
);
