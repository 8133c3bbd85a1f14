import {
  type Fields,
  fieldsOf,
  idOf,
  isFields,
  listOf,
  numberOf,
  recordsOf,
  stringOf,
  timeOf,
} from "../fields";
import { giveWay } from "../pace";
import {
  type Attachment,
  type ChatNode,
  type Format,
  type Said,
  embedded,
  extracted,
  inOneLine,
  malformed,
} from "./chat";
import {
  artifactText,
  attribute,
  citationsIn,
  link,
  paragraphs,
  replaceMarkers,
  replaceOutsideCode,
} from "./markdown";

// Models write these characters, or spell out their escapes.
const CITATION = / ?(?:\ue202|\\ue202)turn(\d+)([a-z]+)(\d+)/g;
const LEFTOVER = /[\ue200-\ue206]|\\ue20[0-6]/g;
const DIRECTIVE =
  /:::(?<name>thinking|artifact)(?<tag>\{.{0,1000}\})?\n(?<content>[^]*?)(?:\n:::(?!\w)|$(?![^]))/;

const RESULT_LISTS: Record<string, string> = {
  search: "organic",
  news: "topStories",
  ref: "references",
  image: "images",
  video: "videos",
};

function withoutMarkers(text: string, attachments: Fields[]): string {
  const found = attachments.map(({ web_search: search }) => search).filter(isFields);
  const searches = new Map(found.map((search, at) => [numberOf(search.turn ?? at), search]));
  const cited = citationsIn(text);
  const linked = replaceMarkers(text, CITATION, ([, turn, kind = "", at]) => {
    const results = listOf(searches.get(Number(turn))?.[RESULT_LISTS[kind] ?? ""]);
    const page = fieldsOf(results[Number(at)]);
    return cited([link(page.link, page.title)]);
  });
  const plain = replaceMarkers(linked, LEFTOVER, () => "");
  return replaceOutsideCode(plain, DIRECTIVE, ({ name, tag = "", content = "" }) => {
    if (name === "thinking") return "";
    const [, , language = "", code = content] =
      /^(`{3,})(?!`)(.*)\n([^]*)\n\1$/.exec(content.trim()) ?? [];
    const [title, type] = [attribute(tag, "title"), attribute(tag, "type")];
    return artifactText({ title, type, language, content: code });
  });
}

const valueOf = (text: unknown): string => stringOf(isFields(text) ? text.value : text);

function toAttachment({ filename, filepath, text }: Fields): Attachment {
  const name = stringOf(filename);
  if (stringOf(text)) return extracted(name || "file.txt", stringOf(text));
  return embedded(name, stringOf(filepath));
}

function saidIn(message: Fields, defaultModel: unknown): Said {
  const parts = recordsOf(message.content);
  const texts = parts.length > 0 ? parts.filter(({ type = "text" }) => type === "text") : [message];
  const text = paragraphs(texts.map((part) => valueOf(part.text)));
  const attachments = recordsOf(message.attachments);
  const made = attachments.filter(({ filename }) => filename);
  const files = [...recordsOf(message.files), ...made].map(toAttachment);
  if (message.isCreatedByUser === true) return { role: "user", text, files };

  const reply = {
    role: "assistant" as const,
    files,
    model: stringOf(message.model ?? defaultModel),
  };
  const failure = parts.find(({ type }) => type === "error");
  if (failure && !text) {
    return { ...reply, text: valueOf(failure.error ?? failure.text), ending: "error" };
  }
  if (message.error === true && parts.length === 0) return { ...reply, text, ending: "error" };
  const isCutShort = message.unfinished === true || message.error === true || failure;
  return {
    ...reply,
    text: withoutMarkers(text, attachments),
    ending: isCutShort ? "aborted" : undefined,
  };
}

/** The last sibling at each level. */
function lastLeaf(nodes: ChatNode[]): string | undefined {
  const ids = new Set(nodes.map(({ id }) => id));
  const lastChild = new Map(
    nodes.map(({ id, parentId }) => [ids.has(parentId) ? parentId : "", id]),
  );
  let leaf = "";
  for (let child; (child = lastChild.get(leaf)); leaf = child) lastChild.delete(leaf);
  return leaf;
}

export const libreChat: Format = {
  id: "librechat",
  fits: (record) => "conversationId" in record || "messagesTree" in record,

  async read(record) {
    const roots = [record.messagesTree, record.messages].filter(Array.isArray);
    if (roots.length === 0) throw malformed();
    const { model } = fieldsOf(record.options);
    const nodes: ChatNode[] = [];
    // The list grows as it is walked, since messages can nest too deep for recursion.
    const found = recordsOf(roots.find((list) => list.length > 0)).map((message) => ({
      message,
      parentId: idOf(message.parentMessageId),
    }));
    for (const { message, parentId } of found) {
      const id = idOf(message.messageId) || `#${nodes.length}`;
      nodes.push({ id, parentId, time: timeOf(message.createdAt), said: saidIn(message, model) });
      for (const child of recordsOf(message.children)) found.push({ message: child, parentId: id });
      await giveWay();
    }
    const isLinked = found.some(
      ({ message, parentId }) => parentId || "parentMessageId" in message,
    );
    const linked = isLinked ? nodes : inOneLine(nodes);
    return {
      id: idOf(record.conversationId),
      title: stringOf(record.title),
      createdAt: timeOf(record.createdAt),
      currentId: lastLeaf(linked),
      nodes: linked,
    };
  },
};
