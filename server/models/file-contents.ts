import { fileHeading } from "../core/files";
import { LIMITS } from "../core/limits";
import { type Block, type Message, textBlock } from "../core/messages";
import type { FileTable } from "../store/files";
import { estimateText, takeText } from "./estimate";

const GONE = textBlock("[A file was here. It is no longer stored.]");
const LEFT_OUT = textBlock("[A picture was here. It is left out, since the request is too large.]");

async function textWithin(files: FileTable, id: string, tokens: number): Promise<string> {
  let [all, room] = ["", tokens];
  for await (const batch of files.passages(id)) {
    for (const { text } of batch) {
      const size = estimateText(text);
      if (size > room) return `${all}${takeText(text, room)}\n[The rest of the file is left out.]`;
      all += text;
      room -= size;
    }
  }
  return all;
}

/** The block with the picture, or the text, that it refers to. */
export async function withContent(files: FileTable, block: Block): Promise<Block> {
  if (block.type === "image" && block.file) {
    const data = await files.base64(block.file.id, block.page);
    return data ? { ...block, data } : GONE;
  }
  if (block.type !== "text" || !block.file || block.take === undefined) return block;
  const { take, isOutline, ...rest } = block;
  const text = await textWithin(files, block.file.id, take);
  return text ? { ...rest, text: fileHeading(block.file.name) + text } : GONE;
}

const hasFile = (block: Block): boolean =>
  block.type === "image" || ("file" in block && block.file !== undefined);
const hasFiles = ({ role, content }: Message): boolean =>
  role !== "assistant" && content.some(hasFile);

/**
 * Files are read only here, on a request's way out, so that no history holds them in memory. Once
 * the pictures fill a request, the older ones are left out.
 */
export async function withContents(files: FileTable, messages: Message[]): Promise<Message[]> {
  if (!messages.some(hasFiles)) return messages;
  const filled = [...messages];
  let room: number = LIMITS.requestPictureBytes;
  for (const [i, message] of [...messages.entries()].reverse()) {
    if (!hasFiles(message)) continue;
    const content: Block[] = [];
    for (const given of message.content.toReversed()) {
      const block = given.type === "image" && room < 0 ? LEFT_OUT : await withContent(files, given);
      if (block.type === "image") room -= block.data.length;
      content.push(block.type === "image" && room < 0 ? LEFT_OUT : block);
    }
    filled[i] = { ...message, content: content.reverse() } as Message;
  }
  return filled;
}
