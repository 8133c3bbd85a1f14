import type { IncomingMessage } from "node:http";
import { pipeline } from "node:stream/promises";
import type { AnyTRPCProcedure } from "@trpc/server";
import { incomingMessageToRequest } from "@trpc/server/adapters/node-http";
import { resolveResponse } from "@trpc/server/http";
import { once } from "es-toolkit";
import type { Actor } from "../core/actor";
import { LIMITS } from "../core/limits";
import type { Gateway } from "../gateway";
import type { Authenticate } from "../http/authenticate";
import { type Door, languageOf } from "../http/exchange";
import { readJsonBody, refuseLongBody } from "../http/input";
import { streamEvents } from "./event-stream";
import { LongAnswers } from "./long-answers";
import { type Context, toTrpcError } from "./procedures";
import { appRouter } from "./router";

const PREFIX = "/api/trpc/";

const procedures = appRouter._def.procedures as unknown as Record<string, AnyTRPCProcedure>;

/** The body is read only once a procedure has let its caller in. An address is short already. */
function inputsOf(request: IncomingMessage, url: URL, actor: Actor | null): Context["inputOf"] {
  if (request.method !== "POST") return undefined;
  const maxBytes = actor ? LIMITS.requestBytes : LIMITS.anonymousBytes;
  const body = once(() => readJsonBody(request, maxBytes));
  if (url.searchParams.get("batch") !== "1") return body;
  return async (batchIndex) => ((await body()) as unknown[] | null | undefined)?.[batchIndex];
}

export const trpcDoor = (gateway: Gateway, authenticate: Authenticate): Door => ({
  prefix: PREFIX,
  async handle(req, res, url) {
    const path = url.pathname.slice(PREFIX.length);
    const context = async (): Promise<Context> => {
      try {
        refuseLongBody(req);
        const actor = await authenticate(req);
        return { gateway, actor, language: languageOf(req), inputOf: inputsOf(req, url, actor) };
      } catch (error) {
        throw toTrpcError(gateway, error);
      }
    };
    if (procedures[path]?._def?.type === "subscription") {
      return streamEvents(gateway, res, { url, path, context });
    }
    const answers = new LongAnswers();
    const { status, headers, body } = await resolveResponse({
      router: appRouter,
      // tRPC leaves alone a request that has a body already.
      req: incomingMessageToRequest(Object.assign(req, { body: "" }), res, { maxBodySize: null }),
      path,
      error: null,
      // Queries may come by POST, which keeps their text out of a proxy's log.
      allowMethodOverride: true,
      maxBatchSize: LIMITS.batchCalls,
      createContext: async () => ({ ...(await context()), answers }),
    });
    res.writeHead(status, Object.fromEntries(headers));
    // A client that leaves early is no fault.
    if (body) await pipeline(answers.fill(body), res).catch(() => res.destroy());
    else res.end();
  },
});
