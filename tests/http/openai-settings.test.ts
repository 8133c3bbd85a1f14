import { expect, test } from "vitest";
import { testClient, toolNamed, user } from "../support/openai";

const schema = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
const response_format = { type: "json_schema", json_schema: { name: "place", schema } };
const recall = { name: "recall", arguments: { query: "city" } };

test.each([
  [
    "openai-completions",
    {
      temperature: 0,
      max_tokens: 77,
      response_format: { json_schema: { name: "place", schema, strict: false } },
    },
  ],
  [
    "openai-responses",
    { temperature: 0, max_output_tokens: 77, text: { format: { schema, strict: false } } },
  ],
  ["anthropic-messages", { temperature: 0, max_tokens: 77 }],
  [
    "google-generative-ai",
    { generationConfig: { temperature: 0, maxOutputTokens: 77, responseSchema: schema } },
  ],
  ["bedrock-converse-stream", { inferenceConfig: { temperature: 0, maxTokens: 77 } }],
  ["ollama", { format: schema, options: { temperature: 0, num_predict: 77 } }],
])("settings reach a provider over %s", async (api, body) => {
  const { t, ask } = await testClient({ api });
  const json = '{"city":"Oslo"}';
  // Where a model has no JSON mode, its provider's package asks for a call of this tool.
  t.model.script(({ tools }) =>
    tools.includes("json") ? { toolCalls: [{ name: "json", arguments: json }] } : json,
  );
  const { choices } = await ask({ temperature: 0, max_completion_tokens: 77, response_format });
  expect(choices[0]).toMatchObject({ message: { content: json }, finish_reason: "stop" });
  expect(t.model.requests[0].body).toMatchObject(body);
});

test("a reasoning effort counts where the model has it", async () => {
  const models = [{ id: "main", efforts: ["low"] }];
  const { t, ask } = await testClient({ config: { models: { providers: { test: { models } } } } });
  for (const reasoning_effort of ["low", "high", "minimal"]) await ask({ reasoning_effort });
  expect(t.model.requests.map(({ body }) => body.reasoning_effort)).toEqual([
    "low",
    undefined,
    undefined,
  ]);
});

test("settings outrank the model's own, and hold for one request", async () => {
  const models = [{ id: "main", params: { temperature: 0.9 } }];
  const { t, ask } = await testClient({ config: { models: { providers: { test: { models } } } } });
  const settings = { temperature: 0.1, top_p: 0.5, seed: 7, presence_penalty: 1, max_tokens: 50 };
  await ask({ user: "desk", ...settings, stop: "END" });
  await ask({ user: "desk" });
  const [first, second] = t.model.requests;
  expect(first.body).toMatchObject({ ...settings, stop: ["END"] });
  expect(second.body.temperature).toBe(0.9);
  expect(second.maxTokens).toBeGreaterThan(50);
});

test("a summary that the turn waits for has none of its settings", async () => {
  const { t, ask } = await testClient({ window: 16_000 });
  const exchange = [user("word ".repeat(2000)), { role: "assistant", content: "Noted." }];
  const messages = [...Array(8).fill(exchange).flat(), user("So?")];
  await ask({ store: false, messages, max_tokens: 20, temperature: 0.1 });
  const [summary, turn] = [t.model.requests[0], t.model.requests.at(-1)];
  expect(summary.isSummary).toBe(true);
  expect(summary.maxTokens).toBeGreaterThan(20);
  expect(summary.body.temperature).toBeUndefined();
  expect(turn).toMatchObject({ isSummary: false, maxTokens: 20 });
});

test("a reply that max_tokens cuts short ends with `length`, and half a call is not made", async () => {
  const { t, ask } = await testClient();
  t.model.script(() => ({ toolCalls: [{ ...recall, arguments: '{"que' }], finish: "length" }));
  const { choices } = await ask({ max_tokens: 3 });
  expect(choices).toMatchObject([{ message: { content: "" }, finish_reason: "length" }]);
  expect(t.model.requests).toHaveLength(1);
});

test("an answer in JSON has nothing around it, or is an error", async () => {
  const { t, ask, stream } = await testClient();
  const replies = [{ text: "Let me look.", toolCalls: [recall] }, '```json\n{"a":1}\n```', "Oslo"];
  t.model.script(() => replies.shift());
  const fields = { response_format: { type: "json_object" } };
  expect(await stream(fields).finalContent()).toBe('{"a":1}');
  expect(t.model.requests[0]).toMatchObject({
    body: fields,
    system: expect.stringMatching(/JSON/),
  });
  await expect(ask(fields)).rejects.toThrow(/response_format: the model's answer was not JSON/);
});

test("what cannot be honoured is refused by name, and what asks for nothing is not", async () => {
  const codex = { api: "codex", models: [{ id: "big" }] };
  const { t, ana, ask, listed } = await testClient({
    config: { models: { providers: { codex } } },
  });
  const refused = {
    functions: [{ name: "weather" }],
    logit_bias: { 1734: -100 },
    logprobs: true,
    modalities: ["text", "audio"],
    web_search_options: {},

    temperature: 3,
    max_tokens: -5,
    tool_choice: "required",
    tools: [toolNamed("twice"), toolNamed("twice")],
    response_format: { type: "yaml" },
  };
  for (const [field, value] of Object.entries(refused)) {
    await expect(ask({ [field]: value })).rejects.toThrow(new RegExp(`^400 ${field}\\b`));
  }
  expect(await listed()).toEqual([]);
  const headers = { "x-tacet-session-key": await ana.thread({ model: "codex/big" }) };
  await expect(ask({ tools: [toolNamed("time")] }, headers)).rejects.toThrow(/^400 tools: .*codex/);
  await expect(ask({ temperature: 0 }, headers)).rejects.toThrow(/^400 temperature: .*codex/);

  const idle = { n: 1, top_p: 1, frequency_penalty: 0, logit_bias: {}, logprobs: false, stop: [] };
  const empty = {
    tools: [],
    tool_choice: "auto",
    audio: null,
    max_tokens: -1,
    metadata: { a: "b" },
  };
  await ask({ ...idle, ...empty, response_format: { type: "text" }, store: true });
  await ask();
  expect(t.model.requests[0].body).toEqual(t.model.requests[1].body);
});

const rejection = (message: string) => ({ error: { status: 400, body: { error: { message } } } });

test("where a provider takes a format or tools, the format stays", async () => {
  const { t, ask } = await testClient();
  t.model.script(({ tools, body }) =>
    tools.length > 0 && body.response_format ? rejection("Not both") : "{}",
  );
  await ask({ response_format });
  await ask();
  const [, json, plain] = t.model.requests;
  expect(json).toMatchObject({ tools: [], body: { response_format } });
  expect(plain.tools).toContain("recall");
});

test("what a provider rejects of a client's fails that request, and changes no other", async () => {
  const { t, ask } = await testClient();
  const odd = {
    type: "function",
    function: { name: "odd", parameters: { properties: { a: { walrus: 1 } } } },
  };
  t.model.script(({ body }) => {
    if (JSON.stringify(body.tools ?? []).includes("walrus")) return rejection("Unknown keyword");
    return body.seed ? rejection("Unsupported parameter: seed") : "Fine.";
  });
  await expect(ask({ user: "desk", tools: [odd] })).rejects.toThrow(/Unknown keyword/);
  await expect(ask({ user: "desk", seed: 7 })).rejects.toThrow(/Unsupported parameter: seed/);
  expect((await ask({ user: "desk" })).choices[0].message.content).toBe("Fine.");
  expect(t.gateway.models.get("test/main").forms).toEqual([]);
});
