import { setImmediate as yieldToOthers } from "node:timers/promises";
import { TRPCError, initTRPC } from "@trpc/server";
import { z } from "zod";
import { type Actor, type Scope, requireScope } from "../core/actor";
import { type ErrorCode, GatewayError, causeOf } from "../core/errors";
import { rule } from "../core/invalid-fields";
import { ENGLISH } from "../core/languages";
import { LIMITS } from "../core/limits";
import { type Phrase, inLanguage, phrase, verbatim } from "../core/phrase";
import type { Gateway } from "../gateway";
import { describeIssues } from "../http/input";
import type { LongAnswers } from "./long-answers";

export interface Context {
  gateway: Gateway;
  actor: Actor | null;
  /** In which to word errors and the phrases of an answer. By default, English. */
  language?: string;
  /** The input of one of a request's calls, where the door reads the body in place of tRPC. */
  inputOf?: (batchIndex: number) => Promise<unknown>;
  /** Where the door writes long answers in place of tRPC. */
  answers?: LongAnswers;
}

const CODES: Record<ErrorCode, TRPCError["code"]> = {
  bad_request: "BAD_REQUEST",
  unauthorized: "UNAUTHORIZED",
  forbidden: "FORBIDDEN",
  not_found: "NOT_FOUND",
  conflict: "CONFLICT",
  too_large: "PAYLOAD_TOO_LARGE",
  too_many: "TOO_MANY_REQUESTS",
  unavailable: "SERVICE_UNAVAILABLE",
};

class WordedError extends TRPCError {
  constructor(
    code: TRPCError["code"],
    readonly phrase: Phrase,
  ) {
    super({ code, message: String(phrase) });
  }
}

/** An unexpected error can quote anyone's text, so the caller gets none of it. */
export function toTrpcError({ log }: Gateway, thrown: unknown): TRPCError {
  if (thrown instanceof WordedError) return thrown;
  const cause = thrown instanceof TRPCError ? thrown.cause : thrown;
  if (cause instanceof GatewayError) {
    return new WordedError(CODES[cause.code], cause.phrase);
  }
  if (thrown instanceof TRPCError && thrown.code !== "INTERNAL_SERVER_ERROR") {
    const message = cause instanceof z.ZodError ? describeIssues(cause) : verbatim(thrown.message);
    return new WordedError(thrown.code, message);
  }
  log.error({ err: cause }, "procedure failed");
  return new WordedError("INTERNAL_SERVER_ERROR", causeOf(cause));
}

/** A subscription fails after its procedure has returned, out of the middleware's reach. */
export async function* translated<T>(
  gateway: Gateway,
  events: AsyncIterable<T>,
): AsyncGenerator<T> {
  try {
    yield* events;
  } catch (error) {
    throw toTrpcError(gateway, error);
  }
}

export const PING_MS = 15_000;

const t = initTRPC.context<Context>().create({
  isDev: false,
  errorFormatter: ({ shape, error, ctx }) =>
    error instanceof WordedError
      ? { ...shape, message: error.phrase.in(ctx?.language ?? ENGLISH) }
      : shape,
  // Without a ping, the command line would give up on a quiet import or cleanup after five minutes.
  jsonl: { pingMs: PING_MS },
});

export const { router } = t;

async function* eachInLanguage(events: AsyncIterable<unknown>, language: string): AsyncGenerator {
  for await (const event of events) yield inLanguage(event, language);
}

export const publicProcedure = t.procedure.use(async ({ ctx, type, next, batchIndex }) => {
  const { gateway, inputOf, language = ENGLISH, answers } = ctx;
  async function call() {
    const result = await (inputOf ? next({ getRawInput: () => inputOf(batchIndex) }) : next());
    if (!result.ok) throw result.error;
    // An event is worded as it is written, once for all its viewers.
    if (type === "subscription") return result;
    const { data } = result;
    if (typeof data === "object" && data !== null && Symbol.asyncIterator in data) {
      return { ...result, data: eachInLanguage(data as AsyncIterable<unknown>, language) };
    }
    const worded = language === ENGLISH ? data : inLanguage(data, language);
    return { ...result, data: answers ? answers.hold(worded) : worded };
  }
  // Each call of a batch starts in a step of its own.
  for (let before = 0; before < batchIndex; before++) await yieldToOthers();
  return (answers && type === "query" ? answers.inTurn(call) : call()).catch((error: unknown) =>
    Promise.reject(toTrpcError(gateway, error)),
  );
});

const scoped = (scope: Scope) =>
  publicProcedure.use(async ({ ctx, getRawInput, next }) => {
    const early = requireScope(ctx.actor, scope);
    // A body can take minutes to arrive, and access can end meanwhile. The procedure's parser is
    // given the same body, or the same failure, and reports it.
    await getRawInput().catch(() => {});
    return next({
      ctx: { actor: requireScope(await ctx.gateway.credentials.refresh(early), scope) },
    });
  });

export const readProcedure = scoped("operator.read");
export const writeProcedure = scoped("operator.write");
export const adminProcedure = scoped("operator.admin");

/** For what reaches the machine's own files, which an admin's account gives no right to. */
export const operatorProcedure = adminProcedure.use(({ ctx, next }) => {
  if (ctx.actor.personId === null) return next();
  throw new GatewayError(
    "forbidden",
    phrase("Only the command line on the gateway's machine can do this."),
  );
});

export const byKey = z.object({ key: z.string().min(1).max(2048) });

export const byKeys = z.object({ keys: z.array(byKey.shape.key).min(1).max(LIMITS.pageRows) });

export const pageLimit = z
  .int()
  .min(1)
  .max(LIMITS.pageRows, {
    error: () => rule(phrase("a page has {most} rows at most", { most: LIMITS.pageRows })),
  })
  .default(50);
