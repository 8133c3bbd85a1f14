import type {
  LanguageModelV3,
  LanguageModelV3StreamPart,
  SharedV3ProviderOptions,
} from "@ai-sdk/provider";
import type { Environment } from "../config/load";
import type { Session } from "../core/session";
import type { Endpoint, Model } from "./catalog";
import type { HeldPictures } from "./held-pictures";
import { fetchModel } from "./http";
import { type Hints, toCallOptions } from "./prompt";
import type { ModelRequest } from "./request";

export interface Call {
  model: Model;
  endpoint: Endpoint;
  request: ModelRequest;
  pictures: HeldPictures;
  session: Session | null;
  env: Environment;
  signal: AbortSignal;
}

export type Parts = AsyncIterable<LanguageModelV3StreamPart, void, void>;

/** An empty key, unlike a missing one, keeps a package from looking in the environment. */
export function settingsOf({ endpoint, pictures }: Call): {
  baseURL: string;
  apiKey: string;
  headers?: Record<string, string>;
  fetch: typeof fetch;
} {
  const { baseUrl, apiKey = "", headers } = endpoint;
  const send: typeof fetch = async (url, init) =>
    fetchModel(url, { ...init, body: await pictures.fill(init?.body as string) });
  return { baseURL: baseUrl, apiKey, headers, fetch: send };
}

/** Sends a call through a provider's package. */
export async function* stream(
  provider: Pick<LanguageModelV3, "doStream">,
  { request, signal }: Call,
  providerOptions: SharedV3ProviderOptions,
  hints?: Hints,
): Parts {
  const options = { ...toCallOptions(request, hints), providerOptions, abortSignal: signal };
  yield* (await provider.doStream(options)).stream as unknown as Parts;
}
