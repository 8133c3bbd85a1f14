import { GatewayError } from "../core/errors";
import { overdue } from "../core/pace";
import { verbatim } from "../core/phrase";

/** In characters, four of which make three bytes. */
const SLICE = 1024 * 1024;

export async function decodeBase64(text: string): Promise<Buffer> {
  const bytes = Buffer.alloc(Buffer.byteLength(text, "base64"));
  let written = 0;
  for (let at = 0; at < text.length; at += SLICE) {
    await overdue();
    written += bytes.write(text.slice(at, at + SLICE), written, "base64");
  }
  // Node skips what is not Base64, which then shows in the length. Zod's own check is far slower.
  if (text.length % 4 === 0 && written === bytes.length) return bytes;
  throw new GatewayError("bad_request", verbatim("A file's data must be Base64."));
}
