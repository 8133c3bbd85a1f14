import type {
  JSONObject,
  LanguageModelV3,
  LanguageModelV3StreamPart,
  SharedV3ProviderOptions,
} from "@ai-sdk/provider";
import { memoize } from "es-toolkit";
import type { Environment } from "../config/load";
import type { ModelApi } from "../config/models";
import { sha256 } from "../core/secrets";
import type { Session } from "../core/session";
import type { Endpoint, Model } from "./catalog";
import { ModelError } from "./failure";
import { streamOllama } from "./ollama";
import { type Hints, toCallOptions } from "./prompt";
import type { ModelRequest } from "./request";

// Taken before Next.js replaces it with a version that caches.
const { fetch } = globalThis;

export interface Call {
  model: Model;
  endpoint: Endpoint;
  request: ModelRequest;
  session: Session | null;
  env: Environment;
  signal: AbortSignal;
}

export type Parts = AsyncIterable<LanguageModelV3StreamPart, void, void>;

const CACHE = { type: "ephemeral" };
/** Bedrock rejects a cache point for a model that has none. */
const CACHES_ON_BEDROCK = /anthropic\.claude-(?!v2|instant|3-(?!7|5-haiku))/;

/** An empty key, unlike a missing one, keeps a package from looking in the environment. */
const settingsOf = ({ baseUrl, apiKey = "", headers }: Endpoint) => ({
  baseURL: baseUrl,
  apiKey,
  headers,
  fetch,
});

async function* stream(
  provider: Pick<LanguageModelV3, "doStream">,
  { request, signal }: Call,
  providerOptions: SharedV3ProviderOptions,
  hints?: Hints,
): Parts {
  const options = { ...toCallOptions(request, hints), providerOptions, abortSignal: signal };
  yield* (await provider.doStream(options)).stream as unknown as Parts;
}

/** Strict servers refuse fields that they do not know, so each gets only its own. */
function dialectOf({ model, endpoint, request, session }: Call): JSONObject {
  const { hostname } = new URL(endpoint.baseUrl);
  if (model.provider === "openai" || /(^|\.)openai(\.azure)?\.com$/.test(hostname)) {
    return { max_tokens: undefined, max_completion_tokens: request.maxTokens, store: false };
  }
  if (model.provider !== "openrouter" && hostname !== "openrouter.ai") return {};
  const routing = model.params.provider as JSONObject | undefined;
  return {
    ...(model.id.startsWith("anthropic/") && { cache_control: CACHE }),
    ...((session?.incognito ?? true) && { provider: { ...routing, data_collection: "deny" } }),
  };
}

function awsCredentials({ model, endpoint, env }: Call): object {
  const apiKey = endpoint.apiKey ?? env.AWS_BEARER_TOKEN_BEDROCK;
  if (apiKey) return { apiKey };
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  const region = /\.([a-z]{2}(?:-[a-z]+)+-\d+)\./.exec(endpoint.baseUrl)?.[1] ?? env.AWS_REGION;
  if (accessKeyId && secretAccessKey && region) {
    return { accessKeyId, secretAccessKey, region, sessionToken: env.AWS_SESSION_TOKEN };
  }
  const message = "set apiKey, or AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_REGION";
  throw new ModelError(model, { kind: "auth", message });
}

/** Making one builds its schemas, which would cost every turn some time. */
const chatModel = memoize(
  async ({ model, endpoint }: Call): Promise<LanguageModelV3> => {
    const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
    return createOpenAICompatible({
      ...settingsOf(endpoint),
      // The package files Gemini's thought signatures under this name, and replays only "google".
      name: "google",
      includeUsage: true,
      transformRequestBody: ({ extra, ...body }) => ({ ...body, ...(extra as JSONObject) }),
    }).chatModel(model.id);
  },
  { getCacheKey: ({ model, endpoint }) => JSON.stringify([model.id, endpoint]) },
);

/** The providers that are reached over HTTP. Each package is loaded when it is first used. */
export const PROVIDERS: Record<Exclude<ModelApi, "codex">, (call: Call) => Parts> = {
  async *"openai-completions"(call) {
    const extra = { ...call.model.params, ...dialectOf(call) };
    yield* stream(await chatModel(call), call, { google: { extra } });
  },

  async *"openai-responses"(call) {
    const { createOpenAI } = await import("@ai-sdk/openai");
    const provider = createOpenAI(settingsOf(call.endpoint)).responses(call.model.id);
    const promptCacheKey = sha256(call.session?.sessionId ?? "").slice(0, 32);
    // Tacet holds the history, so no session needs OpenAI to keep a copy.
    const openai = { promptCacheKey, ...call.model.params, store: false };
    // Strict is this API's default, and would make every optional argument of a tool required.
    yield* stream(provider, call, { openai }, { strict: false });
  },

  async *"anthropic-messages"(call) {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    const baseURL = call.endpoint.baseUrl.replace(/(\/v1)?\/?$/, "/v1");
    const provider = createAnthropic({ ...settingsOf(call.endpoint), baseURL });
    const cacheMark = { anthropic: { cacheControl: CACHE } };
    yield* stream(provider(call.model.id), call, { anthropic: call.model.params }, { cacheMark });
  },

  async *"google-generative-ai"(call) {
    const { createGoogleGenerativeAI } = await import("@ai-sdk/google");
    const provider = createGoogleGenerativeAI(settingsOf(call.endpoint));
    yield* stream(provider(call.model.id), call, { google: call.model.params });
  },

  async *"bedrock-converse-stream"(call) {
    const { id, params } = call.model;
    const { createAmazonBedrock } = await import("@ai-sdk/amazon-bedrock");
    const provider = createAmazonBedrock({ ...settingsOf(call.endpoint), ...awsCredentials(call) });
    const cachePoint = CACHES_ON_BEDROCK.test(id) ? { type: "default" } : undefined;
    yield* stream(
      provider(id),
      call,
      { bedrock: params },
      { cacheMark: { bedrock: { cachePoint } } },
    );
  },

  ollama: (call) => streamOllama(call, fetch),
};
