import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export const LIST_KEY = "sk-for-the-list";

const NOT_FOUND = { status: 404, body: "Not Found" };
const ok = (body) => ({ status: 200, body });
const supported = (...levels) => Object.fromEntries(levels.map((l) => [l, { supported: true }]));

/** The entries of servers that answer `GET /models` as OpenAI does, with fields of their own. */
const OPENAI_STYLE = {
  openai: [{ id: "gpt-5" }, { id: "text-embedding-3-small" }, { id: "not-in-the-price-list" }],
  vllm: [{ id: "gpt-5", max_model_len: 40_960 }],
  groq: [
    { id: "big", active: true, context_window: 131_072, max_completion_tokens: 32_768 },
    { id: "retired", active: false, context_window: 8192 },
    { id: "whisper-large-v3", active: true, context_window: 448 },
  ],
  mistral: [
    { id: "big", max_context_length: 262_144, capabilities: { completion_chat: true } },
    { id: "big", max_context_length: 262_144, capabilities: { completion_chat: true } },
    { id: "ocr", max_context_length: 16_384, capabilities: { completion_chat: false } },
  ],
  openrouter: [
    {
      id: "acme/thinker",
      context_length: 200_000,
      top_provider: { max_completion_tokens: 64_000 },
      pricing: { prompt: "0.0000011", completion: "0.000015", input_cache_read: "0.0000003" },
      reasoning: { mandatory: true, supported_efforts: ["max", "high", "low", "minimal", "none"] },
    },
    {
      id: "acme/router",
      context_length: 2_000_000,
      top_provider: { max_completion_tokens: null },
      pricing: { prompt: "-1", completion: "-1" },
    },
    ...["a", "b", "c", "d"].map((name) => ({ id: `other/${name}`, context_length: 8192 })),
  ],
};

const OLLAMA = {
  "qwen3:8b": {
    capabilities: ["completion", "thinking"],
    model_info: { "general.architecture": "qwen3", "qwen3.context_length": 262_144 },
    thinking: { values: [false, true], default: true },
  },
  "tuned:latest": { capabilities: ["completion"], parameters: "top_k 20\nnum_ctx    65536" },
  "nomic:latest": { capabilities: ["embedding"] },
  "damaged:latest": undefined,
};

function anthropic(query) {
  if (query.get("after_id") === "claude-next") {
    return ok({ data: [{ id: "claude-sonnet-4-5", max_tokens: 0 }], has_more: false });
  }
  const effort = { supported: true, ...supported("low", "max"), high: { supported: false } };
  const limits = { max_input_tokens: 1_000_000, max_tokens: 128_000 };
  const data = [{ id: "claude-next", ...limits, capabilities: { effort } }];
  return ok({ data, has_more: true, last_id: "claude-next" });
}

function google(query) {
  const model = (id, method) => ({
    name: `models/${id}`,
    inputTokenLimit: 1_048_576,
    outputTokenLimit: 65_536,
    supportedGenerationMethods: [method],
  });
  return query.get("pageToken") === "second"
    ? ok({ models: [model("gemini-next", "generateContent")] })
    : ok({ models: [model("embedder", "embedContent")], nextPageToken: "second" });
}

function answer({ pathname, searchParams }: URL, headers, body) {
  const [, server, path] = /^\/(\w+)(.*)/.exec(pathname);
  if (server === "page") return { ...ok("<title>Welcome</title>"), "content-type": "text/html" };
  if (server === "moved") return { status: 307, body: "", location: "/vllm/v1/models" };
  if (server === "broken") return { status: 500, body: { error: `No luck with ${LIST_KEY}` } };

  const own = { anthropic: headers["x-api-key"], google: headers["x-goog-api-key"] };
  const key = server in own ? own[server] : headers.authorization?.replace("Bearer ", "");
  if (key !== LIST_KEY) return { status: 401, body: { error: { message: "Invalid API key" } } };

  if (path === "/v1/models") {
    if (server === "anthropic" && headers["anthropic-version"]) return anthropic(searchParams);
    if (server === "google") return google(searchParams);
    if (OPENAI_STYLE[server]) return ok({ object: "list", data: OPENAI_STYLE[server] });
  }
  if (server !== "ollama") return NOT_FOUND;
  if (path === "/api/tags") return ok({ models: Object.keys(OLLAMA).map((name) => ({ name })) });
  const shown = path === "/api/show" && OLLAMA[JSON.parse(body).model];
  return shown ? ok(shown) : NOT_FOUND;
}

/** Providers' lists of models on loopback, each under its provider's name. All want `LIST_KEY`. */
export async function startModelLists() {
  const paths: string[] = [];
  const server = http.createServer(async (request, response) => {
    const url = new URL(request.url, "http://127.0.0.1");
    paths.push(url.pathname);
    const { status, body, ...headers } = answer(url, request.headers, await text(request));
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    paths,
    url: (name: string) => `http://127.0.0.1:${port}/${name}/v1`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
