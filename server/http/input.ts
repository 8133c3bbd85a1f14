import type { IncomingMessage } from "node:http";
import { StringDecoder } from "node:string_decoder";
import { z } from "zod";
import { GatewayError } from "../core/errors";
import { phraseOfIssue, wordIssue } from "../core/invalid-fields";
import { JsonBounds } from "../core/json";
import { LIMITS } from "../core/limits";
import { overdue, thenRest } from "../core/pace";
import { type Phrase, joined, phrase, sizePhrase } from "../core/phrase";

// For the whole process, since tRPC does its own parsing and takes no options for it.
z.config({ customError: wordIssue });

const MOST_ISSUES = 20;
/** From this many characters on, a body is parsed in a step of its own. */
const LONG_BODY = 256 * 1024;

/** `within` leads to the value, if it is part of a larger one. */
export const describeIssues = ({ issues }: z.ZodError, within: PropertyKey[] = []): Phrase =>
  joined(
    issues
      .slice(0, MOST_ISSUES)
      .map((issue) =>
        joined(
          [z.core.toDotPath([...within, ...issue.path]) || "body", phraseOfIssue(issue)],
          ": ",
        ),
      ),
    "; ",
  );

/** Refuses a value that does not fit, naming each field. */
export function parseInput<T extends z.ZodType>(
  schema: T,
  value: unknown,
  within?: PropertyKey[],
): z.output<T> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new GatewayError("bad_request", describeIssues(result.error, within));
}

const bodyTooLarge = (maxBytes: number): GatewayError =>
  new GatewayError(
    "too_large",
    phrase("A request's body can be {maxBytes} at most.", {
      maxBytes: sizePhrase(maxBytes),
    }),
  );

/** Goes by the stated length, so that nothing need be read first. */
export function refuseLongBody({ headers }: IncomingMessage, maxBytes = LIMITS.requestBytes): void {
  if (Number(headers["content-length"]) > maxBytes) throw bodyTooLarge(maxBytes);
}

/** Models read a name in a heading, so it stays on one line. */
export const fileName = z
  .string()
  .min(1)
  .max(255)
  .transform((name) => name.replace(/\p{Cc}/gu, " ").toWellFormed());

const decoded = (text: string): string =>
  new URLSearchParams(`name=${text.replace(/[+&]/g, encodeURIComponent)}`).get("name") ?? "";

/** A file's name comes in a header, since proxies log addresses. */
export const fileNameHeader = z.string().transform(decoded).pipe(fileName);

async function* chunksOf(request: IncomingMessage, maxBytes: number): AsyncGenerator<Buffer> {
  refuseLongBody(request, maxBytes);
  let bytes = 0;
  // Destroying the request would take the refusal's connection with it.
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw bodyTooLarge(maxBytes);
    yield chunk;
  }
}

/** Of a stated length. Joining its chunks at the end would be one long step. */
export async function readBody(request: IncomingMessage, length: number): Promise<Buffer> {
  const body = Buffer.alloc(length);
  let at = 0;
  for await (const chunk of chunksOf(request, length)) at += chunk.copy(body, at);
  return body;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new GatewayError("bad_request", phrase("body: must be JSON."), { cause });
  }
}

/** Every door reads JSON through this. An empty body is undefined. */
export async function readJsonBody(request: IncomingMessage, maxBytes: number): Promise<unknown> {
  const [decoder, bounds] = [new StringDecoder(), new JsonBounds()];
  const pieces: string[] = [];
  for await (const chunk of chunksOf(request, maxBytes)) {
    const piece = decoder.write(chunk);
    bounds.check(piece);
    pieces.push(piece);
    await overdue();
  }
  const text = [...pieces, decoder.end()].join("").replace(/^\uFEFF/, "");
  if (text.length < LONG_BODY) return text ? parseJson(text) : undefined;
  return thenRest(() => parseJson(text));
}

export const readJson = async <T extends z.ZodType>(
  request: IncomingMessage,
  schema: T,
  maxBytes = LIMITS.requestBytes,
): Promise<z.output<T>> => parseInput(schema, await readJsonBody(request, maxBytes));
