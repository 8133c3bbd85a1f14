import type { ListedModel } from "@/server/models/discovery/listing";
import { type Outputs, queryClient } from "../lib/api";
import { dollarFormat, formatCompact } from "../lib/format";
import { t } from "../lib/i18n";

export type Setup = Outputs["models"]["overview"];
export type Provider = Setup["providers"][number];

export const OFFLINE = "builtin/offline";

/** Each predefined provider's name, and how the IDs of its models look. */
const KNOWN = new Map([
  ["anthropic", { name: "Anthropic", example: "claude-sonnet-4-5" }],
  ["openai", { name: "OpenAI", example: "gpt-5" }],
  ["google", { name: "Google", example: "gemini-2.5-pro" }],
  ["openrouter", { name: "OpenRouter", example: "openai/gpt-5" }],
  ["ollama", { name: "Ollama", example: "qwen3:8b" }],
]);

export const nameOf = (id: string): string => KNOWN.get(id)?.name ?? id;

export const exampleOf = (id: string): string | undefined => KNOWN.get(id)?.example;

export const dollars = dollarFormat({ maximumFractionDigits: 4 });

export function factsOf({ contextWindow, maxTokens, cost }: ListedModel): string {
  const facts = [
    contextWindow && t("{contextWindow} context", { contextWindow: formatCompact(contextWindow) }),
    maxTokens && t("{maxTokens} output", { maxTokens: formatCompact(maxTokens) }),
    cost &&
      t("{input} in, {output} out per million", {
        input: dollars.format(cost.input),
        output: dollars.format(cost.output),
      }),
  ];
  return facts.filter(Boolean).join(" · ");
}

/** Threads, pickers and meters all show something of the models. */
export const refresh = (): Promise<void> => queryClient.invalidateQueries();
