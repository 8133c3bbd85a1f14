import { GatewayError, codeOf } from "../core/errors";
import { LIMITS } from "../core/limits";
import { type Phrase, phrase } from "../core/phrase";
import { readResponse } from "../core/response";
import { NotSent } from "./adapter";

/** Failures that happen before any byte of the request has left. */
const NOT_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$/;

/** `fetch` keeps the system's code in its error's cause. Messages can quote a URL with a token. */
export function networkCode(error: unknown): string | Phrase {
  if (!(error instanceof Error)) return phrase("no answer");
  return codeOf(error.cause) ?? codeOf(error) ?? error.name;
}

/** What a failed request means for a reply: only one that never connected surely sent nothing. */
export function unsentIfUnreachable(what: string | Phrase, error: unknown): unknown {
  const code = networkCode(error);
  return typeof code === "string" && NOT_CONNECTED.test(code)
    ? new NotSent(phrase("{what} is unreachable ({code}).", { what, code }), {})
    : error;
}

/** A platform's file, of no more than the gateway takes. */
export async function fetchFile(url: string, init: RequestInit): Promise<Uint8Array> {
  const response = await fetch(url, init);
  if (response.ok) return readResponse(response, LIMITS.fileBytes);
  await response.body?.cancel();
  throw new GatewayError(
    "unavailable",
    phrase("The platform answered {status}.", { status: response.status }),
  );
}

/** Refuses an address that is neither under one of the platform's domains nor at its `apiRoot`. */
export function requireOwnAddress(address: string, domains: string[], apiRoot: string): void {
  const url = URL.parse(address);
  const isUnder = (domain: string): boolean => `.${url?.hostname}`.endsWith(`.${domain}`);
  if (url?.origin === new URL(apiRoot).origin) return;
  if (url?.protocol === "https:" && domains.some(isUnder)) return;
  throw new GatewayError(
    "bad_request",
    phrase("It is kept outside the platform. Upload it instead."),
  );
}
