import { expect, test } from "vitest";
import { knownEfforts } from "../../server/models/effort";
import { testGateway, testThread } from "../support/gateway";

const listing = (...models: object[]) => ({ models: { providers: { test: { models } } } });
const THINKER = listing({ id: "main", efforts: ["low", "high"] }, { id: "small" });

test.for([
  ["openai-completions", "gpt-oss-20b", { reasoning_effort: "low" }],
  ["openai-responses", "gpt-5", { reasoning: { effort: "low" } }],
  [
    "anthropic-messages",
    "claude-opus-4-6",
    { thinking: { type: "adaptive" }, output_config: { effort: "low" } },
  ],
  [
    "anthropic-messages",
    "claude-sonnet-4-20250514",
    { thinking: { type: "enabled", budget_tokens: 2048 } },
  ],
  [
    "google-generative-ai",
    "gemini-2.5-pro",
    { generationConfig: { thinkingConfig: { thinkingBudget: 2048 } } },
  ],
  [
    "google-generative-ai",
    "gemini-3-pro-preview",
    { generationConfig: { thinkingConfig: { thinkingLevel: "low" } } },
  ],
  [
    "bedrock-converse-stream",
    "us.anthropic.claude-sonnet-5",
    {
      additionalModelRequestFields: {
        thinking: { type: "adaptive" },
        output_config: { effort: "low" },
      },
    },
  ],
  [
    "bedrock-converse-stream",
    "us.anthropic.claude-haiku-4-5-20251001-v1:0",
    { additionalModelRequestFields: { thinking: { type: "enabled", budget_tokens: 2048 } } },
  ],
  ["ollama", "gpt-oss:20b", { think: "low" }],
])("on %s, %s is asked for an effort only once one is chosen", async ([api, id, fields]) => {
  const { t, ana, key } = await testThread({ api, config: listing({ id }) });
  await ana.say(key, "hello");
  await ana.api.sessions.patch.mutate({ key, effort: "low" });
  expect(await ana.say(key, "again")).toMatchObject({ status: "ok" });
  const [before, after] = t.model.requests;
  expect(before.body).not.toMatchObject(fields);
  expect(after.body).toMatchObject(fields);
});

test("OpenRouter gets the effort in its own field, beside what is configured there", async () => {
  const t = await testGateway();
  const params = { reasoning: { exclude: true, max_tokens: 500 }, top_k: 5 };
  const models = [{ id: "acme/thinker", efforts: ["max"], params }];
  t.configure({ models: { providers: { openrouter: { baseUrl: t.model.url, models } } } });
  const ana = await t.person("ana");
  await ana.say(await ana.thread({ model: "openrouter/acme/thinker", effort: "max" }), "hello");
  const [{ body }] = t.model.requests;
  expect([body.reasoning, body.top_k]).toEqual([{ exclude: true, effort: "max" }, 5]);
});

test.for([
  ["openai-responses", "gpt-4o"],
  ["openai-responses", "gpt-5-chat-latest"],
  ["openai-responses", "gpt-5-pro"],
  ["openai-responses", "o1-mini"],
  ["anthropic-messages", "claude-3-5-haiku-20241022"],
  ["anthropic-messages", "claude-3-opus-20240229"],
  ["google-generative-ai", "gemini-2.0-flash"],
  ["google-generative-ai", "gemini-2.5-flash-image"],
  ["ollama", "gemma3"],
])("on %s, %s is not taken to have an effort", ([api, id]) => {
  expect(knownEfforts(api, id)).toEqual([]);
});

test("an effort is refused where the model lacks it, and rests while another model answers", async () => {
  const { t, ana, key } = await testThread({ config: THINKER });
  const patch = (change) => ana.api.sessions.patch.mutate({ key, ...change });
  await expect(patch({ effort: "max" })).rejects.toThrow("Choose one of low, high.");
  await expect(patch({ model: "test/small", effort: "low" })).rejects.toThrow("has no choice");
  await expect(ana.thread({ model: "test/small", effort: "low" })).rejects.toThrow("has no choice");

  await patch({ effort: "high" });
  expect(await ana.api.sessions.fork.mutate({ key })).toMatchObject({ effort: "high" });
  expect(await patch({ model: "test/small" })).toMatchObject({ effort: null, efforts: [] });
  await ana.say(key, "one");
  await patch({ model: null });
  await ana.say(key, "two");
  await patch({ effort: null });
  await ana.say(key, "three");
  const sent = t.model.requests.map(({ body }) => body.reasoning_effort);
  expect(sent).toEqual([undefined, "high", undefined]);
});

test("/effort shows and chooses it, in incognito too", async () => {
  const { t, ana, key } = await testThread({ config: THINKER, incognito: true });
  const say = (text) => ana.say(key, text).then(({ reply, error }) => error ?? reply);
  expect(await say("/effort")).toBe("Effort: default\nAvailable: low, high");
  expect(await say("/effort HIGH")).toBe("Effort: high");
  expect(await say("/effort lots")).toContain("Choose one of low, high.");
  await say("hello");
  expect(t.model.requests[0].body.reasoning_effort).toBe("high");
  await say("/effort default");
  expect(await ana.row(key)).toMatchObject({ effort: null });
});
