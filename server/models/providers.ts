import type { LanguageModelV3 } from "@ai-sdk/provider";
import type { ModelApi } from "../config/models";
import type { Endpoint } from "./catalog";

// Taken before Next.js replaces it with a version that caches.
const { fetch } = globalThis;

type Connect = (endpoint: Endpoint, modelId: string) => Promise<LanguageModelV3>;

/** Each package is loaded when it is first used. */
export const PROVIDERS: Record<ModelApi, Connect> = {
  async "openai-completions"({ baseUrl, apiKey, headers }, modelId) {
    const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
    const settings = { baseURL: baseUrl, apiKey, headers, fetch, includeUsage: true };
    return createOpenAICompatible({ name: "compatible", ...settings }).chatModel(modelId);
  },

  async "anthropic-messages"({ baseUrl, apiKey = "", headers }, modelId) {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    const baseURL = baseUrl.replace(/(\/v1)?\/?$/, "/v1");
    return createAnthropic({ baseURL, apiKey, headers, fetch }).messages(modelId);
  },
};
