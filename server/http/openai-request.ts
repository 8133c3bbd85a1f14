import { z } from "zod";
import { GatewayError } from "../core/errors";
import { type Message, type UserMessage, textBlock } from "../core/messages";
import { type Upload, messageWith } from "../files/attachments";
import { requireSendable } from "../runs/submission";

const DATA_URL = /^data:[^,]{0,100};base64,/;

const part = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({
    type: z.literal("image_url"),
    image_url: z.object({
      url: z.string().regex(DATA_URL, "must be a base64 data URL, since Tacet fetches no images"),
    }),
  }),
]);

const wireMessage = z.object({
  role: z.enum(["system", "developer", "user", "assistant", "tool"]),
  content: z.preprocess(
    (content) =>
      typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []),
    z.array(part),
  ),
});
type WireMessage = z.output<typeof wireMessage>;

/** Sampling settings and the client's tools are ignored: the agent has its own. */
export const completionRequest = z.object({
  model: z.string(),
  messages: z.array(wireMessage).max(10_000),
  user: z.string().max(256).nullish(),
  stream: z.boolean().nullish(),
  stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish(),
  n: z.literal(1, "must be 1, since a session has one answer to a message").nullish(),
});

const wordsOf = ({ content }: WireMessage): string =>
  content.flatMap((each) => (each.type === "text" ? each.text : [])).join("\n");

function toUserMessage(message: WireMessage): UserMessage {
  const uploads = message.content.flatMap((each): Upload[] =>
    each.type === "text" ? [] : [{ name: "image", data: each.image_url.url.replace(DATA_URL, "") }],
  );
  requireSendable(wordsOf(message));
  return messageWith(wordsOf(message), uploads);
}

function toMessage(wire: WireMessage): Message {
  const message = toUserMessage(wire);
  if (wire.role === "user") return message;
  if (wire.role === "assistant") {
    const content = [textBlock(wordsOf(wire))];
    return { role: "assistant", content, provider: "client", model: "unknown", stopReason: "stop" };
  }
  const heading = wire.role === "tool" ? "A tool's result:" : "Instructions for this conversation:";
  return { ...message, content: [textBlock(heading), ...message.content], synthetic: true };
}

/** The newest user message, and all the others. */
export function splitMessages(wire: WireMessage[]): { history: Message[]; message: UserMessage } {
  const newest = wire.findLast(({ role }) => role === "user");
  const message = newest && toUserMessage(newest);
  if (!message?.content.length) {
    throw new GatewayError("bad_request", "messages: needs a user message that is not empty.");
  }
  const others = wire.filter((each) => each !== newest && each.content.length > 0);
  return { history: others.map(toMessage), message };
}
