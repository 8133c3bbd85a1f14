import { uniqBy } from "es-toolkit";
import { LIMITS } from "../../core/limits";
import { oneLine } from "../../core/text";
import {
  type Fields,
  fieldsOf,
  idOf,
  isFields,
  listOf,
  recordsOf,
  stringOf,
  timeOf,
} from "../fields";
import { mapGivingWay } from "../pace";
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
import { citationsIn, link, paragraphs, replaceOutsideCode } from "./markdown";

/** What is inside is escaped, so the first closing tag is its own. */
const TYPED_DETAILS = /<details\s(?:[^<>]{0,200}\s)?type=["'][^]*?(?:<\/details>\n*|$(?![^]))/;
/** A picture in the text, whose bytes follow or lay on the server. */
const PICTURE = /!\[[^[\]\n]*\]\((?<url>(?:data:|\/)[^()\s]*)\)/;
const THINKING = /^\s*<think>[^]*?<\/think>/;
const CITATION = / ?\[(?<numbers>\d{1,3}(?:, ?\d{1,3}){0,20})\](?![(:])/;

/** What `[1]`, `[2]` and so on stand for: a link, or the name of a document. */
function sourcesOf({ sources, citations }: Fields): string[] {
  const all = recordsOf(sources ?? citations).flatMap(({ source, metadata }) => {
    const parts = recordsOf(metadata);
    return (parts.length > 0 ? parts : [{}]).map((part) => [part, fieldsOf(source)] as const);
  });
  const first = all.slice(0, LIMITS.importParts);
  return uniqBy(first, ([part, { id, name }]) => part.source ?? id ?? name).map(
    ([part, { name, url }]) =>
      link(part.source, part.title) ||
      link(url ?? name) ||
      oneLine(stringOf(part.name ?? name), LIMITS.labelLength),
  );
}

const textIn = (content: unknown): string =>
  stringOf(content) || paragraphs(recordsOf(content).map(({ text }) => stringOf(text)));

function replyIn(message: Fields): string {
  const written = replaceOutsideCode(textIn(message.content), TYPED_DETAILS, () => "");
  const items = recordsOf(message.output).filter(({ type }) => type === "message");
  const text = written.trim() ? written : paragraphs(items.map(({ content }) => textIn(content)));
  const [sources, cited] = [sourcesOf(message), citationsIn(text)];
  return replaceOutsideCode(text.replace(THINKING, ""), CITATION, ({ numbers = "" }, found) => {
    const named = numbers.split(",").map((number) => sources[Number(number) - 1] ?? "");
    return named.every(Boolean) ? cited(named) : found;
  });
}

function toAttachment({ name, url, file }: Fields): Attachment {
  const { filename, data } = fieldsOf(file);
  const [title, text] = [stringOf(name ?? filename), stringOf(fieldsOf(data).content)];
  return text ? extracted(title || "file.txt", text) : embedded(title, stringOf(url));
}

function saidIn(message: Fields, parent: Fields | undefined): Said | undefined {
  const role = message.role ?? (message.model || parent?.role === "user" ? "assistant" : "user");
  const files = recordsOf(message.files)
    .filter(({ type }) => type !== "collection" && type !== "web_search")
    .map(toAttachment);
  if (role === "user") return { role, text: textIn(message.content), files };
  if (role !== "assistant") return undefined;
  const model = stringOf(message.model);
  const text = replaceOutsideCode(replyIn(message), PICTURE, ({ url = "" }) => {
    files.push(embedded("", url));
    return "";
  });
  const error = stringOf(fieldsOf(message.error).content);
  if (error && !text.trim()) return { role, text: error, files, model, ending: "error" };
  return { role, text, files, model };
}

function nodesOf(messages: Map<string, Fields>): Promise<ChatNode[]> {
  // The lists of children can be wrong, so they count only for a message that names no parent.
  const listedBy = new Map(
    [...messages].flatMap(([id, { childrenIds }]) =>
      listOf(childrenIds).map((child) => [child, id] as const),
    ),
  );
  return mapGivingWay(messages, ([id, message]) => {
    const parentId = idOf(message.parentId === undefined ? listedBy.get(id) : message.parentId);
    const said = saidIn(message, messages.get(parentId));
    return { id, parentId, time: timeOf(message.timestamp), said };
  });
}

export const openWebUi: Format = {
  id: "open-webui",
  fits: (record) =>
    "chat" in record || "history" in record || ("messages" in record && "models" in record),

  async read(record) {
    const chat = "chat" in record ? record.chat : record;
    if (!isFields(chat)) throw malformed();
    const history = fieldsOf(chat.history);
    if (!isFields(history.messages) && !Array.isArray(chat.messages)) throw malformed();
    const tree = Object.entries(fieldsOf(history.messages));
    const flat = recordsOf(chat.messages).map(
      (each, at) => [idOf(each.id) || `#${at}`, each] as const,
    );
    const nodes = await nodesOf(
      new Map((tree.length > 0 ? tree : flat).map(([id, each]) => [id, fieldsOf(each)])),
    );
    return {
      // Every temporary chat is called "local".
      id: (idOf(record.id) || idOf(chat.id)).replace(/^local$/, ""),
      title: stringOf(record.title) || stringOf(chat.title),
      createdAt: timeOf(record.created_at ?? chat.timestamp),
      archived: record.archived === true,
      pinned: record.pinned === true,
      currentId: idOf(history.currentId),
      nodes: tree.length > 0 ? nodes : inOneLine(nodes),
    };
  },
};
