import type {
  LanguageModelV3FinishReason,
  LanguageModelV3StreamPart,
  LanguageModelV3Usage,
  SharedV3ProviderMetadata,
} from "@ai-sdk/provider";
import type { PartialReply } from "../core/events";
import {
  type AssistantMessage,
  type TextBlock,
  type ThinkingBlock,
  type Usage,
  textBlock,
} from "../core/messages";
import type { Model } from "./catalog";
import { ModelError, toModelError } from "./failure";

export type OnDelta = (part: keyof PartialReply, delta: string) => void;

/** Arguments that are no JSON object are kept as text, and the tool's own check refuses them. */
function parseArguments(json: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(json || "{}");
    if (value?.constructor === Object) return value as Record<string, unknown>;
  } catch {
    // Handled as any other value that is not an object.
  }
  return { unparsed: json };
}

function toUsage({ inputTokens, outputTokens }: LanguageModelV3Usage): Usage | undefined {
  const { total, cacheRead = 0, cacheWrite = 0 } = inputTokens;
  if (!total) return undefined;
  const input = total - cacheRead - cacheWrite;
  return { input, output: outputTokens.total ?? 0, cacheRead, cacheWrite };
}

/** The end of a stream, for providers that have no package to make it. */
export function finishPart(
  reason: "stop" | "length",
  { input, output, cacheRead }: Partial<Usage>,
): LanguageModelV3StreamPart {
  const usage = { inputTokens: { total: input, cacheRead }, outputTokens: { total: output } };
  const finishReason = { unified: reason, raw: reason };
  return { type: "finish", finishReason, usage: usage as LanguageModelV3Usage };
}

type Content = AssistantMessage["content"];

/** Signatures and the like can come with any piece of a block. The latest of each counts. */
function keepReplay(block?: Content[number], metadata: SharedV3ProviderMetadata = {}): void {
  if (!block) return;
  for (const [provider, fields] of Object.entries(metadata)) {
    block.replay = { ...block.replay, [provider]: { ...block.replay?.[provider], ...fields } };
  }
}

function conclude(
  model: Model,
  content: Content,
  { unified, raw }: LanguageModelV3FinishReason,
  usage?: Usage,
): AssistantMessage {
  const isEmpty = content.every((block) => block.type === "thinking");
  if (isEmpty && (unified === "content-filter" || unified === "error")) {
    const kind = unified === "error" ? "server" : "invalid_request";
    throw new ModelError(model, { kind, message: `it gave no answer (${raw ?? unified})` });
  }
  const ended = content.some((block) => block.type === "toolCall") ? "toolUse" : "stop";
  const stopReason = unified === "length" ? "length" : ended;
  const { provider, id } = model;
  return { role: "assistant", content, provider, model: id, stopReason, usage };
}

/** Gathers a provider's stream into one message. Throws if the stream fails or stops short. */
export async function readReply(
  model: Model,
  parts: AsyncIterable<LanguageModelV3StreamPart>,
  onDelta: OnDelta,
): Promise<AssistantMessage> {
  const content: Content = [];
  const texts = new Map<string, TextBlock>();
  const thoughts = new Map<string, ThinkingBlock>();
  function open<T extends Content[number]>(blocks: Map<string, T>, id: string, block: T): T {
    content.push(block);
    blocks.set(id, block);
    return block;
  }

  for await (const part of parts) {
    switch (part.type) {
      case "text-delta": {
        // A later block is a line of its own, as `textOf` will have it.
        const isLater = texts.size > 0 && !texts.has(part.id);
        const block = texts.get(part.id) ?? open(texts, part.id, textBlock(""));
        block.text += part.delta;
        keepReplay(block, part.providerMetadata);
        onDelta("text", isLater ? `\n${part.delta}` : part.delta);
        break;
      }
      case "text-end":
        keepReplay(texts.get(part.id), part.providerMetadata);
        break;
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end": {
        const block =
          thoughts.get(part.id) ?? open(thoughts, part.id, { type: "thinking", thinking: "" });
        keepReplay(block, part.providerMetadata);
        if (part.type !== "reasoning-delta") break;
        block.thinking += part.delta;
        onDelta("thinking", part.delta);
        break;
      }
      case "tool-call": {
        const { toolCallId: id, toolName: name, input } = part;
        content.push({ type: "toolCall", id, name, arguments: parseArguments(input) });
        keepReplay(content.at(-1), part.providerMetadata);
        break;
      }
      case "error":
        throw toModelError(model, part.error);
      case "finish": {
        const usage = toUsage(part.usage);
        if (part.finishReason.raw === undefined && !usage) break;
        return conclude(model, content, part.finishReason, usage);
      }
    }
  }
  throw new ModelError(model, { kind: "server", message: "its answer broke off" });
}
