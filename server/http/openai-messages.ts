import { partition, sumBy, takeRightWhile } from "es-toolkit";
import { z } from "zod";
import { field, longText } from "../config/values";
import type { ClientResult } from "../core/client";
import { GatewayError } from "../core/errors";
import { JsonBounds } from "../core/json";
import { LIMITS } from "../core/limits";
import {
  type AssistantMessage,
  type ImageBlock,
  type Message,
  type UserMessage,
  textBlock,
  toolCallsOf,
  toolResult,
} from "../core/messages";
import { pace } from "../core/pace";
import { verbatim } from "../core/phrase";
import { parseArguments } from "../models/reply";
import { requireSendable } from "../runs/submission";
import { parseInput } from "./input";

const DATA_URL = /^data:[^,]{0,100};base64,/;

const part = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: longText }),
  z.object({
    type: z.literal("image_url"),
    image_url: z.object({
      url: longText.regex(DATA_URL, "must be a base64 data URL, since Tacet fetches no images"),
    }),
  }),
]);

const toolCall = z.object({
  id: field,
  function: z.object({ name: field, arguments: longText }),
});

const wireMessage = z.object({
  role: z.enum(["system", "developer", "user", "assistant", "tool"]),
  content: z.preprocess(
    (content) =>
      typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []),
    z.array(part).max(LIMITS.apiParts),
  ),
  tool_calls: z.array(toolCall).max(LIMITS.apiParts).nullish(),
  tool_call_id: field.nullish(),
});
type WireMessage = z.output<typeof wireMessage>;

const tooManyImages = (where: string, most: number): GatewayError =>
  new GatewayError("bad_request", verbatim(`${where}: can hold ${most} images at most.`));

/** Stops at the first message that does not fit, since finding fault with all could take seconds. */
async function readMessages(given: unknown[]): Promise<WireMessage[]> {
  const messages: WireMessage[] = [];
  const breathe = pace();
  const bounds = new JsonBounds();
  let allImages = 0;
  for (const [at, each] of given.entries()) {
    const message = parseInput(wireMessage, each, ["messages", at]);
    const images = message.content.filter(({ type }) => type === "image_url").length;
    if (images > LIMITS.attachments) throw tooManyImages(`messages[${at}]`, LIMITS.attachments);
    if ((allImages += images) > LIMITS.apiImages) throw tooManyImages("messages", LIMITS.apiImages);
    const texts = message.tool_calls?.map((call) => call.function.arguments) ?? [];
    if (sumBy(texts, ({ length }) => length) > LIMITS.replyLength) {
      const cause = `messages[${at}]: the arguments of its tool calls can be 1 MB at most.`;
      throw new GatewayError("too_large", verbatim(cause));
    }
    for (const text of texts) bounds.checkWhole(text);
    messages.push(message);
    await breathe();
  }
  return messages;
}

const isInstruction = ({ role }: WireMessage): boolean => role === "system" || role === "developer";

const isResult = ({ role, tool_call_id }: WireMessage): boolean =>
  role === "tool" && typeof tool_call_id === "string";

const wordsOf = ({ content }: WireMessage): string =>
  content.flatMap((each) => (each.type === "text" ? each.text : [])).join("\n");

/** Its images are as they came. What they are is found out when they are stored. */
function toUserMessage(message: WireMessage): UserMessage {
  const images = message.content.flatMap((each): ImageBlock[] =>
    each.type === "text"
      ? []
      : [{ type: "image", mimeType: "", data: each.image_url.url.replace(DATA_URL, "") }],
  );
  const words = wordsOf(message);
  requireSendable(words);
  return { role: "user", content: [...(words.trim() ? [textBlock(words)] : []), ...images] };
}

const toResult = (wire: WireMessage): ClientResult => ({
  toolCallId: wire.tool_call_id ?? "",
  content: toUserMessage(wire).content,
});

function toReply(wire: WireMessage): AssistantMessage {
  const calls = (wire.tool_calls ?? []).map(({ id, function: { name, arguments: json } }) => ({
    type: "toolCall" as const,
    id,
    name,
    arguments: parseArguments(json),
  }));
  const content = [...toUserMessage(wire).content.filter((each) => each.type === "text"), ...calls];
  const stopReason = calls.length > 0 ? "toolUse" : "stop";
  return { role: "assistant", content, provider: "client", model: "unknown", stopReason };
}

/** A result that follows no call of its id is kept as text, since providers would reject it. */
async function toHistory(messages: WireMessage[]): Promise<Message[]> {
  let lead: Message | undefined;
  function convert(wire: WireMessage): Message | undefined {
    const call = lead && toolCallsOf(lead).find(({ id }) => id === wire.tool_call_id);
    if (call && isResult(wire)) return { ...toolResult(call, "", false), ...toResult(wire) };
    if (wire.content.length === 0 && !wire.tool_calls?.length) return undefined;
    if (wire.role === "assistant") return (lead = toReply(wire));
    const message = toUserMessage(wire);
    if (wire.role === "user") return (lead = message);
    const heading = isInstruction(wire)
      ? "Instructions for this conversation:"
      : "A tool's result:";
    const content = [textBlock(heading), ...message.content];
    return (lead = { ...message, content, synthetic: true });
  }
  const [history, breathe] = [[] as Message[], pace()];
  for (const wire of messages) {
    const message = convert(wire);
    if (message) history.push(message);
    await breathe();
  }
  return history;
}

export interface Conversation {
  history: Message[];
  /** The newest user message. Missing if the request ends with results. */
  message?: UserMessage;
  /** The tool messages at the end, or just before that message. */
  results: ClientResult[];
}

export async function splitMessages(given: unknown[]): Promise<Conversation> {
  const wire = await readMessages(given);
  const at = wire.findLastIndex(({ role }) => role === "user");
  const [before, newest] = [wire.slice(0, Math.max(at, 0)), wire[at]];
  const [instructions, after] = partition(wire.slice(at + 1), isInstruction);
  const results = takeRightWhile(after, isResult);
  if (results.length > 0) {
    const turn = [...(newest ? [newest] : []), ...after.slice(0, -results.length)];
    const history = await toHistory([...before, ...instructions, ...turn]);
    return { history, results: results.map(toResult) };
  }

  const message = newest && toUserMessage(newest);
  if (!message?.content.length) {
    throw new GatewayError(
      "bad_request",
      verbatim("messages: needs a user message that is not empty."),
    );
  }
  const history = await toHistory(wire.filter((each) => each !== newest));
  return { history, message, results: takeRightWhile(before, isResult).map(toResult) };
}
