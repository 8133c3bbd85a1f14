import type { ModelApi } from "../config/models";
import { sha256 } from "../core/secrets";
import { streamChatCompletions } from "./chat-completions";
import { ModelError } from "./failure";
import { fetchModel } from "./http";
import { streamOllama } from "./ollama";
import { type Call, type Parts, settingsOf, stream } from "./provider-call";

const CACHE = { type: "ephemeral" };
/** Bedrock rejects a cache point for a model that has none. */
const CACHES_ON_BEDROCK = /anthropic\.claude-(?!v2|instant|3-(?!7|5-haiku))/;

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

/** The providers that are reached over HTTP. Each package is loaded when it is first used. */
export const PROVIDERS: Record<Exclude<ModelApi, "codex">, (call: Call) => Parts> = {
  "openai-completions": streamChatCompletions,

  async *"openai-responses"(call) {
    const { createOpenAI } = await import("@ai-sdk/openai");
    const provider = createOpenAI(settingsOf(call.endpoint)).responses(call.model.id);
    const promptCacheKey = sha256(call.session?.sessionId ?? "").slice(0, 32);
    const strictJsonSchema = call.request.json?.strict;
    // Tacet holds the history, so no session needs OpenAI to keep a copy.
    const openai = { promptCacheKey, strictJsonSchema, ...call.model.params, store: false };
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

  ollama: (call) => streamOllama(call, fetchModel),
};
