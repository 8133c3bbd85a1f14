import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { callTRPCProcedure, getTRPCErrorShape, isTrackedEnvelope } from "@trpc/server";
import { memoize } from "es-toolkit";
import { memoizeWeakly } from "../core/memoize";
import { inLanguage } from "../core/phrase";
import type { Gateway } from "../gateway";
import { languageOf } from "../http/exchange";
import { parseJson } from "../http/input";
import { type Context, PING_MS, toTrpcError } from "./procedures";
import { appRouter } from "./router";

// tRPC's own writer keeps several web streams for each connection and serialises each event for
// each. This one speaks the same protocol, so its clients notice no difference.

const HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-store, no-transform",
  "x-accel-buffering": "no",
};

const named = (name: string, data?: object): string =>
  `event: ${name}\ndata: ${data ? JSON.stringify(data) : ""}\n\n`;

const CONNECTED = named("connected", { reconnectAfterInactivityMs: 40_000 });

/** All who read an event in one language are sent the same bytes. */
const serializerFor = memoize((language: string) =>
  memoizeWeakly((event: object) =>
    Buffer.from(`data: ${JSON.stringify(inLanguage(event, language))}\n`),
  ),
);

function resumed(input: unknown, request: IncomingMessage, { searchParams }: URL): unknown {
  const lastEventId =
    request.headers["last-event-id"] ??
    searchParams.get("lastEventId") ??
    searchParams.get("Last-Event-Id");
  return lastEventId ? { ...(input as object), lastEventId } : input;
}

/** Runs the subscription at `path`, and writes what it yields as server-sent events. */
export async function streamEvents(
  gateway: Gateway,
  response: ServerResponse,
  { url, path, context }: { url: URL; path: string; context: () => Promise<Context> },
): Promise<void> {
  const language = languageOf(response.req);
  const gone = new AbortController();
  const { signal } = gone;
  response.on("close", () => gone.abort());
  response.writeHead(200, HEADERS).write(CONNECTED);
  const ping = setInterval(() => response.write(named("ping")), PING_MS);
  const call = { path, type: "subscription" } as const;
  try {
    const { inputOf, ...ctx } = await context();
    const input = inputOf ? await inputOf(0) : parseJson(url.searchParams.get("input") || "null");
    const events = (await callTRPCProcedure({
      ...call,
      router: appRouter,
      ctx,
      signal,
      batchIndex: 0,
      getRawInput: () => Promise.resolve(resumed(input, response.req, url)),
    })) as AsyncIterable<object>;
    for await (const value of events) {
      const [id, event] = isTrackedEnvelope<object>(value) ? value : [undefined, value];
      response.write(serializerFor(language)(event));
      if (!response.write(id ? `id: ${id}\n\n` : "\n")) await once(response, "drain", { signal });
    }
    response.end(named("return"));
  } catch (thrown) {
    if (signal.aborted) return;
    const shape: unknown = getTRPCErrorShape({
      ...call,
      config: appRouter._def._config,
      input: undefined,
      ctx: { gateway, actor: null, language },
      error: toTrpcError(gateway, thrown),
    });
    response.end(named("serialized-error", shape as object));
  } finally {
    clearInterval(ping);
  }
}
