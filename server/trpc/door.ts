import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import type { AnyTRPCProcedure } from "@trpc/server";
import { incomingMessageToRequest } from "@trpc/server/adapters/node-http";
import { resolveResponse } from "@trpc/server/http";
import { once } from "es-toolkit";
import type { Actor } from "../core/actor";
import { GatewayError, codeOf } from "../core/errors";
import { LIMITS } from "../core/limits";
import { verbatim } from "../core/phrase";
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

function withoutBody(request: IncomingMessage, response: ServerResponse): Request {
  try {
    // tRPC leaves alone a request that has a body already.
    return incomingMessageToRequest(Object.assign(request, { body: "" }), response, {
      maxBodySize: null,
    });
  } catch (cause) {
    throw new GatewayError(
      "bad_request",
      verbatim("The request's address or method is not valid."),
      { cause },
    );
  }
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
      req: withoutBody(req, res),
      path,
      error: null,
      // Queries may come by POST, which keeps their text out of a proxy's log.
      allowMethodOverride: true,
      maxBatchSize: LIMITS.batchCalls,
      createContext: async () => ({ ...(await context()), answers }),
    });
    res.writeHead(status, Object.fromEntries(headers));
    if (!body) return void res.end();
    await pipeline(answers.fill(body), res).catch((error: unknown) => {
      // A client that leaves early is no fault.
      if (codeOf(error) !== "ERR_STREAM_PREMATURE_CLOSE") throw error;
    });
  },
});
