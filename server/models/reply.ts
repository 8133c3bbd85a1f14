import type { LanguageModelV3StreamPart, LanguageModelV3Usage } from "@ai-sdk/provider";
import type { Draft } from "../core/events";
import type { AssistantMessage, ThinkingBlock, Usage } from "../core/messages";
import type { Model } from "./catalog";
import { ModelError, toModelError } from "./failure";

export type OnDelta = (part: keyof Draft, delta: string) => void;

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

/** Gathers a provider's stream into one message. Throws if the stream fails or stops short. */
export async function readReply(
  model: Model,
  parts: AsyncIterable<LanguageModelV3StreamPart>,
  onDelta: OnDelta,
): Promise<AssistantMessage> {
  const content: AssistantMessage["content"] = [];
  let thinking: ThinkingBlock = { type: "thinking", thinking: "" };

  for await (const part of parts) {
    switch (part.type) {
      case "text-delta": {
        const last = content.at(-1);
        if (last?.type === "text") last.text += part.delta;
        else content.push({ type: "text", text: part.delta });
        onDelta("text", part.delta);
        break;
      }
      case "reasoning-start": {
        thinking = { type: "thinking", thinking: "" };
        const opaque = part.providerMetadata?.anthropic?.redactedData;
        if (opaque) Object.assign(thinking, { redacted: true, thinkingSignature: opaque });
        content.push(thinking);
        break;
      }
      case "reasoning-delta": {
        const signature = part.providerMetadata?.anthropic?.signature;
        if (typeof signature === "string") thinking.thinkingSignature = signature;
        thinking.thinking += part.delta;
        onDelta("thinking", part.delta);
        break;
      }
      case "tool-call": {
        const { toolCallId: id, toolName: name, input } = part;
        content.push({ type: "toolCall", id, name, arguments: parseArguments(input) });
        break;
      }
      case "error":
        throw toModelError(model, part.error);
      case "finish": {
        const usage = toUsage(part.usage);
        if (part.finishReason.raw === undefined && !usage) break;
        const ended = content.some((block) => block.type === "toolCall") ? "toolUse" : "stop";
        const stopReason = part.finishReason.unified === "length" ? "length" : ended;
        const { provider, id } = model;
        return { role: "assistant", content, provider, model: id, stopReason, usage };
      }
    }
  }
  throw new ModelError(model, { kind: "server", message: "its answer broke off" });
}
