import { uniqBy } from "es-toolkit";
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
import { type Attachment, type Format, type Said, malformed } from "./chat";
import { withoutMarkers } from "./chatgpt-markers";
import { paragraphs } from "./markdown";

const HIDDEN = [
  ...["user_editable_context", "model_editable_context", "thoughts", "reasoning_recap"],
  ...["code", "execution_output", "system_error", "tether_quote", "tether_browsing_display"],
];

/** One with a `#` is a page of an upload, which only the model was shown. */
const POINTER = /^[\w-]+:\/\/([\w-]+)(\?|$)/;

const imagesIn = (parts: unknown): Attachment[] =>
  recordsOf(parts)
    .filter(({ content_type: type = "image" }) => stringOf(type).startsWith("image"))
    .map(({ asset_pointer: pointer }) => POINTER.exec(stringOf(pointer))?.[1])
    .flatMap((id) => (id ? { id, name: "" } : []));

/** A part is text, or an object such as a picture or what was said aloud. */
const textOf = (part: unknown): string => stringOf(isFields(part) ? part.text : part);

function saidIn(message: Fields, defaultModel: unknown): Said | undefined {
  const { role } = fieldsOf(message.author);
  const [content, metadata] = [fieldsOf(message.content), fieldsOf(message.metadata)];
  if (metadata.is_visually_hidden_from_conversation || metadata.is_user_system_message) return;
  if (HIDDEN.includes(stringOf(content.content_type))) return;
  if ((message.recipient ?? "all") !== "all") return;

  const model = stringOf(metadata.model_slug) || stringOf(defaultModel);
  const images = imagesIn(content.parts);
  // Of all that tools return, people were shown only the pictures.
  if (role === "tool") return { role: "assistant", text: "", files: images, model };
  if (role !== "user" && role !== "assistant") return;

  const uploads = recordsOf(metadata.attachments).map(({ id, name }) => ({
    id: idOf(id),
    name: stringOf(name),
  }));
  const text = paragraphs([...listOf(content.parts), content.text].map(textOf));
  return {
    role,
    text: role === "assistant" ? withoutMarkers(text, metadata) : text,
    files: uniqBy([...uploads, ...images], ({ id, name }) => id || name),
    model,
  };
}

export const chatgpt: Format = {
  id: "chatgpt",
  fits: (record) => "mapping" in record,
  resembles: (record) =>
    ["current_node", "conversation_id", "create_time"].some((name) => name in record),

  async read(record) {
    const mapping = record.mapping ?? {};
    if (!isFields(mapping)) throw malformed();
    return {
      id: idOf(record.conversation_id) || idOf(record.id),
      title: stringOf(record.title),
      createdAt: timeOf(record.create_time),
      archived: record.is_archived === true,
      currentId: idOf(record.current_node),
      nodes: await mapGivingWay(Object.keys(mapping), (id) => {
        const { parent, message } = fieldsOf(mapping[id]);
        return {
          id,
          parentId: idOf(parent),
          time: timeOf(fieldsOf(message).create_time),
          said: saidIn(fieldsOf(message), record.default_model_slug),
        };
      }),
    };
  },
};
