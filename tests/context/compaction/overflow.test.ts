import { countTokens } from "gpt-tokenizer";
import { describe, expect, test } from "vitest";
import { PROBE_TOKENS } from "../../../server/models/diagnosis";
import { testThread } from "../../support/gateway";
import {
  compactionsOf,
  exchanges,
  failure,
  isTurn,
  lastTurnRequest,
  noticesOf,
  prose,
  seed,
  settled,
  summaryRequests,
} from "../../support/long-chat";

const picture = (n: number) => ({
  role: "user",
  content: [{ type: "image", mimeType: "image/png", data: btoa(`picture-${n}`) }],
});
const picturesIn = ({ body }) => JSON.stringify(body).split("image/png").length - 1;

describe.each(["openai-completions", "anthropic-messages"])("over %s", (api) => {
  test("a window that the error names is learnt, and only the call is repeated", async () => {
    const { t, ana, key } = await testThread({ api, model: { windows: { main: 16_000 } } });
    await seed(t, key, exchanges(40, 1000));
    const { sessionId } = await ana.row(key);

    expect(await ana.say(key, "Only once")).toMatchObject({ status: "ok" });

    expect(t.model.rejected).toHaveLength(1);
    expect(await ana.row(key)).toMatchObject({
      sessionId,
      contextTokens: 16_000,
      compactionCount: 1,
    });
    expect(lastTurnRequest(t).text.split("Only once")).toHaveLength(2);
    expect((await ana.say(key, "/status")).reply).toMatch(/of 16,000 tokens.*learnt from an error/);
  });

  test("where only the output limit overflows, it is lowered and nothing is compacted", async () => {
    const { t, ana, key } = await testThread({ api, model: { windows: { main: 16_000 } } });
    await seed(t, key, exchanges(9, 1000));
    expect(await ana.say(key, "Hi")).toMatchObject({ status: "ok" });
    expect(t.model.rejected).toHaveLength(1);
    expect(summaryRequests(t)).toEqual([]);
  });
});

test("a window that an error names never raises the configured one", async () => {
  const { t, ana, key } = await testThread({ window: 16_000 });
  const message = "prompt is too long: 300000 tokens > 200000 maximum";
  t.model.script(() => (t.model.requests.length === 1 ? failure(400, message) : undefined));
  await ana.say(key, "Hi");
  expect((await ana.row(key)).contextTokens).toBe(16_000);
});

test.each([
  ["a status", failure(400, "input is too long for the model")],
  ["a stream", { streamError: { error: { message: "context length exceeded" } } }],
])(
  "an overflow in %s that names no limit shrinks the context until it fits",
  async (_, overflow) => {
    const { t, ana, key } = await testThread();
    await seed(t, key, exchanges(60, 1000));
    t.model.script(({ tokens }) => (tokens > 6000 ? overflow : undefined));
    expect(await ana.say(key, "Hi")).toMatchObject({ status: "ok" });
    for (const entry of await compactionsOf(ana, key)) {
      expect(entry).toMatchObject({ reason: "overflow", model: "test/main" });
    }
  },
);

test("recovery that makes no progress stops, says why, and keeps the session", async () => {
  const { t, ana, key } = await testThread();
  await seed(t, key, exchanges(4, 200));
  const { sessionId } = await ana.row(key);
  t.model.script(({ isSummary }) =>
    isSummary ? undefined : failure(400, "context length exceeded"),
  );

  expect((await ana.say(key, "Hi")).error).toMatch(/found the request too long/);
  expect(t.model.requests.filter(isTurn).length).toBeLessThan(10);
  expect((await ana.row(key)).sessionId).toBe(sessionId);
});

test("throttling that is worded like an overflow, and chat that quotes one, compact nothing", async () => {
  const { t, ana, key } = await testThread();
  await seed(t, key, exchanges(10, 1000));
  const throttled = failure(429, "Too many tokens, please wait", { "retry-after": "0" });
  t.model.script(() =>
    t.model.requests.length < 3 ? throttled : "Error: context length exceeded",
  );
  expect(await ana.say(key, "request_too_large")).toMatchObject({ status: "ok" });
  expect(summaryRequests(t)).toEqual([]);
});

test("an allowance per minute below the request bounds it, but is not taken for the window", async () => {
  const { t, ana, key } = await testThread();
  await seed(t, key, exchanges(10, 1000));
  t.model.script(({ tokens, maxTokens }) =>
    tokens + maxTokens > 6000
      ? failure(
          429,
          `Request too large on tokens per minute (TPM): Limit 6000, Requested ${tokens + maxTokens}`,
        )
      : undefined,
  );
  expect(await ana.say(key, "Hi")).toMatchObject({ status: "ok" });
  expect(await compactionsOf(ana, key)).toMatchObject([{ model: "test/main" }]);
  expect((await ana.row(key)).contextTokens).toBe(128_000);
});

