// How messages refer to files. An entry holds a name and at most an outline, never the content.
import type { Entry, Stored } from "../core/entries";
import { type FileRef, type ParsedFile, fileHeading } from "../core/files";
import { type ImageBlock, type TextBlock, textBlock } from "../core/messages";

/** A model is shown the other pages of a scan when it asks for them. */
const PAGES_IN_MESSAGE = 10;

const OUTLINE_NOTE =
  "[Too long to show, so this is an outline. The files tool searches it and reads any page.]";

export const imageBlock = (file: FileRef): ImageBlock => ({
  type: "image",
  data: "",
  mimeType: file.mimeType,
  fileName: file.name,
  file,
});

export const pageBlock = (file: FileRef, page: number): ImageBlock => ({
  type: "image",
  data: "",
  mimeType: "image/jpeg",
  file,
  page,
});

/** For a file that a person sent. */
export function attachedBlocks(file: FileRef, parsed: ParsedFile): (TextBlock | ImageBlock)[] {
  if (file.kind === "image") return [imageBlock(file)];
  const { outline, passages, pictures } = parsed;
  const body = outline ? `${OUTLINE_NOTE}\n${outline}` : passages.map(({ text }) => text).join("");
  const block = { ...textBlock(fileHeading(file.name) + body), fileName: file.name, file };
  return [
    outline ? { ...block, isOutline: true } : block,
    ...pictures.slice(0, PAGES_IN_MESSAGE).map(({ page }) => pageBlock(file, page)),
  ];
}

/** For a file that a tool made. People are shown a card, and the model is told so. */
export const cardBlock = (file: FileRef): TextBlock => ({
  ...textBlock(`${file.name} is shown in the chat, to view and download.`),
  fileName: file.name,
  file,
});

/** The files that an entry brings into the conversation. */
export const filesIn = (entry: Entry): FileRef[] =>
  entry.type === "message" && entry.message.role !== "assistant"
    ? entry.message.content.flatMap(({ file, fileName }) => (fileName && file) || [])
    : [];

/** The entry with its images and attached files emptied, for a client that fetches them singly. */
export function withoutFiles<T extends Stored>(entry: T): T {
  if (entry.type !== "message" || entry.message.role === "assistant") return entry;
  const content = entry.message.content.map((block) => {
    if (block.type === "image") return { ...block, data: "" };
    return block.fileName === undefined || block.quote ? block : { ...block, text: "" };
  });
  return { ...entry, message: { ...entry.message, content } };
}
