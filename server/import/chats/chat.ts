import { GatewayError } from "../../core/errors";
import { phrase } from "../../core/phrase";
import type { Fields } from "../fields";

/** With neither `id` nor `content`, the export only names it. */
export interface Attachment {
  name: string;
  /** What the name of its file in the zip begins with. */
  id?: string;
  content?: Uint8Array;
}

/** What people were shown of a message. */
export interface Said {
  role: "user" | "assistant";
  text: string;
  files: Attachment[];
  model?: string;
  ending?: "error" | "aborted";
}

export interface ChatNode {
  id: string;
  parentId: string;
  time: number | undefined;
  /** Missing where the node is hidden. */
  said?: Said;
}

/** A conversation of any product. */
export interface Chat {
  id: string;
  title: string;
  createdAt: number | undefined;
  archived?: boolean;
  pinned?: boolean;
  /** The end of the branch that was open. Without one, that is the newest leaf. */
  currentId?: string;
  nodes: ChatNode[];
}

export interface Format {
  /** Stands as the provider of its replies. Threads' keys are made of it, so it never changes. */
  id: "chatgpt" | "claude" | "open-webui" | "librechat";
  /** By the record's shape, since the files' names tell nothing. */
  fits(record: Fields): boolean;
  /** For a record that lacks its messages. Asked only if no format fits. */
  resembles?(record: Fields): boolean;
  read(record: Fields): Promise<Chat>;
}

export const malformed = (): GatewayError =>
  new GatewayError(
    "bad_request",
    phrase("Its messages are missing, or in a form that is not known."),
  );

/** For messages that name no parent. */
export const inOneLine = (nodes: ChatNode[]): ChatNode[] =>
  nodes.map((node, at) => ({ ...node, parentId: nodes[at - 1]?.id ?? "" }));

/** An upload of which the export holds only the text. */
export const extracted = (name: string, text: string): Attachment => ({
  name: /\.(pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|epub)$/i.test(name) ? `${name}.txt` : name,
  content: Buffer.from(text),
});

/** A picture that is written into the export as a `data:` address. Any other address is of no use here. */
export function embedded(name: string, url: string): Attachment {
  const [start, type = ""] = /^data:[\w.+-]+\/(\w+)[^,]{0,100};base64,/.exec(url) ?? [];
  if (!start) return { name: name || "image" };
  return { name: name || `image.${type}`, content: Buffer.from(url.slice(start.length), "base64") };
}
