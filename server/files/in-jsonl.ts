// A transcript in JSONL carries its files: an image's bytes in its block's `data`, and any other
// file's in the block's `file.data`, both in Base64.
import { randomUUID } from "node:crypto";
import { omit } from "es-toolkit";
import type { Entry } from "../core/entries";
import { asRefusal } from "../core/errors";
import type { ImageBlock, TextBlock } from "../core/messages";
import type { FileTable } from "../store/files";
import { decodeBase64 } from "./base64";
import type { Intake } from "./files";

type Part = (TextBlock | ImageBlock) & { file?: { data?: unknown } };

/** Puts the files' bytes into the lines, a chunk at a time, so that no line is ever held whole. */
export async function* withFileData(
  table: FileTable,
  lines: AsyncIterable<string>,
): AsyncGenerator<string> {
  const gap = randomUUID();
  for await (const text of lines) {
    const line = text.includes('"file":{')
      ? (JSON.parse(text) as { type: string; message?: { content: Part[] } })
      : undefined;
    if (line?.type !== "message" || !line.message) {
      yield text;
      continue;
    }
    const ids: string[] = [];
    line.message.content = line.message.content.flatMap((block): Part | [] => {
      if (!block.file) return block;
      // The picture of a page is drawn again from its file.
      if (block.fileName === undefined) return [];
      ids.push(block.file.id);
      if (block.type === "image") return { ...block, data: gap };
      return { ...block, file: { ...block.file, data: gap } };
    });
    for (const [i, piece] of `${JSON.stringify(line)}\n`.split(gap).entries()) {
      yield piece;
      const id = ids[i];
      if (id) for await (const chunk of table.chunks(id)) yield chunk.toString("base64");
    }
  }
}

/**
 * Stores the files that an imported entry carries. None of its references is taken on trust, since
 * it could name someone else's file. A file that cannot be stored leaves the rest of its block.
 */
export async function takeFileData(
  intake: Intake,
  entry: Entry,
  report: () => void,
): Promise<Entry> {
  // The store looks for files in the `message` of an entry of any type.
  if (entry.type !== "message") return omit(entry, ["message" as keyof Entry]) as Entry;
  const { message } = entry;
  if (!message.content.some((block) => "file" in block)) return entry;
  const content: (TextBlock | ImageBlock)[] = [];
  for (const { file, ...block } of message.content as Part[]) {
    const data = block.type === "image" ? block.data : file?.data;
    const bare = (block.type === "text" ? { ...block, isOutline: undefined } : block) as Part;
    if (!file || typeof data !== "string" || message.role === "assistant") {
      content.push(bare);
      continue;
    }
    const name = block.fileName ?? "file";
    const isCard = message.role === "toolResult" && block.type === "text";
    const stored = await decodeBase64(data)
      .then(async (bytes) =>
        isCard ? intake.card({ name, bytes }) : intake.attach({ name, bytes }),
      )
      .catch(asRefusal);
    if (stored instanceof Error) report();
    content.push(...[stored instanceof Error ? bare : stored].flat());
  }
  return { ...entry, message: { ...message, content } } as Entry;
}
