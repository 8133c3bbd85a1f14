import { expect, test } from "vitest";
import { convertConfig } from "./config";

function convert(theirs: Record<string, unknown>, ours = {}, env = {}) {
  const converted = convertConfig(theirs, ours, env)!;
  return { ...converted, left: converted.leftBehind.map(({ key }) => key).sort() };
}

const provider = (fields = {}) => ({
  baseUrl: "http://127.0.0.1:1/v1",
  api: "openai-completions",
  ...fields,
});
const withProvider = (fields: object) => ({ models: { providers: { local: provider(fields) } } });

test("shared settings carry over, and each other key is listed", () => {
  const compaction = { mode: "safeguard", reserveTokensFloor: 20_000 };
  const { config, left } = convert({
    browser: { enabled: false },
    gateway: { bind: "loopback", mode: "local" },
    ...withProvider({ models: [{ id: "org/big:free", contextWindow: "8000", reasoning: true }] }),
    agents: {
      defaults: {
        model: "local/org/big:free",
        compaction,
        contextTokens: 9,
        contextPruning: { mode: "cache-ttl" },
      },
      list: [
        { id: "Work", model: { primary: "openai/a", fallbacks: ["openai/b"] }, workspace: "/w" },
      ],
    },
  });

  expect(config.models.providers.local?.models).toEqual([
    { id: "org/big:free", contextWindow: 8000 },
  ]);
  expect(config.agents).toMatchObject({
    defaults: { model: { primary: "local/org/big:free" }, contextPruning: { mode: "cache-ttl" } },
    entries: { work: { model: { fallbacks: ["openai/b"] } } },
  });
  expect(left).toEqual([
    "agents.defaults.compaction.reserveTokensFloor",
    "agents.defaults.contextTokens",
    "agents.entries.work.workspace",
    "browser",
    "gateway.mode",
    "models.providers.local.models[0].reasoning",
  ]);
});

test.each(["main", "per-peer", "per-channel-peer", "per-account-channel-peer"])(
  "dmScope %s",
  (dmScope) => {
    expect(convert({ session: { dmScope } }).additions).toEqual([
      { path: ["session"], value: { dmScope } },
    ]);
  },
);

test("older reset keys move, and an endless idle time means no reset", () => {
  const never = { mode: "idle", idleMinutes: Number.MAX_SAFE_INTEGER };
  const { config, left } = convert({ session: { idleMinutes: 30, resetByType: { dm: never } } });
  expect([config.session.reset, config.session.resetByType, left]).toEqual([
    { idleMinutes: 30 },
    { direct: { mode: "none" } },
    [],
  ]);
});

test("channels arrive switched off, with their lists in Tacet's form", () => {
  const groups = { "*": { requireMention: false }, "-100": {}, "-200": { enabled: false } };
  const telegram = {
    enabled: true,
    botToken: "t",
    allowFrom: [7, "tg:8", "*"],
    groups,
    streaming: { mode: "off" },
  };
  const { config, left } = convert({
    channels: { telegram, irc: { nick: "n" }, discord: { streaming: true } },
  });

  expect(config.channels).toEqual({
    telegram: expect.objectContaining({
      enabled: false,
      allowFrom: ["7", "8"],
      groups: ["-100"],
      requireMention: false,
    }),
  });
  expect(left).toEqual(
    expect.arrayContaining(["channels.discord", "channels.irc", "channels.telegram.streaming"]),
  );
});

test("nothing that is set is overwritten or mixed, and a second conversion adds nothing", () => {
  const ours = {
    session: { dmScope: "main" },
    channels: { telegram: { botToken: "ours" } },
    ...withProvider({}),
  };
  const theirs = {
    session: { dmScope: "per-peer", reset: { atHour: 3 } },
    channels: { telegram: { botToken: "theirs" } },
    ...withProvider({ baseUrl: "http://127.0.0.1:2/v1", apiKey: "for another host" }),
  };
  const { additions, left } = convert(theirs, ours);

  expect(additions).toEqual([{ path: ["session", "reset"], value: { atHour: 3 } }]);
  expect(left).toEqual(["channels.telegram", "models.providers.local", "session.dmScope"]);
  expect(
    convert(theirs, { ...ours, session: { dmScope: "main", reset: { atHour: 3 } } }).additions,
  ).toEqual([]);
});

test.each([
  [
    "an unknown protocol, and the model on it",
    { ...withProvider({ api: "odd" }), agents: { defaults: { model: "local/a" } } },
    ["agents.defaults.model", "models.providers.local"],
  ],
  [
    "a redacted value",
    withProvider({
      apiKey: "__OPENCLAW_REDACTED__",
      models: [{ id: "a", maxTokens: "<redacted>" }],
    }),
    ["models.providers.local.apiKey", "models.providers.local.models[0].maxTokens"],
  ],
  [
    "a variable that is not set",
    withProvider({ apiKey: "${ABSENT}" }),
    ["models.providers.local.apiKey"],
  ],
  [
    "a repeated alias",
    {
      agents: { defaults: { models: { "openai/a": { alias: "x" }, "openai/b": { alias: "X" } } } },
    },
    ['agents.defaults.models["openai/b"].alias'],
  ],
  [
    "a binding that would match more",
    { bindings: [{ agentId: "main", match: { channel: "discord", roles: ["r"] } }] },
    ["bindings[0]"],
  ],
  ["a public address", { gateway: { bind: "lan" } }, ["gateway.bind"]],
])("%s stays behind", (_, theirs, left) => {
  expect(convert(theirs).left).toEqual(left);
});

test("a variable is carried as a reference, and an Anthropic address gains its version", () => {
  const theirs = withProvider({
    api: "anthropic-messages",
    baseUrl: "http://127.0.0.1:1/",
    apiKey: "${KEY}",
  });
  expect(convert(theirs, {}, { KEY: "secret" }).additions).toMatchObject([
    { value: { providers: { local: { apiKey: "${KEY}", baseUrl: "http://127.0.0.1:1/v1" } } } },
  ]);
});
