import { OFFLINE_PROVIDER } from "../config/models";
import { memoizeWeakly } from "../core/memoize";
import {
  type AssistantMessage,
  FORGOTTEN,
  type Message,
  type UserMessage,
  textBlock,
  toolResult,
  userMessage,
} from "../core/messages";
import { stepAsText, withoutReasoning } from "../models/forms";
import { withoutThinkTags } from "../models/think-tags";
import { type Group, OUTCOME_UNKNOWN } from "./groups";

export interface Rendering {
  /** Whether a reply's reasoning may be sent back. If not it is left out, since it cannot be edited. */
  replays(message: AssistantMessage): boolean;
  /** The replies, by entry id, whose tool calls are sent as text. */
  flattened: Set<string>;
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

const filled = memoizeWeakly((message: UserMessage): UserMessage => {
  const content = message.content.filter((block) => !isBlank(block));
  if (message.forgotten) content.push(textBlock(FORGOTTEN));
  return withContent(message, content);
});

function renderUser(given: UserMessage, { namesAuthors }: Rendering): UserMessage {
  const message = filled(given);
  const { author, systemLines, content } = message;
  const lines = namesAuthors && author ? [...(systemLines ?? []), `[${author.name}]`] : systemLines;
  if (lines?.length) {
    const heading = textBlock(`${lines.join("\n")}\n`);
    return { ...message, content: [heading, ...content], systemLines: undefined };
  }
  return content.length > 0 ? message : { ...message, content: [textBlock("(empty message)")] };
}

/** Thoughts between tags are never sent back, also where they were stored as part of the text. */
const spoken = memoizeWeakly((message: AssistantMessage): AssistantMessage => {
  const content = message.content.flatMap((block) => {
    if (block.type === "thinking") return block.tagged ? [] : block;
    if (block.type !== "text") return block;
    const text = withoutThinkTags(block.text);
    if (!/\S/.test(text)) return [];
    return text === block.text ? block : textBlock(text);
  });
  return withContent(message, content);
});

const unreasoned = memoizeWeakly((message: AssistantMessage): AssistantMessage =>
  withContent(message, withoutReasoning(message).content),
);

/** A message as it is sent if its reasoning is not. */
export const plainest = (message: Message): Message =>
  message.role === "assistant" ? unreasoned(spoken(message)) : message;

/** One block for all such results, since estimates are remembered by block. */
const UNKNOWN = [textBlock(OUTCOME_UNKNOWN)];

function renderReply(
  message: AssistantMessage,
  { lead, calls }: Group,
  rendering: Rendering,
): Message[] {
  const failed = message.stopReason === "error" && !calls.some(({ result }) => result);
  const said = spoken(message);
  if (failed || said.content.every((block) => block.type === "thinking")) return [];

  const plain = unreasoned(said);
  const sent = plain === said || rendering.replays(message) ? said : plain;
  const isFlattened = rendering.flattened.has(lead.id);
  if (calls.length === 0 && !isFlattened) return [sent];
  const results = calls.map(({ call, result }) =>
    result?.message.role === "toolResult"
      ? result.message
      : { ...toolResult(call, "", true), content: UNKNOWN },
  );
  return isFlattened ? stepAsText(said, results) : [sent, ...results];
}

/** Messages that any provider takes: a user speaks first, roles alternate, and calls are answered. */
export function wellFormed(head: string, groups: Group[], rendering: Rendering): Message[] {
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
      const reply = renderReply(message, group, rendering);
      if (!last && reply.length > 0) messages.push(opening);
      if (last?.role === "assistant" && reply.length > 0) messages.push(prompt("(Go on.)"));
      messages.push(...reply);
    }
  }
  return messages;
}
