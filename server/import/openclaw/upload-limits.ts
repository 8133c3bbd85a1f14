// Any member can upload, and a thread is later read in steps that grow with it. So an upload may
// only hold what could have come through another door. The operator's imports have no such limits.
import { sumBy } from "es-toolkit";
import type { Entry } from "../../core/entries";
import { GatewayError } from "../../core/errors";
import { JsonBounds } from "../../core/json";
import { jsonPieces } from "../../core/json-pieces";
import { LIMITS } from "../../core/limits";
import type { Block } from "../../core/messages";
import { phrase } from "../../core/phrase";
import { giveWay } from "../pace";
import { type Outline, isReset } from "./outline";

function tooLong(): GatewayError {
  const message = phrase(
    "The thread, or a message in it, is too long for an upload. An admin can bring it in with {command}.",
    { command: "tacet import" },
  );
  return new GatewayError("too_large", message);
}

export function checkUploadedThread(outlines: Outline[]): void {
  const transcripts = sumBy(outlines, ({ nodes }) => 1 + nodes.filter(isReset).length);
  const isLong = outlines.some(({ blocks }) => blocks > LIMITS.importListLength);
  if (isLong || transcripts > LIMITS.importParts) throw tooLong();
}

/** Large pictures that lie in their message become files, which are stored and read in slices. */
export function withPicturesAsFiles(entry: Entry): Entry {
  if (entry.type !== "message") return entry;
  const blocks: Block[] = entry.message.content;
  const length = sumBy(blocks, (block) => (block.type === "image" ? block.data.length : 0));
  if (length <= LIMITS.messageBytes) return entry;
  const content = blocks.map((block) => (block.type === "image" ? { ...block, file: {} } : block));
  return { ...entry, message: { ...entry.message, content } } as Entry;
}

/** Call it once the entry's files have been taken out. */
export async function checkUploadedEntry(entry: Entry): Promise<void> {
  const bounds = new JsonBounds();
  let length = 0;
  for (const piece of jsonPieces(entry)) {
    bounds.check(piece);
    if ((length += piece.length) > LIMITS.uploadEntryLength) throw tooLong();
    await giveWay();
  }
}
