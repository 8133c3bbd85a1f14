import type { ConfigOf } from "../config/channels";
import { parseRetryAfter } from "../core/retry-after";
import { DEFAULT_ACCOUNT } from "../sessions/origin";
import { type CreateAdapter, NotSent } from "./adapter";
import { unsentIfUnreachable } from "./network";

const TIMEOUT_MS = 30_000;

function refusal({ status, headers }: Response): NotSent {
  const message = `The callback answered ${status}.`;
  if (status !== 429 && status < 500) return new NotSent(message);
  return new NotSent(message, { afterMs: parseRetryAfter(headers.get("retry-after")) });
}

/** The outgoing half of a bridge. Its messages come in through the gateway's own HTTP server. */
export const createHttpAdapter: CreateAdapter<ConfigOf<"http">> = (
  { callbackUrl, token },
  host,
) => {
  const stopping = new AbortController();
  return {
    maxLength: Infinity,
    start: () => Promise.resolve(),
    stop: () => Promise.resolve(stopping.abort()),

    async send({ id, route: { to, threadId, accountId }, text }) {
      if (!callbackUrl) throw new NotSent(`channels.${host.id}.callbackUrl is not set.`);
      const response = await fetch(callbackUrl, {
        method: "POST",
        headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
        body: JSON.stringify({
          id,
          to,
          text,
          threadId,
          accountId: accountId === DEFAULT_ACCOUNT ? undefined : accountId,
        }),
        redirect: "manual",
        signal: AbortSignal.any([stopping.signal, AbortSignal.timeout(TIMEOUT_MS)]),
      }).catch((error: unknown) => {
        throw unsentIfUnreachable("The callback", error);
      });
      await response.body?.cancel();
      if (!response.ok) throw refusal(response);
    },
  };
};
