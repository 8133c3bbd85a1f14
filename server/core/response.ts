import { GatewayError } from "./errors";
import { sizePhrase, verbatim } from "./phrase";

/** The limit counts what is unpacked, which a compressed body can make far more than what came. */
export async function readResponse({ body }: Response, limit: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > limit) {
      const most = String(sizePhrase(limit));
      throw new GatewayError(
        "too_large",
        verbatim(`What is at that address is over the limit of ${most}.`),
      );
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
