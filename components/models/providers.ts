import { type Outputs, queryClient } from "../lib/api";

export type Setup = Outputs["models"]["overview"];
export type Provider = Setup["providers"][number];

export const OFFLINE = "builtin/offline";

const NAMES = new Map([
  ["anthropic", "Anthropic"],
  ["openai", "OpenAI"],
  ["google", "Google"],
  ["openrouter", "OpenRouter"],
  ["ollama", "Ollama"],
]);

export const nameOf = (id: string): string => NAMES.get(id) ?? id;

/** Threads, pickers and meters all show something of the models. */
export const refresh = (): Promise<void> => queryClient.invalidateQueries();
