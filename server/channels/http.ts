import type { ConfigOf } from "../config/channels";
import { type Phrase, phrase } from "../core/phrase";
import { parseRetryAfter } from "../core/retry-after";
import { decodeBase64 } from "../files/base64";
import { DEFAULT_ACCOUNT } from "../sessions/origin";
import { type CreateAdapter, NotSent } from "./adapter";
import { networkCode, unsentIfUnreachable } from "./network";

const TIMEOUT_MS = 30_000;

/** Any other refusal may be of one message, from a bridge that works. */
const isBroken = ({ status }: Response): boolean =>
  status >= 500 || [401, 404, 405].includes(status) || (status >= 300 && status < 400);

function refusal({ status, headers }: Response): NotSent {
  const message = phrase("The callback answered {status}.", { status });
  if (status !== 429 && status < 500) return new NotSent(message);
  return new NotSent(message, { afterMs: parseRetryAfter(headers.get("retry-after")) });
}

/** The outgoing half of a bridge. Its messages come in through the gateway's own HTTP server. */
export const createHttpAdapter: CreateAdapter<ConfigOf<"http">> = (
  { callbackUrl, token },
  host,
) => {
  const stopping = new AbortController();
  const unreachable = (cause: Phrase): void => host.report({ state: "unreachable", cause });
  return {
    maxLength: Infinity,
    connectionless: true,
    start: () => Promise.resolve(),
    stop: () => Promise.resolve(stopping.abort()),
    // A bridge's files come inside its request.
    download: ({ ref }) => decodeBase64(ref),

    async send({ id, route: { to, threadId, accountId }, text, files }) {
      if (!callbackUrl)
        throw new NotSent(phrase("channels.{id}.callbackUrl is not set.", { id: host.id }));
      const response = await fetch(callbackUrl, {
        method: "POST",
        headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
        body: JSON.stringify({
          id,
          to,
          text,
          files,
          threadId,
          accountId: accountId === DEFAULT_ACCOUNT ? undefined : accountId,
        }),
        redirect: "manual",
        signal: AbortSignal.any([stopping.signal, AbortSignal.timeout(TIMEOUT_MS)]),
      }).catch((error: unknown) => {
        if (!stopping.signal.aborted) {
          unreachable(
            phrase("Its callback did not answer ({error}). Check that it runs.", {
              error: networkCode(error),
            }),
          );
        }
        throw unsentIfUnreachable(phrase("The callback"), error);
      });
      await response.body?.cancel();
      if (isBroken(response))
        unreachable(phrase("Its callback answered {status}.", { status: response.status }));
      else host.report({ state: "connected" });
      if (!response.ok) throw refusal(response);
      return id;
    },
  };
};
