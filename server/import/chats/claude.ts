import { sortBy, uniqBy } from "es-toolkit";
import { LIMITS } from "../../core/limits";
import { type Fields, fieldsOf, idOf, numberOf, recordsOf, stringOf, timeOf } from "../fields";
import { mapGivingWay } from "../pace";
import { type Attachment, type Format, type Said, extracted, inOneLine, malformed } from "./chat";
import {
  type Artifact,
  artifactText,
  attribute,
  citationsIn,
  link,
  paragraphs,
  replaceMarkers,
  replaceOutsideCode,
} from "./markdown";

const INLINE =
  /<(?<name>antThinking|antArtifact)\b(?<tag>[^<>]*)>(?<content>[^]*?)(?:<\/\k<name>>|$(?![^]))/;
const UNSUPPORTED =
  /(```\n)?(This block is not supported on your current device yet\.|Viewing artifacts created via the Analysis Tool web feature preview isn.t yet supported on mobile\.)(\n```)?\n*/g;

/** Each small change repeats the whole artifact, so past this many characters only changes are shown. */
const REPEATED_LENGTH = 8_000_000;

/** The artifacts of one conversation, as its messages have left them so far. */
class Artifacts {
  private readonly latest = new Map<unknown, Artifact>();
  private room = REPEATED_LENGTH;

  /** The artifact after a command or, where that cannot be worked out, only the new part. */
  apply(input: Fields): Artifact & { isPart?: true } {
    const before = this.latest.get(input.id);
    const field = (name: keyof Artifact): string => stringOf(input[name]) || (before?.[name] ?? "");
    const artifact = { title: field("title"), type: field("type"), language: field("language") };
    let content = stringOf(input.content);
    if (input.command === "update") {
      const [old, changed] = [stringOf(input.old_str), stringOf(input.new_str)];
      this.room -= before?.content.length ?? 0;
      if (this.room < 0 || !before?.content.includes(old)) {
        return { ...artifact, content: changed, isPart: true };
      }
      content = before.content.replace(old, () => changed);
    }
    this.latest.set(input.id, { ...artifact, content });
    return { ...artifact, content };
  }
}

const withoutTags = (text: string): string =>
  replaceOutsideCode(text, INLINE, ({ name, tag = "", content = "" }) => {
    if (name === "antThinking") return "";
    const [title, type] = [attribute(tag, "title"), attribute(tag, "type")];
    return `\n${artifactText({ title, type, language: attribute(tag, "language"), content })}\n`;
  });

/** Each citation becomes a link where the words that it supports end. */
function withCitations({ text, citations }: Fields): string {
  const listed = recordsOf(citations).slice(0, LIMITS.importParts);
  const isLinked = listed.length > 0 && stringOf(text).length <= LIMITS.messageBytes;
  const signs = isLinked ? Array.from(stringOf(text)) : [];
  if (signs.length === 0) return stringOf(text);
  const links = new Map<number, string[]>();
  for (const { end_index: end, details, ...citation } of listed) {
    const { url = citation.url, title = citation.title } = fieldsOf(details);
    const at = Math.min(numberOf(end) || Infinity, signs.length);
    if (!links.has(at)) links.set(at, []);
    links.get(at)?.push(link(url, title));
  }
  const cited = citationsIn(stringOf(text));
  for (const [end, found] of links) if (signs[end - 1]) signs[end - 1] += cited(found);
  return signs.join("");
}

function replyIn(message: Fields, artifacts: Artifacts): string {
  const blocks = recordsOf(message.content);
  if (blocks.length === 0)
    return withoutTags(replaceMarkers(stringOf(message.text), UNSUPPORTED, () => ""));
  const parts: string[] = [];
  // Of several changes to an artifact in one reply, the last result is enough.
  const shownAt = new Map<unknown, number>();
  for (const block of blocks) {
    if (block.type === "text") parts.push(withoutTags(withCitations(block)));
    if (block.type !== "tool_use" || block.name !== "artifacts") continue;
    const input = fieldsOf(block.input);
    const artifact = artifacts.apply(input);
    if (!artifact.content) continue;
    const at = (artifact.isPart ? undefined : shownAt.get(input.id)) ?? parts.length;
    parts[at] = artifactText(artifact);
    if (!artifact.isPart) shownAt.set(input.id, at);
  }
  return paragraphs(parts);
}

function filesOf({ attachments, files, files_v2: newer }: Fields): Attachment[] {
  const named = [attachments, files, newer].flatMap(recordsOf);
  const distinct = uniqBy(named, (file) =>
    file.extracted_content ? file : (file.file_uuid ?? file.file_name),
  );
  const withText = new Set(named.flatMap((file) => (file.extracted_content ? file.file_name : [])));
  return distinct.flatMap(({ file_name: name, extracted_content: text }) => {
    if (stringOf(text)) return extracted(stringOf(name) || "pasted.txt", stringOf(text));
    return withText.has(name) ? [] : { name: stringOf(name) };
  });
}

function saidIn(message: Fields, model: string, artifacts: Artifacts): Said | undefined {
  const files = filesOf(message);
  if (message.sender === "assistant") {
    return { role: "assistant", text: replyIn(message, artifacts), files, model };
  }
  if (message.sender !== "human") return undefined;
  const blocks = recordsOf(message.content);
  const texts = blocks.length > 0 ? blocks.filter(({ type }) => type === "text") : [message];
  return { role: "user", text: paragraphs(texts.map(({ text }) => stringOf(text))), files };
}

export const claude: Format = {
  id: "claude",
  fits: (record) => "chat_messages" in record,
  resembles: (record) =>
    "uuid" in record && "name" in record && !("docs" in record || "prompt_template" in record),

  async read(record) {
    if (!Array.isArray(record.chat_messages)) throw malformed();
    let time: number | undefined;
    // Where several turns share a time, each question is still followed by its own answer.
    const turns = new Map<string, number>();
    const timed = await mapGivingWay(recordsOf(record.chat_messages), (message, at) => {
      time = timeOf(message.created_at) ?? time;
      const isReply = message.sender !== "human";
      const turn = turns.get(`${time} ${isReply}`) ?? 0;
      turns.set(`${time} ${isReply}`, turn + 1);
      return { message, at, time, turn, isReply };
    });
    const ordered = sortBy(timed, [
      ({ time = 0 }) => time,
      "turn",
      ({ isReply }) => Number(isReply),
    ]);
    const artifacts = new Artifacts();
    const nodes = await mapGivingWay(ordered, ({ message, at, time }) => ({
      id: idOf(message.uuid) || `#${at}`,
      parentId: idOf(message.parent_message_uuid),
      time,
      said: saidIn(message, stringOf(record.model), artifacts),
    }));
    const ids = new Set(nodes.map(({ id }) => id));
    const isLinked = nodes.some(({ parentId }) => ids.has(parentId));
    return {
      id: idOf(record.uuid),
      title: stringOf(record.name),
      createdAt: timeOf(record.created_at),
      pinned: record.is_starred === true,
      currentId: isLinked ? idOf(record.current_leaf_message_uuid) : nodes.at(-1)?.id,
      nodes: isLinked ? nodes : inOneLine(nodes),
    };
  },
};
