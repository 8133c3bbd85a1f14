import { EventStreamCodec } from "@smithy/eventstream-codec";
import { type ModelMessage, type Protocol, pairingFault, signAfter } from "./scripted-model-types";

interface Block {
  text?: string;
  reasoningContent?: { reasoningText: { text: string; signature?: string } };
  toolUse?: { toolUseId: string; name: string; input: unknown };
  toolResult?: { toolUseId: string; content: Block[] };
  cachePoint?: unknown;
}

interface Body {
  model: string;
  system?: Block[];
  messages: { role: "user" | "assistant"; content: Block[] }[];
  toolConfig?: { tools: { toolSpec: { name: string } }[] };
  inferenceConfig?: { maxTokens?: number };
}

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);

/** One frame of AWS's binary event stream, a byte to a character. */
function frame(name: string, payload: unknown, type = "event"): string {
  const headers = {
    ":message-type": { type: "string", value: type },
    [`:${type}-type`]: { type: "string", value: name },
  } as const;
  const body = Buffer.from(JSON.stringify(payload));
  return Buffer.from(codec.encode({ headers, body })).toString("latin1");
}

const textOf = (blocks: Block[] = []) => blocks.flatMap((block) => block.text ?? []).join("\n");

const thoughtsOf = (blocks: Block[]) =>
  blocks.flatMap((block) => block.reasoningContent?.reasoningText ?? []);

const signed = ({ model, system, toolConfig, messages }: Body, index: number, thinking: string) =>
  signAfter([system, toolConfig, messages.slice(0, index)], model, thinking);

const STOP_REASONS = {
  stop: "end_turn",
  tools: "tool_use",
  length: "max_tokens",
  refusal: "content_filtered",
};

const invalid = (message: string) => ({ message });

function toMessages({ role, content }: Body["messages"][number]): ModelMessage[] {
  const results = content
    .flatMap((block) => block.toolResult ?? [])
    .map((r): ModelMessage => ({ role: "tool", text: textOf(r.content), toolCallId: r.toolUseId }));
  if (content.every((block) => block.toolResult ?? block.cachePoint)) return results;
  const calls = content
    .flatMap((block) => block.toolUse ?? [])
    .map(({ toolUseId, name, input }) => ({ id: toolUseId, name, arguments: input }));
  const thinking = textOf(thoughtsOf(content)) || undefined;
  const toolCalls = calls.length > 0 ? calls : undefined;
  return [...results, { role, text: textOf(content), thinking, toolCalls }];
}

export const bedrock: Protocol<Body> = {
  name: "bedrock-converse-stream",
  path: /^\/v1\/model\/(.+)\/converse-stream$/,
  contentType: "application/vnd.amazon.eventstream",
  encoding: "latin1",
  invalid,
  errorFrame: (body) => frame("modelStreamErrorException", body, "exception"),

  read: (body) => ({
    system: textOf(body.system),
    messages: body.messages.flatMap(toMessages),
    tools: body.toolConfig?.tools.map((tool) => tool.toolSpec.name) ?? [],
    maxTokens: body.inferenceConfig?.maxTokens,
  }),

  fault(body) {
    const { model, messages } = body;
    const blocks = messages.flatMap((message) => message.content);
    if (blocks.some((block) => block.cachePoint) && !model.includes("claude")) {
      return "You invoked an unsupported model or your request did not allow prompt caching.";
    }
    if (blocks.some((block) => block.text?.trim() === "")) return "The text field is blank.";
    const isForged = ({ content }: Body["messages"][number], index: number) =>
      thoughtsOf(content).some(({ text, signature }) => signature !== signed(body, index, text));
    if (messages.some(isForged)) {
      return "Invalid `signature` in `thinking` block";
    }
    return pairingFault(messages.flatMap(toMessages));
  },

  overflow: () => invalid("Input is too long for requested model."),

  stream({ thinking, pieces, toolCalls, finish, usage }, body) {
    const chunks: string[] = [];
    let blocks = 0;
    const block = (deltas: object[], start?: object) => {
      const at = { contentBlockIndex: blocks++ };
      const frames = deltas.map((delta) => frame("contentBlockDelta", { ...at, delta }));
      if (start) frames[0] = frame("contentBlockStart", { ...at, start }) + frames[0];
      frames.push(frames.pop() + frame("contentBlockStop", at));
      chunks.push(...frames);
    };

    if (thinking) {
      const thought = [
        { text: thinking },
        { signature: signed(body, body.messages.length, thinking) },
      ];
      block(thought.map((reasoningContent) => ({ reasoningContent })));
    }
    if (pieces.length > 0) block(pieces.map((text) => ({ text })));
    for (const { id, name, json } of toolCalls) {
      block([{ toolUse: { input: json } }], { toolUse: { toolUseId: id, name } });
    }

    const { input, output, cached = 0 } = usage;

    return {
      opening: frame("messageStart", { role: "assistant" }),
      chunks,
      ending:
        frame("messageStop", { stopReason: STOP_REASONS[finish] }) +
        frame("metadata", {
          usage: {
            inputTokens: input - cached,
            cacheReadInputTokens: cached,
            outputTokens: output,
          },
        }),
    };
  },
};
