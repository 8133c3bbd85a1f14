import type { ApprovalOutcome } from "./approval";
import type { FileRef } from "./files";
import type { StoredPhrase } from "./phrase";

interface Replayable {
  /** Signatures and the like, by provider. They go back unchanged to the model that made them. */
  replay?: Record<string, Record<string, unknown>>;
}

export interface TextBlock extends Replayable {
  type: "text";
  text: string;
  /** The text is that of an attached file. */
  fileName?: string;
  /** Missing where the block itself holds all that there is, as in format version 1. */
  file?: FileRef;
  /** The text quotes another message, in its lines that start with `> `. */
  quote?: { relation: "reply" | "forward"; author?: string; isOwn?: boolean };
  /** The text is only an outline of the file's. */
  isOutline?: boolean;
  /** In a request only: this many estimated tokens of the file's text replace the outline. */
  take?: number;
}

export interface ImageBlock {
  type: "image";
  /** Base64. With a `file`, it is empty until the block is sent to a model or a client. */
  data: string;
  mimeType: string;
  fileName?: string;
  file?: FileRef;
  /** The picture is of this page of the file, which is a scan. */
  page?: number;
}

export interface ThinkingBlock extends Replayable {
  type: "thinking";
  thinking: string;
  /** Of an imported block. It is kept for archives, and never sent. */
  thinkingSignature?: string;
  /** The provider sent only an opaque form, which is held in the signature. */
  redacted?: boolean;
  /** It came between `<think>` tags in the text, and is never sent back. */
  tagged?: boolean;
}

export interface ToolCallBlock extends Replayable {
  type: "toolCall";
  id: string;
  name: string;
  arguments: Record<string, unknown>;
  /** Set if a program such as Codex ran the call itself: one of ACP's kinds of tool, or `plan`. */
  kind?: string;
}

/** A call of the kind `plan` has a list of these as its `items`. */
export interface PlanItem {
  content: string;
  status: "pending" | "in_progress" | "completed";
}

export type Block = TextBlock | ImageBlock | ThinkingBlock | ToolCallBlock;

export interface Author {
  /** A person's id, or `<channel>:<peerId>` for a sender on a chat platform. */
  id: string;
  name: string;
}

interface Forgettable {
  /** Its content was taken out. What is left holds its place among the versions. */
  forgotten?: boolean;
}

/** Stands for a forgotten message where there must be some text. */
export const FORGOTTEN = "(This was removed from the conversation.)";

export interface UserMessage extends Forgettable {
  role: "user";
  content: (TextBlock | ImageBlock)[];
  author?: Author;
  /** No person said this. It is never taken for the user's request and postpones no reset. */
  synthetic?: boolean;
  /** A model chose these words: they are a sub-agent's task or report, or from another session. */
  byModel?: boolean;
  /** Answers this turn in place of the session's model. */
  model?: string;
  /** System events that waited for this turn. The model reads them ahead of the content. */
  systemLines?: string[];
}

/** `input` leaves out what was read from or written to the provider's cache. */
export interface Usage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** A message in another conversation. */
export interface Source {
  sessionKey: string;
  sessionId: string;
  entryId: string;
  timestamp: number;
}

export interface AssistantMessage extends Forgettable {
  role: "assistant";
  content: (TextBlock | ThinkingBlock | ToolCallBlock)[];
  provider: string;
  model: string;
  stopReason: "stop" | "length" | "toolUse" | "error" | "aborted";
  /** In English. */
  errorMessage?: string;
  errorPhrase?: StoredPhrase;
  usage?: Usage;
  /** What the model was shown from other conversations for this answer. */
  sources?: Source[];
  /** The request that this answers: how its history was derived, and its uncorrected estimate. */
  request?: { stamp: string; estimate: number };
}

export interface Link {
  url: string;
  title: string;
}

export interface ToolResultMessage extends Forgettable {
  role: "toolResult";
  toolCallId: string;
  toolName: string;
  content: (TextBlock | ImageBlock)[];
  isError: boolean;
  /** The call wrote a file or reached a server, so its data may outlive an incognito thread. */
  outside?: boolean;
  /** The web pages that the result quotes. */
  links?: Link[];
  /** How it went, if the call had to be approved. */
  approval?: ApprovalOutcome;
}

export type Message = UserMessage | AssistantMessage | ToolResultMessage;

export const textBlock = (text: string): TextBlock => ({ type: "text", text });

export const userMessage = (text: string): UserMessage => ({
  role: "user",
  content: [textBlock(text)],
});

export const toolResult = (
  call: ToolCallBlock,
  text: string,
  isError: boolean,
): ToolResultMessage => ({
  role: "toolResult",
  toolCallId: call.id,
  toolName: call.name,
  content: [textBlock(text)],
  isError,
});

export const textOf = (message: { content: Block[] }): string =>
  message.content
    .filter((block) => block.type === "text")
    .map((block) => block.text)
    .join("\n");

export const isAttachment = (block: TextBlock | ImageBlock): boolean =>
  block.type === "image" || block.fileName !== undefined;

/** What the sender wrote, without the files that came with it. */
export const typedTextOf = ({ content }: UserMessage): string =>
  textOf({ content: content.filter((block) => !isAttachment(block)) });

export const fileNamesOf = ({ content }: UserMessage): string[] =>
  content.flatMap(({ fileName }) => fileName ?? []);

export const toolCallsOf = (message: Message): ToolCallBlock[] =>
  message.role === "assistant" ? message.content.filter((block) => block.type === "toolCall") : [];

function leaves(value: unknown, found: string[] = []): string[] {
  if (typeof value !== "object" || value === null) found.push(String(value));
  else for (const inner of Object.values(value)) leaves(inner, found);
  return found;
}

/** A call's argument values as plain text, free of JSON's escapes. */
export const leavesOf = (call: ToolCallBlock): string[] => leaves(call.arguments);

export const systemTextOf = (message: Message): string =>
  (message.role === "user" && message.systemLines?.join("\n")) || "";

/** All that a message says, system events and tool calls included and reasoning left out. */
export const fullTextOf = (message: Message): string =>
  [
    systemTextOf(message),
    textOf(message),
    ...toolCallsOf(message).map((c) => `${c.name}(${JSON.stringify(c.arguments)})`),
  ]
    .filter(Boolean)
    .join("\n");

/** Why a turn failed, on the message that is stored in place of its reply. */
export const errorTextOf = (message: Message): string =>
  (message.role === "assistant" && message.errorMessage) || "";

export const isHumanMessage = (message: Message): message is UserMessage =>
  message.role === "user" && !message.synthetic;

export const NO_REPLY = "NO_REPLY";

/** The model chose not to answer, so nobody is shown anything. */
export const isSilent = (message: Message): boolean =>
  message.role === "assistant" &&
  message.stopReason === "stop" &&
  textOf(message).trim().toUpperCase() === NO_REPLY;

export const inputTokensOf = (usage: Usage): number =>
  usage.input + usage.cacheRead + usage.cacheWrite;

export const modelRefOf = (message: AssistantMessage): string =>
  `${message.provider}/${message.model}`;

/** What is stored in place of a reply when a turn fails. No model is sent it. */
export const hasFailed = (message: Message): boolean =>
  message.role === "assistant" &&
  message.stopReason === "error" &&
  toolCallsOf(message).length === 0;
