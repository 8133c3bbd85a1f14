import type { StoredMessage } from "../core/entries";
import type { ImageBlock, TextBlock, UserMessage } from "../core/messages";
import type { Model } from "../models/catalog";
import { IMAGE_TOKENS, estimateBlock, takeText } from "../models/estimate";

/** Reading and sending more than this with every request would hold others up. */
const MOST_TOKENS = 100_000;

/** What the files of one message may take together. The rate drifts, so it is left out. */
export const fileShare = ({ window }: Model): number => Math.min(MOST_TOKENS, window / 4);

const readsFiles = ({ runtime, forms }: Model): boolean =>
  runtime === "loop" && !forms.includes("no-tools");

const isDocument = (block: TextBlock | ImageBlock): block is TextBlock =>
  block.type === "text" && block.fileName !== undefined;

const sizeOf = (block: TextBlock): number =>
  block.isOutline && block.file ? block.file.tokens : estimateBlock(block);

function fit(block: TextBlock, room: number, entryId: string, model: Model): TextBlock {
  const size = sizeOf(block);
  // A model that cannot ask for more has more use for the start of a file than for its outline.
  if (block.isOutline && (size <= room || !readsFiles(model))) {
    return { ...block, take: Math.min(size, room) };
  }
  if (estimateBlock(block) <= room) return block;
  const whole = block.file ? "the files tool" : `recall entryId ${entryId}`;
  return { ...block, text: `${takeText(block.text, room)}\n[… shortened; ${whole} has it whole]` };
}

/** Decides which of a message's files a model is sent whole, and how many pages of a scan. */
export function fitFiles(entry: StoredMessage, model: Model): StoredMessage {
  const { message } = entry;
  const hasDocuments = message.role === "user" && message.content.some(isDocument);
  return hasDocuments ? withFitted(entry, message, model) : entry;
}

function withFitted(entry: StoredMessage, message: UserMessage, model: Model): StoredMessage {
  // The smallest first, so that what they leave goes to the larger.
  const documents = message.content.filter(isDocument).sort((a, b) => sizeOf(a) - sizeOf(b));
  const fitted = new Map<TextBlock, TextBlock>();
  let room = fileShare(model);
  for (const [i, block] of documents.entries()) {
    const sent = fit(block, Math.floor(room / (documents.length - i)), entry.id, model);
    fitted.set(block, sent);
    room = Math.max(0, room - estimateBlock(sent));
  }
  let pages = Math.max(1, Math.floor(room / IMAGE_TOKENS));
  const content = message.content.flatMap((block): TextBlock | ImageBlock | [] => {
    if (block.type === "text") return fitted.get(block) ?? block;
    return block.page === undefined || pages-- > 0 ? block : [];
  });
  const isSame =
    content.length === message.content.length && content.every((b, i) => b === message.content[i]);
  return isSame ? entry : { ...entry, message: { ...message, content } };
}

/** The names of a message's files of which the model is sent only the start. */
export const cutFiles = (entry: StoredMessage, model: Model): string[] =>
  fitFiles(entry, model).message.content.flatMap((block) =>
    block.type === "text" && block.file && (block.take ?? Infinity) < block.file.tokens
      ? block.file.name
      : [],
  );
