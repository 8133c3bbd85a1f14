import { partition } from "es-toolkit";
import { z } from "zod";
import { httpUrl } from "../../config/values";
import { APPROVAL_OUTCOMES } from "../../core/approval";
import { LIMITS } from "../../core/limits";
import {
  type AssistantMessage,
  type Message,
  type ToolResultMessage,
  type UserMessage,
  textBlock,
} from "../../core/messages";
import { type StoredPhrase, checkedPhrase } from "../../core/phrase";
import { type Fields, isFields } from "../fields";
import { type EveryField, list, optional } from "./schemas";

const text = z.looseObject({ type: z.literal("text"), text: z.string() });
const image = z.looseObject({ type: z.literal("image"), data: z.string(), mimeType: z.string() });
const thinking = z.looseObject({
  type: z.literal("thinking"),
  thinking: z.string(),
  thinkingSignature: z.string().optional().catch(undefined),
});
const toolCall = z.looseObject({
  type: z.literal("toolCall"),
  id: z.string(),
  name: z.string(),
  arguments: z.record(z.string(), z.unknown()).catch({}),
});

const input = z.discriminatedUnion("type", [text, image]);
const output = z.discriminatedUnion("type", [text, thinking, toolCall]);
const tokens = z.coerce.number().nonnegative().catch(0);

const schema = z.discriminatedUnion("role", [
  z.object({
    role: z.literal("user"),
    content: z.array(input),
    author: optional(z.object({ id: z.string(), name: z.string() })),
    synthetic: optional(z.boolean()),
    byModel: optional(z.boolean()),
    model: optional(z.string()),
    systemLines: optional(list(z.string())),
    forgotten: optional(z.boolean()),
  } satisfies EveryField<UserMessage>),
  z.object({
    role: z.literal("assistant"),
    content: z.array(output),
    provider: z.string().catch("unknown"),
    model: z.string().catch("unknown"),
    stopReason: z.enum(["stop", "length", "toolUse", "error", "aborted"]).catch("stop"),
    errorMessage: optional(z.string()),
    errorPhrase: optional(z.custom<StoredPhrase>()),
    // Zero means that the provider did not say.
    usage: optional(
      z
        .looseObject({ input: tokens, output: tokens, cacheRead: tokens, cacheWrite: tokens })
        .refine((usage) => usage.input + usage.output + usage.cacheRead + usage.cacheWrite > 0),
    ),
    sources: optional(
      list(
        z.object({
          sessionKey: z.string(),
          sessionId: z.string(),
          entryId: z.string(),
          timestamp: z.number(),
        }),
      ),
    ),
    request: optional(z.object({ stamp: z.string(), estimate: z.number() })),
    forgotten: optional(z.boolean()),
  } satisfies EveryField<AssistantMessage>),
  z.object({
    role: z.literal("toolResult"),
    toolCallId: z.string(),
    toolName: z.string().catch("unknown"),
    content: z.array(input),
    isError: z.boolean().catch(false),
    outside: optional(z.boolean()),
    links: optional(list(z.object({ url: httpUrl, title: z.string() }))),
    approval: optional(z.enum(APPROVAL_OUTCOMES)),
    forgotten: optional(z.boolean()),
  } satisfies EveryField<ToolResultMessage>),
]);

export interface ReadMessage {
  message: Message;
  /** The fields that the message has no place for. */
  unused: Fields;
}

/** Null if the fields are no message. Blocks of an unknown kind go among the unused fields. */
export function readMessage(fields: Fields): ReadMessage | null {
  const blocks = typeof fields.content === "string" ? [textBlock(fields.content)] : fields.content;
  if (!Array.isArray(blocks) || blocks.length > LIMITS.importParts) return null;
  const block = fields.role === "assistant" ? output : input;
  const [content, unreadBlocks] = partition(blocks, (each) => block.safeParse(each).success);
  const message = schema.safeParse({ ...fields, content }).data;
  if (!message) return null;

  const unused = Object.fromEntries(
    Object.entries(fields).filter(([name]) => (message as Fields)[name] === undefined),
  );
  if (message.role === "assistant" && "errorPhrase" in message) {
    message.errorPhrase = checkedPhrase(message.errorPhrase, message.errorMessage);
  }
  if (unreadBlocks.length > 0) unused.unreadBlocks = unreadBlocks;
  // Some tools report a failure only in their details.
  if (message.role === "toolResult" && isFields(fields.details)) {
    message.isError ||= fields.details.status === "error";
  }
  return { message, unused };
}
