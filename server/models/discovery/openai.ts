import { z } from "zod";
import type { ListClient } from "./client";
import { type ListedModel, effortsAmong, maybe, tokens } from "./listing";

/** Dollars a token, as text. It is negative where the price depends on the route. */
const perMillion = z
  .string()
  .transform((dollars) => Number((Number(dollars) * 1e6).toPrecision(10)))
  .pipe(z.number().min(0));

/** The protocol has only the id. Each server adds fields of its own. */
const entry = z.object({
  id: z.string(),
  // llama.cpp. Its `n_ctx_train` is what the model could take, and not what the server gives it.
  meta: maybe(z.object({ n_ctx: tokens })),
  // vLLM
  max_model_len: tokens,
  // Groq
  context_window: tokens,
  max_completion_tokens: tokens,
  active: maybe(z.boolean()),
  // Mistral
  max_context_length: tokens,
  capabilities: maybe(z.object({ completion_chat: z.boolean() })),
  // OpenRouter
  context_length: tokens,
  top_provider: maybe(z.object({ max_completion_tokens: tokens })),
  reasoning: maybe(
    z.object({ mandatory: maybe(z.boolean()), supported_efforts: z.array(z.string()) }),
  ),
  pricing: maybe(
    z.object({
      prompt: perMillion,
      completion: perMillion,
      input_cache_read: maybe(perMillion),
      input_cache_write: maybe(perMillion),
    }),
  ),
});
type Entry = z.output<typeof entry>;

/** Together answers with the bare array. */
const list = z.union([
  z.array(entry),
  z.object({ data: z.array(entry) }).transform(({ data }) => data),
]);

/** OpenAI and Groq list these among their chat models, with nothing but the id to tell. */
const NOT_FOR_CHAT = /(^|[-/])(embed(ding)?|whisper|tts|transcribe|moderation|dall-e|gpt-image)\b/;

const isForChat = ({ id, active, capabilities }: Entry): boolean =>
  active !== false && (capabilities?.completion_chat ?? !NOT_FOR_CHAT.test(id));

const toModel = ({ id, pricing, reasoning, ...sizes }: Entry): ListedModel => ({
  id,
  contextWindow:
    sizes.meta?.n_ctx ??
    sizes.max_model_len ??
    sizes.context_window ??
    sizes.max_context_length ??
    sizes.context_length,
  maxTokens: sizes.max_completion_tokens ?? sizes.top_provider?.max_completion_tokens,
  cost: pricing && {
    input: pricing.prompt,
    output: pricing.completion,
    cacheRead: pricing.input_cache_read,
    cacheWrite: pricing.input_cache_write,
  },
  efforts: effortsAmong(
    reasoning?.supported_efforts.filter((level) => level !== "none" || !reasoning.mandatory) ?? [],
  ),
});

export async function* listOpenAi(client: ListClient): AsyncGenerator<ListedModel> {
  const entries = await client.ask(client.endpoint.baseUrl.replace(/\/?$/, "/models"), list);
  yield* entries.filter(isForChat).map(toModel);
}
