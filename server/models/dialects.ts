import type { ProviderDialect } from "../config/models";
import type { Model } from "./catalog";

const HOSTS: [ProviderDialect, RegExp][] = [
  ["deepseek", /^https:\/\/api\.deepseek\.com\b/],
  ["groq", /^https:\/\/api\.groq\.com\b/],
  ["mistral", /^https:\/\/(api|codestral)\.mistral\.ai\b/],
  ["openrouter", /^https:\/\/openrouter\.ai\b/],
  // Under /openai/v1 Azure takes OpenAI's own requests, and a bearer token of either kind.
  ["azure", /^https:\/\/[\w-]+\.openai\.azure\.com(\/openai)?\/?$/],
];

/** As configured, or else by the provider's name or address. */
export function dialectOf({ provider, endpoint }: Model): ProviderDialect | undefined {
  const named = provider === "openrouter" ? provider : undefined;
  return (
    endpoint?.dialect ?? named ?? HOSTS.find(([, host]) => host.test(endpoint?.baseUrl ?? ""))?.[0]
  );
}
