import { isUtf8 } from "node:buffer";
import formatBytes from "bytes";
import { imageDimensionsFromData } from "image-dimensions";
import type { Stored } from "../core/entries";
import { GatewayError } from "../core/errors";
import { LIMITS } from "../core/limits";
import { type ImageBlock, type TextBlock, type UserMessage, textBlock } from "../core/messages";

export interface Upload {
  name: string;
  /** Base64. */
  data: string;
}

/** What every provider that takes images accepts. */
const IMAGE_TYPES = ["png", "jpeg", "gif", "webp"];
const LONGEST_SIDE = 8000;

function toText(fileName: string, bytes: Buffer): TextBlock {
  if (!isUtf8(bytes) || bytes.includes(0)) {
    const message = `${fileName} is neither UTF-8 text nor a PNG, JPEG, GIF or WebP image. Save it as one of those.`;
    throw new GatewayError("bad_request", message);
  }
  const text = new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
  return { ...textBlock(`Attached file ${fileName}:\n\n${text}`), fileName };
}

/** A file's content says what it is. Its name is only shown. */
function toBlock({ name: fileName, data }: Upload): TextBlock | ImageBlock {
  const bytes = Buffer.from(data, "base64");
  if (bytes.length === 0) {
    throw new GatewayError("bad_request", `${fileName} is empty. Choose another file.`);
  }
  if (bytes.length > LIMITS.attachmentBytes) {
    const limit = formatBytes(LIMITS.attachmentBytes, { unitSeparator: " " });
    throw new GatewayError(
      "too_large",
      `${fileName} is over the limit of ${limit}. Attach a smaller file.`,
    );
  }
  const image = imageDimensionsFromData(bytes);
  if (!image || !IMAGE_TYPES.includes(image.type)) return toText(fileName, bytes);
  if (Math.max(image.width, image.height) > LONGEST_SIDE) {
    const message = `${fileName} has a side of more than ${LONGEST_SIDE} pixels, which models refuse. Scale it down.`;
    throw new GatewayError("too_large", message);
  }
  return { type: "image", data, mimeType: `image/${image.type}`, fileName };
}

/** Files become part of the message, so they live in its session's store and go when it does. */
export const messageWith = (text: string, uploads: Upload[]): UserMessage => ({
  role: "user",
  content: [...(text.trim() ? [textBlock(text)] : []), ...uploads.map(toBlock)],
});

/** The entry with its images and attached files emptied, for a client that fetches them singly. */
export function withoutFiles(entry: Stored): Stored {
  if (entry.type !== "message" || entry.message.role === "assistant") return entry;
  const content = entry.message.content.map((block) => {
    if (block.type === "image") return { ...block, data: "" };
    return block.fileName === undefined ? block : { ...block, text: "" };
  });
  return { ...entry, message: { ...entry.message, content } };
}
