import { withDeadline } from "../../core/abort";
import { GatewayError, codeOf } from "../../core/errors";
import { LIMITS } from "../../core/limits";
import { VERSION } from "../../core/package";
import { type Phrase, phrase, verbatim } from "../../core/phrase";
import { readResponse } from "../../core/response";

const REDIRECTS = [301, 302, 303, 307, 308];

export interface Download {
  /** After any redirects. */
  url: URL;
  mimeType: string;
  bytes: Buffer;
}

export const isWebAddress = (url: URL | null): url is URL =>
  url !== null && /^https?:$/.test(url.protocol) && url.href.length <= LIMITS.addressLength;

/** Bounds the time that `work` takes, and words a failure of the network. */
export async function overNetwork<T>(
  peer: string,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const failed = (cause: Phrase): GatewayError => new GatewayError("unavailable", cause);
  const late = (): Error =>
    failed(
      phrase("{peer} did not answer within {seconds} seconds.", {
        peer,
        seconds: LIMITS.webSeconds,
      }),
    );
  try {
    return await withDeadline(signal, LIMITS.webSeconds * 1000, late, work);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof GatewayError) throw error;
    const code = codeOf(error) ?? codeOf((error as Error).cause);
    throw failed(
      code
        ? phrase("{peer} could not be reached ({code}).", { peer, code })
        : phrase("{peer} could not be reached.", { peer }),
    );
  }
}

/** Sends no cookie and no referrer. Each redirect is checked as the first address was. */
export async function download(
  start: URL,
  allowHosts: string[],
  turnSignal: AbortSignal,
): Promise<Download> {
  const { publicFetch } = await import("../../core/public-fetch");
  const headers = {
    "user-agent": `Tacet/${VERSION}`,
    accept: "text/markdown, text/html, */*;q=0.8",
  };
  return overNetwork(start.host, turnSignal, async (signal) => {
    let url = start;
    for (let hops = 0; hops <= LIMITS.redirects; hops++) {
      const response = await publicFetch(allowHosts, url, { headers, signal });
      if (response.ok) {
        const mimeType = response.headers.get("content-type") ?? "";
        return { url, mimeType, bytes: await readResponse(response, LIMITS.pageBytes) };
      }
      await response.body?.cancel();
      const location = REDIRECTS.includes(response.status) && response.headers.get("location");
      const next = location ? URL.parse(location, url) : null;
      if (!isWebAddress(next)) {
        throw new GatewayError(
          "unavailable",
          verbatim(`${url.host} answered with status ${response.status}.`),
        );
      }
      url = next;
    }
    throw new GatewayError(
      "unavailable",
      verbatim(`That address redirects over ${LIMITS.redirects} times.`),
    );
  });
}
