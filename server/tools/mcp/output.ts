import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { attempt, isEqual } from "es-toolkit";
import { type ImageBlock, textBlock } from "../../core/messages";
import { headAndEnd } from "../../core/text";
import type { ToolOutput } from "../tool";

const MAX_TEXT = 200_000;
const MAX_ERROR_TEXT = 2000;
const MAX_IMAGES = 4;
/** In base64. No provider takes more. */
const MAX_IMAGE_LENGTH = 5_000_000;

/** Servers often say one thing twice, in `content` and as data or a field of it. That is sent once. */
function unsaid(data: object, content: unknown, texts: string[]): string[] {
  const parsed = texts.map((text) => attempt((): unknown => JSON.parse(text))[1] ?? text);
  const said = [content, parsed, ...texts, ...parsed];
  const isSaid = (value: unknown): boolean => said.some((each) => isEqual(each, value));
  return isSaid(data) || Object.values(data).every(isSaid) ? [] : [JSON.stringify(data)];
}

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

  if (structuredContent) texts.push(...unsaid(structuredContent, content, texts));
  const text = texts.join("\n") || "(no text)";
  const limit = isError ? MAX_ERROR_TEXT : MAX_TEXT;
  const cut = headAndEnd(text, limit, `\n[${text.length - limit} characters left out]\n`);
  return { content: [textBlock(cut), ...images], isError, outside: true };
}