test("a model that counts four times the estimate is learnt", async () => {
  const { t, ana, key } = await testThread({
    window: 16_384,
    model: { countTokens: (text) => text.length },
  });
  for (let i = 0; i < 30; i++) expect((await ana.say(key, prose(300, i))).status).toBe("ok");
  expect(t.gateway.models.get("test/main").rate).toBeGreaterThan(3);
  expect(t.model.rejected).toEqual([]);
});

test("a server that truncates silently is found out, with a warning", async () => {
  const { t, ana, key } = await testThread();
  t.model.script(({ tokens, isSummary }) =>
    isSummary ? undefined : { text: "Fine.", usage: { input: Math.min(tokens, 4096), output: 2 } },
  );
  for (let i = 0; i < 15; i++) {
    await ana.say(key, prose(500, i));
    await settled(t, key);
  }
  expect((await ana.row(key)).contextTokens).toBe(4096);
  expect(await noticesOf(ana, key)).toEqual([expect.stringMatching(/read only part/)]);
  expect(lastTurnRequest(t).tokens).toBeLessThan(4096);
});

describe("a count below the estimate is no truncation while it grows", () => {
  async function expectWindowKept({ t, ana, key }, window: number) {
    expect(await ana.row(key)).toMatchObject({ contextTokens: window, compactionCount: 0 });
    expect([await noticesOf(ana, key), summaryRequests(t)]).toEqual([[], []]);
  }

  test("with small images", async () => {
    const thread = await testThread();
    const { t, ana, key } = thread;
    await ana.say(key, prose(2000));
    for (let n = 0; n < 3; n++) {
      await seed(t, key, [picture(n)]);
      await ana.say(key, "What is this?");
    }
    await expectWindowKept(thread, 128_000);
  });

  test("in a script that the model is thrifty with", async () => {
    const thread = await testThread({ window: 32_000, model: { countTokens } });
    const { t, ana, key } = thread;
    t.model.script(() => "Хорошо.");
    const text = "Нужно подготовить резервные копии и проверить настройки сервера. ".repeat(100);
    do await ana.say(key, text);
    while (lastTurnRequest(t).tokens < 21_000 && summaryRequests(t).length === 0);
    await expectWindowKept(thread, 32_000);
  });
});

test("a count that falls as a turn's reasoning is dropped is no truncation", async () => {
  const { t, ana, key } = await testThread();
  const counts = [3000, 9000, 8500];
  t.model.script(({ messages }) => ({
    usage: { input: counts.shift(), output: 5 },
    ...(messages.length === 1
      ? { thinking: "Hmm.", toolCalls: [{ name: "recall", arguments: { query: "mill" } }] }
      : { text: prose(1000) }),
  }));
  await ana.say(key, prose(1000));
  await ana.say(key, prose(4000));
  expect([counts, (await ana.row(key)).contextTokens]).toEqual([[], 128_000]);
});

test("where bytes overflow, the oldest images go first", async () => {
  const { t, ana, key } = await testThread();
  await seed(
    t,
    key,
    Array.from({ length: 8 }, (_, n) => picture(n)),
  );
  const tooLarge = { error: { status: 413, body: "Request Entity Too Large" } };
  t.model.script((request) => (picturesIn(request) > 3 ? tooLarge : undefined));

  expect(await ana.say(key, "Look")).toMatchObject({ status: "ok" });
  expect(picturesIn(lastTurnRequest(t))).toBe(2);
  expect(JSON.stringify(lastTurnRequest(t).body)).toContain(btoa("picture-7"));
  expect(summaryRequests(t)).toEqual([]);
});

test("a rejected image is withheld from then on, and the others stay", async () => {
  const { t, ana, key } = await testThread();
  await seed(t, key, [picture(0)]);
  await ana.say(key, "A good one");
  await seed(t, key, [picture(1)]);
  const rejection = failure(400, "image dimensions exceed max allowed size: 8000 pixels");
  t.model.script(({ body }) =>
    JSON.stringify(body).includes(btoa("picture-1")) ? rejection : undefined,
  );

  for (const text of ["A bad one", "Plain text"])
    expect((await ana.say(key, text)).status).toBe("ok");
  const turns = t.model.requests.filter(({ maxTokens }) => maxTokens > PROBE_TOKENS);
  expect(turns.map(picturesIn)).toEqual([1, 2, 1, 1]);
  expect(await noticesOf(ana, key)).toEqual([expect.stringMatching(/rejected an image/)]);
});

test.each([
  ["is absurd", 300_000],
  ["was true of that request alone", 7000],
])("a count in an error that %s does not shrink the window for good", async (_, count) => {
  const { t, ana, key } = await testThread();
  const overflow = failure(400, `prompt is too long: ${count} tokens > 128000 maximum`);
  t.model.script(() => (t.model.requests.length === 1 ? overflow : undefined));
  for (let i = 0; i < 10; i++) await ana.say(key, prose(400, i));
  expect(t.gateway.models.get("test/main").rate).toBeLessThan(1.2);
  expect((await ana.row(key)).contextTokens).toBe(128_000);
});
