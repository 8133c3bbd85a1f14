import type { ModelApi } from "../config/models";
import { phrase } from "../core/phrase";
import { streamAnthropic } from "./anthropic";
import { streamChatCompletions } from "./chat-completions";
import { ModelError } from "./failure";
import { streamOllama } from "./ollama";
import { streamResponses } from "./openai-responses";
import { type Call, type Parts, settingsOf, stream } from "./provider-call";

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
  const message = phrase("set apiKey, or AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_REGION");
  throw new ModelError(model, { kind: "auth", message });
}

/** The providers that are reached over HTTP. Each package is loaded when it is first used. */
export const PROVIDERS: Record<Exclude<ModelApi, "codex" | "acp">, (call: Call) => Parts> = {
  "openai-completions": streamChatCompletions,
  "openai-responses": streamResponses,
  "anthropic-messages": streamAnthropic,

  async *"google-generative-ai"(call) {
    const { createGoogleGenerativeAI } = await import("@ai-sdk/google");
    const provider = createGoogleGenerativeAI(settingsOf(call));
    yield* stream(provider(call.model.id), call, { google: call.model.params });
  },

  async *"bedrock-converse-stream"(call) {
    const { id, params } = call.model;
    const { createAmazonBedrock } = await import("@ai-sdk/amazon-bedrock");
    const provider = createAmazonBedrock({ ...settingsOf(call), ...awsCredentials(call) });
    const cachePoint = CACHES_ON_BEDROCK.test(id) ? { type: "default" } : undefined;
    yield* stream(
      provider(id),
      call,
      { bedrock: params },
      { cacheMark: { bedrock: { cachePoint } } },
    );
  },

  ollama: streamOllama,
};
