import { expect, onTestFinished, test } from "vitest";
import { testGateway } from "../support/gateway";
import { LIST_KEY, startModelLists } from "../support/model-lists";

async function setUp(options?) {
  const lists = await startModelLists();
  onTestFinished(() => lists.close());
  const { models } = (await testGateway(options)).operator.api;
  const connection = (server: string, fields = {}) => ({
    id: "mine",
    api: "openai-completions",
    baseUrl: lists.url(server),
    apiKey: LIST_KEY,
    ...fields,
  });
  const discover = (server: string, fields = {}) =>
    models.discover.mutate(connection(server, fields));
  return { lists, models, connection, discover };
}

test.for([
  ["vllm", "openai-completions", [{ id: "gpt-5", contextWindow: 40_960 }]],
  ["groq", "openai-completions", [{ id: "big", contextWindow: 131_072, maxTokens: 32_768 }]],
  ["mistral", "openai-completions", [{ id: "big", contextWindow: 262_144 }]],
  [
    "anthropic",
    "anthropic-messages",
    [
      { id: "claude-next", contextWindow: 1_000_000, maxTokens: 128_000, efforts: ["low", "max"] },
      { id: "claude-sonnet-4-5" },
    ],
  ],
  [
    "google",
    "google-generative-ai",
    [{ id: "gemini-next", contextWindow: 1_048_576, maxTokens: 65_536 }],
  ],
  [
    "ollama",
    "ollama",
    [
      { id: "qwen3:8b", contextWindow: 32_768, efforts: ["none"] },
      { id: "tuned:latest", contextWindow: 65_536 },
      { id: "damaged:latest" },
    ],
  ],
])("%s lists its chat models with their limits", async ([server, api, models]) => {
  const { discover } = await setUp();
  expect(await discover(server, { api })).toEqual({ ok: true, models });
});

test("OpenRouter's prices become dollars a million, and are saved as they were found", async () => {
  const { models, connection, discover } = await setUp();
  const found = (await discover("openrouter")).models.slice(0, 2);
  expect(found).toEqual([
    {
      id: "acme/thinker",
      contextWindow: 200_000,
      maxTokens: 64_000,
      cost: { input: 1.1, output: 15, cacheRead: 0.3 },
      efforts: ["low", "high", "max"],
    },
    { id: "acme/router", contextWindow: 2_000_000 },
  ]);
  await models.saveProvider.mutate({ ...connection("openrouter"), models: found });
  expect((await models.overview.query()).providers.at(-1).models).toEqual(found);
});

test("the price list fills the gaps for a provider that it knows by name or address", async () => {
  const { models, discover } = await setUp();
  const cost = { input: 1.25, output: 10, cacheRead: 0.125 };
  const gpt = { id: "gpt-5", contextWindow: 400_000, cost };
  expect((await discover("openai", { id: "openai" })).models).toEqual([
    gpt,
    { id: "not-in-the-price-list" },
  ]);
  expect((await discover("vllm", { id: "openai" })).models[0].contextWindow).toBe(40_960);
  expect((await discover("openai", { id: "my-openai" })).models[0]).toEqual({ id: "gpt-5" });

  const provider = { id: "work", baseUrl: "https://api.openai.com/v1" };
  expect(await models.lookUp.query({ provider, id: "gpt-5" })).toEqual(gpt);
  const tiered = await models.lookUp.query({ provider: { id: "google" }, id: "gemini-2.5-pro" });
  expect(tiered.cost).toMatchObject({ input: 1.25, output: 10 });
});

test.for([
  ["vllm", { apiKey: "wrong" }, "refused the API key (401)"],
  ["vllm", { apiKey: undefined }, "needs an API key"],
  ["nothing", {}, "no list at this address (404)"],
  ["page", {}, "is a web page"],
  ["vllm", { api: "ollama" }, "no list at this address"],
  ["broken", {}, "status 500: No luck with (the key)."],
  ["vllm", { api: "bedrock-converse-stream" }, "has no list of models"],
])("a failure names its cause: %s with %j", async ([server, fields, cause]) => {
  const { discover } = await setUp();
  expect(await discover(server, fields)).toEqual({
    ok: false,
    error: expect.stringContaining(cause),
  });
});

test("a server that has stopped is said to be out of reach", async () => {
  const { lists, discover } = await setUp();
  await lists.close();
  expect((await discover("vllm")).error).toContain("could not be reached (ECONNREFUSED)");
});

test("a stored key goes to its own address, and neither to another nor through a redirect", async () => {
  const { lists, models, connection, discover } = await setUp({
    env: { OPENAI_API_KEY: LIST_KEY },
  });
  await models.saveProvider.mutate({ ...connection("vllm"), models: [{ id: "gpt-5" }] });
  const stored = { apiKey: undefined };
  const elsewhere = lists.url("vllm").replace("127.0.0.1", "localhost");
  for (const fields of [{ baseUrl: elsewhere }, { id: "openai" }]) {
    await expect(discover("vllm", { ...stored, ...fields })).rejects.toThrow("the API key again");
  }
  await expect(discover("vllm", { apiKey: "${HOME}" })).rejects.toThrow("configuration file");
  expect((await discover("moved", stored)).error).toContain("redirects");
  expect(lists.paths).toEqual(["/moved/v1/models"]);

  expect(await discover("vllm", stored)).toMatchObject({ ok: true });
});
