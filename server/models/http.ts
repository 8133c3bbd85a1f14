import type { Readable } from "node:stream";
import { APICallError } from "@ai-sdk/provider";
import { mapKeys, mapValues, once } from "es-toolkit";
import { LIMITS } from "../core/limits";
import { modelDispatcher } from "../core/outgoing";
import type { Call } from "./provider-call";

// Taken before Next.js replaces it with a version that caches.
const { fetch: plainFetch } = globalThis;

const failure = (details: object): Error =>
  new APICallError({ message: "The call failed", url: "", requestBodyValues: {}, ...details });

/** A site that answers any path with its own page is a failure, not an empty stream. */
const notAnApi = (): Error => failure({ statusCode: 404, responseBody: "<html>" });

/** For providers' packages. */
export const fetchModel: typeof fetch = async (url, init) => {
  const dispatcher = await modelDispatcher();
  const response = await plainFetch(url, { ...init, dispatcher } as RequestInit);
  if (!response.ok || !response.headers.get("content-type")?.includes("text/html")) return response;
  await response.body?.cancel();
  throw notAnApi();
};

const requester = once(async () => {
  const { default: request } = await import("undici/lib/api/api-request.js");
  const { default: redirect } = await import("undici/lib/interceptor/redirect.js");
  const follow = redirect({ maxRedirections: LIMITS.redirects });
  return request.bind((await modelDispatcher()).compose(follow));
});

/** For protocols that Tacet speaks itself. `fetch` and its streams would be a fifth of a turn. */
export async function postJson(url: string, json: object, call: Call): Promise<Readable> {
  const { apiKey, headers: given = {} } = call.endpoint;
  const { origin, pathname, search } = new URL(url);
  const sent: Record<string, string> = {
    "content-type": "application/json",
    "user-agent": "tacet",
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
    ...mapKeys(given, (_, name) => name.toLowerCase()),
  };
  const request = await requester();
  const { statusCode, headers, body } = await request({
    origin,
    path: pathname + search,
    method: "POST",
    // A key from a file often ends in a line break.
    headers: mapValues(sent, (value) => value.trim()),
    // The types of undici leave out the blobs that it takes.
    body: (await call.pictures.fill(JSON.stringify(json))) as string,
    signal: call.signal,
  }).catch((cause: unknown) => Promise.reject(failure({ cause })));

  if (statusCode >= 300) {
    throw failure({ statusCode, responseHeaders: headers, responseBody: await body.text() });
  }
  if (!String(headers["content-type"]).includes("text/html")) return body;
  await body.dump();
  throw notAnApi();
}
