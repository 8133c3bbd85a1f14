import { z } from "zod";
import { EFFORTS } from "../core/session";
import { openness } from "./tools";
import { count, httpUrl, id, section } from "./values";

export const MODEL_APIS = [
  "openai-completions",
  "openai-responses",
  "anthropic-messages",
  "google-generative-ai",
  "bedrock-converse-stream",
  "ollama",
  "codex",
] as const;
export type ModelApi = (typeof MODEL_APIS)[number];

/** Providers of `openai-completions` that have a package of their own. */
const DIALECTS = ["azure", "deepseek", "groq", "mistral", "openrouter"] as const;
export type ProviderDialect = (typeof DIALECTS)[number];

/** Providers that need no entry. An entry of the same name overrides what it sets. */
export const PREDEFINED_PROVIDERS: Record<
  string,
  { api: ModelApi; baseUrl: string; keyVariable: string; contextWindow: number }
> = {
  anthropic: {
    api: "anthropic-messages",
    baseUrl: "https://api.anthropic.com/v1",
    keyVariable: "ANTHROPIC_API_KEY",
    contextWindow: 200_000,
  },
  openai: {
    api: "openai-responses",
    baseUrl: "https://api.openai.com/v1",
    keyVariable: "OPENAI_API_KEY",
    contextWindow: 128_000,
  },
  google: {
    api: "google-generative-ai",
    baseUrl: "https://generativelanguage.googleapis.com/v1beta",
    keyVariable: "GEMINI_API_KEY",
    contextWindow: 1_000_000,
  },
  openrouter: {
    api: "openai-completions",
    baseUrl: "https://openrouter.ai/api/v1",
    keyVariable: "OPENROUTER_API_KEY",
    contextWindow: 128_000,
  },
  ollama: {
    api: "ollama",
    baseUrl: "http://127.0.0.1:11434",
    keyVariable: "OLLAMA_API_KEY",
    contextWindow: 16_384,
  },
};

export const OFFLINE_PROVIDER = "builtin";

const dollars = z.number().min(0);

/** Per million tokens. Cached input costs as much as other input unless it has a price. */
const price = section({
  input: dollars,
  output: dollars,
  cacheRead: dollars.optional(),
  cacheWrite: dollars.optional(),
});
export type Price = z.output<typeof price>;

const provider = section({
  api: z.enum(MODEL_APIS).optional(),
  /** For such a provider behind an address that does not show which it is. */
  dialect: z.enum(DIALECTS).optional(),
  baseUrl: httpUrl.optional(),
  apiKey: z.string().optional(),
  headers: z.record(z.string(), z.string()).optional(),
  models: z
    .array(
      section({
        id: z.string().min(1),
        name: z.string().optional(),
        cost: price.optional(),
        contextWindow: count.optional(),
        maxTokens: count.optional(),
        /** The reasoning efforts that people may choose from. */
        efforts: z.array(z.enum(EFFORTS)).optional(),
        /** Passed on to the provider. */
        params: z.record(z.string(), z.json()).optional(),
      }),
    )
    .default([]),
});

const codex = section({
  command: z.string().min(1).default("codex"),
  env: z.record(z.string(), z.string()).default({}),
  sandbox: z
    .enum(["read-only", "workspace-write", "danger-full-access"])
    .default("workspace-write"),
  ...openness.shape,
});
export type CodexConfig = z.output<typeof codex>;

export const modelsSection = section({
  codex: codex.prefault({}),
  /** The models that are not open to everyone. */
  access: z
    .record(z.string().regex(/^[^/]+\/./, 'must be a model such as "openai/gpt-5"'), openness)
    .default({}),
  /** Predefined providers that are not used unless they have an entry. */
  disabledPredefined: z.array(z.enum(Object.keys(PREDEFINED_PROVIDERS))).default([]),
  providers: z
    .record(id, provider)
    .superRefine((providers, context) => {
      for (const [name, { api, baseUrl }] of Object.entries(providers)) {
        if (baseUrl || api === "codex" || Object.hasOwn(PREDEFINED_PROVIDERS, name)) continue;
        const message = "is required for a provider that is not predefined";
        context.addIssue({ code: "custom", path: [name, "baseUrl"], message });
      }
    })
    .default({}),
});
