import type { JSONObject, LanguageModelV3 } from "@ai-sdk/provider";
import { omit } from "es-toolkit";
import type { ProviderDialect } from "../config/models";
import { toChatRequest } from "./chat-completions-request";
import { readChatStream } from "./chat-completions-stream";
import { cleanRequest } from "./clean";
import { dialectOf } from "./dialects";
import { postJson } from "./http";
import { type Call, type Parts, settingsOf, stream } from "./provider-call";

/** Strict servers refuse fields that they do not know, so each gets only its own. */
function extraFields(call: Call): JSONObject {
  const { model, endpoint, request, session } = call;
  const { hostname } = new URL(endpoint.baseUrl);
  const isOpenAi = model.provider === "openai" || /(^|\.)openai(\.azure)?\.com$/.test(hostname);
  const isOpenRouter = dialectOf(model) === "openrouter";
  const routing = model.params.provider as JSONObject | undefined;
  return {
    ...omit(model.params, Object.keys(request.sampling ?? {})),
    // The packages would drop the schema or make it strict. DeepSeek takes none.
    ...(request.json?.schema &&
      dialectOf(model) !== "deepseek" && {
        response_format: {
          type: "json_schema",
          json_schema: { name: "answer", ...request.json } as JSONObject,
        },
      }),
    ...((isOpenAi || model.forms.includes("max-completion-tokens")) && {
      max_tokens: undefined,
      max_completion_tokens: request.maxTokens,
    }),
    ...(model.forms.includes("no-usage") && { stream_options: undefined }),
    ...(isOpenAi && { store: false }),
    ...(isOpenRouter &&
      model.id.startsWith("anthropic/") && { cache_control: { type: "ephemeral" } }),
    ...(isOpenRouter &&
      (session?.incognito ?? true) && { provider: { ...routing, data_collection: "deny" } }),
  };
}

type Settings = ReturnType<typeof settingsOf>;

const OWN_PACKAGES: Record<
  ProviderDialect,
  (settings: Settings, id: string) => Promise<Pick<LanguageModelV3, "doStream">>
> = {
  deepseek: async (settings, id) => (await import("@ai-sdk/deepseek")).createDeepSeek(settings)(id),
  groq: async (settings, id) => (await import("@ai-sdk/groq")).createGroq(settings)(id),
  mistral: async (settings, id) => (await import("@ai-sdk/mistral")).createMistral(settings)(id),
  async openrouter(settings, id) {
    const { createOpenRouter } = await import("@openrouter/ai-sdk-provider");
    return createOpenRouter({ ...settings, compatibility: "strict" }).chat(id);
  },
  async azure(settings, id) {
    const baseURL = settings.baseURL.replace(/\.com\/?$/, ".com/openai");
    return (await import("@ai-sdk/azure")).createAzure({ ...settings, baseURL }).chat(id);
  },
};

/** OpenAI's older protocol, which most servers speak in a way of their own. */
export async function* streamChatCompletions(call: Call): Parts {
  const [dialect, extra] = [dialectOf(call.model), extraFields(call)];
  if (!dialect) {
    const url = call.endpoint.baseUrl.replace(/\/?$/, "/chat/completions");
    return yield* readChatStream(await postJson(url, { ...toChatRequest(call), ...extra }, call));
  }

  const settings = settingsOf(call);
  // These packages take no fields of the caller's choice, and `params` are just that.
  const fetchWithExtra: typeof fetch = (url, init) =>
    settings.fetch(url, {
      ...init,
      body: JSON.stringify({ ...JSON.parse(init?.body as string), ...extra }),
    });
  const request =
    dialect === "mistral" ? cleanRequest(call.request, ["short-call-ids"]) : call.request;
  const provider = await OWN_PACKAGES[dialect](
    { ...settings, fetch: fetchWithExtra },
    call.model.id,
  );
  yield* stream(provider, { ...call, request }, {});
}
