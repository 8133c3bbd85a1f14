import { isPlainObject } from "es-toolkit";
import { memoizeWeakly } from "../core/memoize";
import { type Block, type Message, type ToolCallBlock, toolCallsOf } from "../core/messages";
import { sha256 } from "../core/secrets";
import { type Form, inForms } from "./forms";
import type { ModelRequest } from "./request";
import { objectSchema } from "./schemas";

// Whatever people, models and servers put into a transcript is stored as it came. This makes it
// fit to send, and leaves alone what is, so that one request still extends the one before.

const TOOL_NAME = /^[a-z_][\w-]{0,63}$/i;
const SHORT_ID = /^[a-z\d]{9}$/i;

/** Half of a surrogate pair is no valid JSON to most providers, and some refuse a NUL. */
const cleanText = (text: string): string =>
  (text.includes("\0") ? text.replaceAll("\0", "\uFFFD") : text).toWellFormed();

function cleanJson<T>(value: T): T {
  if (typeof value === "string") return cleanText(value) as T;
  if (Array.isArray(value)) return value.map(cleanJson) as T;
  if (!isPlainObject(value)) return value;
  const members = Object.entries(value).map(([key, member]) => [
    cleanText(key),
    cleanJson<unknown>(member),
  ]);
  return Object.fromEntries(members) as T;
}

/** A digest keeps altered names apart. */
export function cleanToolName(name: string): string {
  if (TOOL_NAME.test(name)) return name;
  const plain = name.replace(/[^\w-]/g, "_").replace(/^(?![a-z_])/i, "_");
  return `${plain.slice(0, 57)}_${sha256(name).slice(0, 6)}`;
}

const cleanSchema = memoizeWeakly((parameters: object) => objectSchema(cleanJson(parameters)));

const cleanBlock = memoizeWeakly((block: Block): Block => {
  switch (block.type) {
    case "text": {
      const text = cleanText(block.text);
      return text === block.text ? block : { ...block, text };
    }
    case "thinking":
      return { ...block, thinking: cleanText(block.thinking) };
    case "toolCall":
      return { ...block, name: cleanToolName(block.name), arguments: cleanJson(block.arguments) };
    case "image":
      return block;
  }
});

/** Most messages are, and each is sent again with every turn. */
const isCleanSpeech = memoizeWeakly(
  ({ role, content }: Message): boolean =>
    role !== "toolResult" && content.every((block) => cleanBlock(block) === block),
);

/** Providers want each id once in a request, and of few characters. */
function idMaker(short: boolean): (id: string) => string {
  const taken = new Set<string>();
  const shaped = (id: string): string =>
    short && !SHORT_ID.test(id) ? sha256(id).slice(0, 9) : id;
  return (id) => {
    const plain = id.replace(/[^\w-]/g, "_").slice(0, 32) || "call";
    let unique = shaped(plain);
    for (let n = taken.size; taken.has(unique); n++) unique = shaped(`${plain}_${n}`);
    taken.add(unique);
    return unique;
  };
}

/** Results follow their calls in the same order, and are given those calls' ids and names. */
function cleanMessages(messages: Message[], shortIds: boolean): Message[] {
  const uniqueId = idMaker(shortIds);
  let calls: ToolCallBlock[] = [];
  return messages.map((message) => {
    if (isCleanSpeech(message)) return message;
    const content = message.content.map((given) => {
      const block = cleanBlock(given);
      return block.type === "toolCall" ? { ...block, id: uniqueId(block.id) } : block;
    });
    const cleaned = { ...message, content } as Message;
    if (cleaned.role === "assistant") calls = toolCallsOf(cleaned);
    const call = cleaned.role === "toolResult" && calls.shift();
    return call ? { ...cleaned, toolCallId: call.id, toolName: call.name } : cleaned;
  });
}

/** Every request passes through this on its way to a model, in that model's forms. */
export function cleanRequest(request: ModelRequest, forms: readonly Form[]): ModelRequest {
  const tools = request.tools.map(({ name, description, parameters, strict }) => ({
    name,
    strict,
    description: cleanText(description),
    parameters: cleanSchema(parameters),
  }));
  const messages = cleanMessages(request.messages, forms.includes("short-call-ids"));
  return inForms({ ...request, system: cleanText(request.system), tools, messages }, forms);
}
