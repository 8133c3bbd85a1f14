import { setTimeout as sleep } from "node:timers/promises";
import { attempt } from "es-toolkit";
import { z } from "zod";
import type { GetConfig } from "../../config/schema";
import type { WebSearchConfig } from "../../config/tools";
import { field } from "../../config/values";
import { linesThatFit } from "../../context/pages";
import { GatewayError } from "../../core/errors";
import { LIMITS } from "../../core/limits";
import type { Link } from "../../core/messages";
import { type Phrase, joined, phrase } from "../../core/phrase";
import { readResponse } from "../../core/response";
import { oneLine } from "../../core/text";
import { type Tool, defineTool, leavesThread } from "../tool";
import { isWebAddress, overNetwork } from "./download";
import { fromTheWeb } from "./fetch";

const RESULTS = 8;
const SNIPPET_LENGTH = 400;
const ANSWER_BYTES = 2 * 1024 * 1024;
/** Brave's smallest plan takes one request a second, and a model often makes two in a row. */
const RATE_PAUSE_MS = 1100;

const text = z.string().catch("");
const results = z.array(z.object({ url: text, title: text, content: text, description: text }));

interface Provider {
  name: string;
  request: (config: WebSearchConfig, query: string) => [url: string, init: RequestInit];
  answer: z.ZodType<z.output<typeof results>>;
  /** What a status means, where it does not say so itself. */
  causes: Record<number, Phrase>;
}

const under = (baseUrl = "", path: string): string => baseUrl.replace(/\/*$/, path);

const PROVIDERS: Record<WebSearchConfig["provider"], Provider> = {
  searxng: {
    name: "SearXNG",
    // In a body, the query stays out of the access logs.
    request: ({ searxng }, q) => [
      under(searxng.baseUrl?.replace(/\/search\/?$/, ""), "/search"),
      { method: "POST", body: new URLSearchParams({ q, format: "json" }) },
    ],
    answer: z.object({ results }).transform((answer) => answer.results),
    causes: { 403: phrase("Add json to search.formats in its settings.yml.") },
  },
  brave: {
    name: "Brave Search",
    request: ({ brave }, q) => [
      `${under(brave.baseUrl, "/res/v1/web/search")}?${new URLSearchParams({ q, count: String(RESULTS), text_decorations: "false" })}`,
      {
        headers: {
          accept: "application/json",
          "cache-control": "no-cache",
          "x-subscription-token": brave.apiKey ?? "",
        },
      },
    ],
    answer: z
      .object({ web: z.object({ results }).optional() })
      .transform(({ web }) => web?.results ?? []),
    causes: {
      401: phrase("Check the API key."),
      422: phrase("Check the API key."),
      429: phrase("Its quota is used up."),
    },
  },
};

export async function searchWeb(
  config: WebSearchConfig,
  query: string,
  turnSignal: AbortSignal,
): Promise<(Link & { snippet: string })[]> {
  const { name, request, answer, causes } = PROVIDERS[config.provider];
  const [url, init] = request(config, query);

  const body = await overNetwork(name, turnSignal, async (signal) => {
    const ask = (): Promise<Response> => fetch(url, { ...init, redirect: "manual", signal });
    let response = await ask();
    if (response.status === 429) response = await sleep(RATE_PAUSE_MS, null, { signal }).then(ask);
    if (response.ok) return readResponse(response, ANSWER_BYTES);
    const { status } = response;
    const answered = phrase("{name} answered with status {status}.", { name, status });
    throw new GatewayError("unavailable", joined([answered, causes[status]], " "));
  });

  const [, json] = attempt((): unknown => JSON.parse(body.toString()));
  const found = answer.safeParse(json).data;
  if (!found)
    throw new GatewayError(
      "unavailable",
      phrase("{name} gave an answer that holds no results. Check its address.", { name }),
    );
  return found
    .filter(({ url }) => isWebAddress(URL.parse(url)))
    .slice(0, RESULTS)
    .map(({ url, title, content, description }) => ({
      url: new URL(url).href,
      title: oneLine(title, LIMITS.labelLength),
      snippet: oneLine(content || description, SNIPPET_LENGTH),
    }));
}

export const searchTool = (config: GetConfig): Tool =>
  defineTool({
    name: "web_search",
    description: "Search the web.",
    input: z.object({
      // These are Brave's limits.
      query: field.refine(
        (query) =>
          /\S/.test(query) && query.length <= 400 && query.trim().split(/\s+/).length <= 50,
        "must be 1 to 50 words, and 400 characters at most",
      ),
    }),
    risk: leavesThread,
    async run({ query }, { signal, window }) {
      const hits = await searchWeb(config().tools.web.search, query, signal);
      const lines = linesThatFit(
        hits.map(({ title, url, snippet }) => `\n${title}\n${url}\n${snippet}`),
        window,
      );
      const links = hits.slice(0, lines.length).map(({ url, title }) => ({ url, title }));
      return fromTheWeb(lines.join("\n") || "Nothing was found.", links);
    },
  });
