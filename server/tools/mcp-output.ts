import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type { ToolOutput } from "./tool";
import { type ImageBlock, textBlock } from "../core/messages";
import { headAndEnd } from "../core/text";

const MAX_TEXT = 200_000;
const MAX_ERROR_TEXT = 2000;
const MAX_IMAGES = 4;
/** In base64. No provider takes more. */
const MAX_IMAGE_LENGTH = 5_000_000;

/** What a model can take of a server's result, within bounds. */
export function toOutput({
  content,
  structuredContent,
  isError = false,
}: CallToolResult): ToolOutput {
  const texts: string[] = [];
  const images: ImageBlock[] = [];
  for (const part of content) {
    if (part.type === "text") texts.push(part.text);
    else if (part.type === "resource_link") texts.push(part.uri);
    else if (part.type === "resource" && "text" in part.resource) texts.push(part.resource.text);
    else if (
      part.type === "image" &&
      /^image\/(png|jpeg|gif|webp)$/.test(part.mimeType) &&
      part.data.length <= MAX_IMAGE_LENGTH &&
      images.length < MAX_IMAGES
    ) {
      images.push({ type: "image", data: part.data, mimeType: part.mimeType });
    } else texts.push(`[${part.type} left out]`);
  }

  const text = texts.join("\n") || JSON.stringify(structuredContent) || "(no text)";
  const limit = isError ? MAX_ERROR_TEXT : MAX_TEXT;
  const cut = headAndEnd(text, limit, `\n[${text.length - limit} characters left out]\n`);
  return { content: [textBlock(cut), ...images], isError, outside: true };
}
