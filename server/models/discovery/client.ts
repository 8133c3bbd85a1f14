import { APICallError } from "@ai-sdk/provider";
import type { z } from "zod";
import { GatewayError, codeOf } from "../../core/errors";
import { type Phrase, phrase } from "../../core/phrase";
import { readResponse } from "../../core/response";
import type { Endpoint } from "../catalog";
import { classify } from "../classify";
import { fetchModel } from "../http";

const SECONDS = 20;
const MEGABYTES = 16;
const CHECK_ADDRESS = phrase("Check the address and the protocol. Most addresses end in /v1.");

// No message names the address, which can hold a value from the environment.
const failure = (cause: Phrase): GatewayError =>
  new GatewayError("unavailable", phrase("The models could not be listed: {cause}", { cause }));

const readText = (response: Response): Promise<string> =>
  readResponse(response, MEGABYTES * 2 ** 20).then(String, (error: unknown) => {
    if (!(error instanceof GatewayError)) throw error;
    throw failure(phrase("the answer is over {megabytes} MB.", { megabytes: MEGABYTES }));
  });

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function explainStatus(status: number, body: unknown, key = ""): Phrase {
  if (status < 400)
    return phrase("the server redirects elsewhere ({status}). Enter that address.", { status });
  if (status === 404 || status === 405) {
    return phrase("the server has no list at this address ({status}). {checkAddress}", {
      status,
      checkAddress: CHECK_ADDRESS,
    });
  }
  const { kind, message } = classify({ status, body });
  if (kind === "auth")
    return key
      ? phrase("the server refused the API key ({status}).", { status })
      : phrase("the server needs an API key ({status}).", { status });
  if (body === undefined) return phrase("the server answered with status {status}.", { status });
  const words = key ? String(message).replaceAll(key, "(the key)") : String(message);
  return phrase("the server answered with status {status}: {words}.", {
    status,
    words: words.replace(/\.$/, ""),
  });
}

interface Request {
  headers?: Record<string, string>;
  /** Makes it a POST. */
  body?: object;
}

/** Makes the requests of one listing, which share a time limit. */
export class ListClient {
  private readonly signal = AbortSignal.timeout(SECONDS * 1000);

  constructor(readonly endpoint: Endpoint) {}

  /** Without `headers`, the key goes as a bearer token. */
  async ask<T>(url: string, schema: z.ZodType<T>, request: Request = {}): Promise<T> {
    const { status, text } = await this.send(url, request);
    const body = parseJson(text);
    if (status >= 300) throw failure(explainStatus(status, body, this.endpoint.apiKey));
    const { data, error } = schema.safeParse(body);
    if (!error) return data;
    throw failure(
      phrase("the answer is not a list of models. {checkAddress}", { checkAddress: CHECK_ADDRESS }),
    );
  }

  private async send(url: string, request: Request): Promise<{ status: number; text: string }> {
    const { apiKey } = this.endpoint;
    const { headers = apiKey ? { authorization: `Bearer ${apiKey}` } : {}, body } = request;
    try {
      const sent = new Headers(headers);
      for (const header of Object.entries(this.endpoint.headers ?? {})) sent.set(...header);
      const response = await fetchModel(url, {
        method: body ? "POST" : "GET",
        headers: sent,
        body: JSON.stringify(body),
        // A redirect would take the key's header to another address.
        redirect: "manual",
        signal: this.signal,
      });
      return { status: response.status, text: await readText(response) };
    } catch (error) {
      if (error instanceof GatewayError) throw error;
      if (APICallError.isInstance(error))
        throw failure(
          phrase("the answer is a web page. {checkAddress}", { checkAddress: CHECK_ADDRESS }),
        );
      if (this.signal.aborted)
        throw failure(phrase("there was no answer in {seconds} seconds.", { seconds: SECONDS }));
      const code = codeOf((error as Error).cause) ?? phrase("no connection");
      throw failure(
        phrase("the server could not be reached ({code}). Check that it is running.", { code }),
      );
    }
  }
}
