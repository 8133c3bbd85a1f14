import { OFFLINE_PROVIDER } from "../config/models";
import {
  type AssistantMessage,
  type Message,
  type UserMessage,
  textBlock,
  toolResult,
  userMessage,
} from "../core/messages";
import { type Group, OUTCOME_UNKNOWN } from "./groups";

export interface Rendering {
  /** Whether a reply's reasoning may be sent back. If not it is left out, since it cannot be edited. */
  replays(message: AssistantMessage): boolean;
  /** Several people write here, so the model is told who said what. */
  namesAuthors: boolean;
}

const filler = (text: string): AssistantMessage => ({
  role: "assistant",
  content: [textBlock(text)],
  provider: OFFLINE_PROVIDER,
  model: "filler",
  stopReason: "stop",
});

const prompt = (text: string): UserMessage => ({ ...userMessage(text), synthetic: true });

const isBlank = (block: Message["content"][number]): boolean =>
  block.type === "text" && !/\S/.test(block.text);

/** Most messages need no change, and copying them all was most of the cost of a request. */
function withContent<T extends Message>(message: T, content: T["content"]): T {
  const before = message.content;
  const isSame = content.length === before.length && content.every((b, i) => b === before[i]);
  return isSame ? message : { ...message, content };
}

function renderUser(message: UserMessage, { namesAuthors }: Rendering): UserMessage {
  const { author, systemLines = [] } = message;
  const lines = namesAuthors && author ? [...systemLines, `[${author.name}]`] : systemLines;
  const content = message.content.filter((block) => !isBlank(block));
  if (lines.length > 0) {
    content.unshift(textBlock(`${lines.join("\n")}\n`));
    return { ...message, content, systemLines: undefined };
  }
  return withContent(message, content.length > 0 ? content : [textBlock("(empty message)")]);
}

/** Providers want each id once in a request, and of few characters. */
function idMaker(): (id: string) => string {
  const taken = new Set<string>();
  return (id) => {
    const plain = id.replace(/[^\w-]/g, "_").slice(0, 32) || "call";
    let unique = plain;
    for (let n = taken.size; taken.has(unique); n++) unique = `${plain}_${n}`;
    taken.add(unique);
    return unique;
  };
}

const withoutReasoning = (content: AssistantMessage["content"]): AssistantMessage["content"] =>
  content
    .filter((block) => block.type !== "thinking")
    .map((block) => (block.replay ? { ...block, replay: undefined } : block));

function renderReply(
  message: AssistantMessage,
  { calls }: Group,
  rendering: Rendering,
  uniqueId: (id: string) => string,
): Message[] {
  const failed = message.stopReason === "error" && !calls.some(({ result }) => result);
  const said = message.content.filter((block) => !isBlank(block));
  if (failed || said.every((block) => block.type === "thinking")) return [];

  const results: Message[] = [];
  const kept = rendering.replays(message) ? said : withoutReasoning(said);
  const content = kept.map((block) => {
    if (block.type !== "toolCall") return block;
    const id = uniqueId(block.id);
    const result = calls[results.length]?.result?.message;
    const answer =
      result?.role === "toolResult" ? result : toolResult(block, OUTCOME_UNKNOWN, true);
    results.push(id === answer.toolCallId ? answer : { ...answer, toolCallId: id });
    return id === block.id ? block : { ...block, id };
  });
  return [withContent(message, content), ...results];
}

/** Messages that any provider takes: a user speaks first, roles alternate, and calls are answered. */
export function wellFormed(head: string, groups: Group[], rendering: Rendering): Message[] {
  const uniqueId = idMaker();
  const opening = prompt(head || "(The conversation begins.)");
  const messages: Message[] = head ? [opening] : [];
  for (const group of groups) {
    const { message } = group.lead;
    const last = messages.at(-1);
    if (message.role === "user") {
      // Mistral and Bedrock refuse a user's message straight after a tool's result, too.
      if (last && last.role !== "assistant") {
        messages.push(filler(last === opening ? "Noted." : "(No reply.)"));
      }
      messages.push(renderUser(message, rendering));
    } else if (message.role === "assistant") {
      const reply = renderReply(message, group, rendering, uniqueId);
      if (!last && reply.length > 0) messages.push(opening);
      if (last?.role === "assistant" && reply.length > 0) messages.push(prompt("(Go on.)"));
      messages.push(...reply);
    }
  }
  return messages;
}
