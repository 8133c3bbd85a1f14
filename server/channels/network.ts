import { codeOf } from "../core/errors";
import { NotSent } from "./adapter";

/** Failures that happen before any byte of the request has left. */
const NOT_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$/;

/** `fetch` keeps the system's code in its error's cause. Messages can quote a URL with a token. */
export function networkCode(error: unknown): string {
  if (!(error instanceof Error)) return "no answer";
  return codeOf(error.cause) ?? codeOf(error) ?? error.name;
}

/** What a failed request means for a reply: only one that never connected surely sent nothing. */
export function unsentIfUnreachable(what: string, error: unknown): unknown {
  const code = networkCode(error);
  return NOT_CONNECTED.test(code) ? new NotSent(`${what} is unreachable (${code}).`, {}) : error;
}
