import { isDeepStrictEqual } from "node:util";
import get from "es-toolkit/compat/get";
import type { Edit } from "../config/edit";
import type { ConfigFile } from "../config/file";
import type { ModelApi } from "../config/models";
import { GatewayError } from "../core/errors";

export interface ListedModel {
  id: string;
  contextWindow?: number;
  cost?: { input: number; output: number };
}

/** A provider as the form describes it. Without `apiKey`, the stored key stays. */
export interface ProviderForm {
  id: string;
  api: ModelApi;
  baseUrl?: string;
  apiKey?: string;
  models: ListedModel[];
}

export interface ProviderRow {
  id: string;
  api: ModelApi;
  baseUrl: string;
  hasKey: boolean;
  predefined: boolean;
  /** Whether the configuration has an entry for it. */
  configured: boolean;
  models: ListedModel[];
}

const BEDROCK = /^https:\/\/bedrock-runtime(-fips)?\.[a-z]+(-[a-z]+)+-\d+\.amazonaws\.com$/;

type Written = Partial<Omit<ProviderForm, "id">> & { headers?: object };

/** With `${NAME}` unexpanded, so that nothing from the environment reaches a browser. */
export const writtenProvider = (file: ConfigFile, id: string): Written | undefined =>
  get(file.written(), ["models", "providers", id]) as Written | undefined;

/** Settings that the form does not show, such as a model's `params`, are kept. */
function mergeModels(listed: ListedModel[], written: ListedModel[] = []): unknown {
  const merged = listed.map(({ id, contextWindow, cost }) => {
    const before = written.find((model) => model.id === id);
    return { ...before, id, contextWindow, cost: cost && { ...before?.cost, ...cost } };
  });
  return JSON.parse(JSON.stringify(merged));
}

/**
 * Edits for just the fields that differ. An admin's account gives no right to stored keys or the
 * environment, so neither can be sent to an address that the form chooses.
 */
export function providerEdits(file: ConfigFile, draft: ProviderForm, known?: ProviderRow): Edit[] {
  const written = writtenProvider(file, draft.id) ?? {};
  const before: Written = { api: known?.api, baseUrl: known?.baseUrl, ...written };
  const models = mergeModels(draft.models, written.models);
  const { api, baseUrl = before.baseUrl, apiKey = before.apiKey } = draft;
  const edits = Object.entries({ api, baseUrl, apiKey, models })
    .filter(([field, value]) => !isDeepStrictEqual(value, before[field as keyof Written]))
    .map(([field, value]) => ({ path: ["models", "providers", draft.id, field], value }));

  const refuse = (message: string): never => {
    throw new GatewayError("bad_request", message);
  };
  if (JSON.stringify(edits).includes("${")) {
    refuse("Environment variables can be named only in the configuration file. Enter the value.");
  }
  const originOf = (url = ""): string => URL.parse(url)?.origin ?? url;
  if (originOf(baseUrl) !== originOf(before.baseUrl)) {
    if (written.headers)
      refuse("This provider has headers. Change its address in the configuration file.");
    if (known?.hasKey && draft.apiKey === undefined)
      refuse("The address has changed, so enter the API key again.");
  }
  // Without a key of its own, this protocol signs with the machine's AWS credentials.
  const isRedirected = api !== before.api || baseUrl !== before.baseUrl || apiKey !== before.apiKey;
  if (
    api === "bedrock-converse-stream" &&
    isRedirected &&
    !apiKey &&
    !BEDROCK.test(originOf(baseUrl))
  ) {
    refuse(
      "Enter an API key, or an address such as https://bedrock-runtime.us-east-1.amazonaws.com.",
    );
  }
  return edits;
}
