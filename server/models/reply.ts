import type {
  LanguageModelV3FinishReason,
  LanguageModelV3StreamPart,
  LanguageModelV3Usage,
  SharedV3ProviderMetadata,
} from "@ai-sdk/provider";
import type { PartialReply } from "../core/events";
import { JsonBounds } from "../core/json";
import { LIMITS } from "../core/limits";
import {
  type AssistantMessage,
  type TextBlock,
  type ThinkingBlock,
  type Usage,
  textBlock,
} from "../core/messages";
import { overdue } from "../core/pace";
import { phrase } from "../core/phrase";
import type { Attempt } from "./calls";
import type { Model } from "./catalog";
import { ModelError, brokeOff, toModelError } from "./failure";
import { ThinkTags } from "./think-tags";

/** A fast model's whole reply can be there at once, and reading it would then never pause. */
const PARTS_AT_ONCE = 100;

export type OnDelta = (part: keyof PartialReply, delta: string) => void;

/** Arguments that are no JSON object are kept as text, and the tool's own check refuses them. */
export function parseArguments(json: string): Record<string, unknown> {
  try {
    new JsonBounds().check(json);
    const value: unknown = JSON.parse(json || "{}");
    if (value?.constructor === Object) return value as Record<string, unknown>;
  } catch {
    // Handled as any other value that is not an object.
  }
  return { unparsed: json };
}

export function toUsage({ inputTokens, outputTokens }: LanguageModelV3Usage): Usage | undefined {
  const { total, cacheRead = 0, cacheWrite = 0 } = inputTokens;
  if (!total) return undefined;
  const input = total - cacheRead - cacheWrite;
  return { input, output: outputTokens.total ?? 0, cacheRead, cacheWrite };
}

/** The end of a stream, for providers that have no package to make it. */
export function finishPart(
  finishReason: LanguageModelV3FinishReason,
  { input, output, cacheRead }: Partial<Usage>,
): LanguageModelV3StreamPart {
  const usage = { inputTokens: { total: input, cacheRead }, outputTokens: { total: output } };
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

/** A reply's blocks, as their pieces arrive. */
class Blocks {
  readonly content: Content = [];
  private readonly texts = new Map<string, TextBlock>();
  private readonly thoughts = new Map<string, ThinkingBlock>();

  constructor(private readonly onDelta: OnDelta) {}

  addText(id: string, delta: string): void {
    // A later block is a line of its own, as `textOf` will have it.
    const isLater = this.texts.size > 0 && !this.texts.has(id);
    (this.texts.get(id) ?? this.open(this.texts, id, textBlock(""))).text += delta;
    this.onDelta("text", isLater ? `\n${delta}` : delta);
  }

  addThought(id: string, delta: string): ThinkingBlock {
    const block =
      this.thoughts.get(id) ?? this.open(this.thoughts, id, { type: "thinking", thinking: "" });
    block.thinking += delta;
    if (delta) this.onDelta("thinking", delta);
    return block;
  }

  text(id: string): TextBlock | undefined {
    return this.texts.get(id);
  }

  private open<T extends Content[number]>(blocks: Map<string, T>, id: string, block: T): T {
    this.content.push(block);
    blocks.set(id, block);
    return block;
  }
}

/** What a provider withdrew or broke off is no answer, however much of it had come. */
function conclude(
  model: Model,
  content: Content,
  { unified, raw }: LanguageModelV3FinishReason,
  usage?: Usage,
): AssistantMessage {
  if (unified === "content-filter" || unified === "error") {
    const kind = unified === "error" ? "server" : "refusal";
    throw new ModelError(model, {
      kind,
      message: phrase('it ended with "{raw}"', { raw: raw ?? unified }),
    });
  }
  const ended = content.some((block) => block.type === "toolCall") ? "toolUse" : "stop";
  const stopReason = unified === "length" ? "length" : ended;
  return {
    role: "assistant",
    content,
    provider: model.provider,
    model: model.id,
    stopReason,
    usage,
  };
}

/**
 * Gathers a provider's stream into one message. Throws if the stream fails or stops short. A model
 * that ignores its output limit is cut off at Tacet's own.
 */
export async function readReply(
  model: Model,
  parts: AsyncIterable<LanguageModelV3StreamPart>,
  { onDelta, onActivity }: Pick<Attempt, "onDelta" | "onActivity">,
): Promise<AssistantMessage> {
  const blocks = new Blocks(onDelta);
  const { content } = blocks;
  let [length, calls, read, textId] = [0, 0, 0, ""];
  /** The calls whose arguments come in pieces. Each then comes once more, whole. */
  const streamed = new Set<string>();
  const tags = new ThinkTags((part, delta) => {
    if (part === "text") blocks.addText(textId, delta);
    else blocks.addThought(`tagged ${textId}`, delta).tagged = true;
  });

  for await (const part of parts) {
    if (++read % PARTS_AT_ONCE === 0 || part.type === "tool-call") await overdue();
    onActivity();
    const isWholeCall = part.type === "tool-call" && !streamed.has(part.toolCallId);
    length += "delta" in part ? part.delta.length : isWholeCall ? part.input.length : 0;
    if (part.type === "tool-input-start") streamed.add(part.id);
    if ((part.type === "tool-input-start" || isWholeCall) && ++calls > LIMITS.replyToolCalls) {
      const message = phrase("it made over {replyToolCalls} tool calls at once, and none was run", {
        replyToolCalls: LIMITS.replyToolCalls,
      });
      throw new ModelError(model, { kind: "runaway", message });
    }
    if (length > LIMITS.replyLength) {
      tags.end();
      const said = content.filter((block) => block.type !== "toolCall");
      return conclude(model, said, { unified: "length", raw: undefined });
    }
    switch (part.type) {
      case "text-delta":
        textId = part.id;
        tags.push(part.delta);
        keepReplay(blocks.text(part.id), part.providerMetadata);
        break;
      case "text-end":
        keepReplay(blocks.text(part.id), part.providerMetadata);
        break;
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end":
        keepReplay(
          blocks.addThought(part.id, "delta" in part ? part.delta : ""),
          part.providerMetadata,
        );
        break;
      case "tool-call": {
        tags.end();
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
        tags.end();
        return conclude(model, content, part.finishReason, usage);
      }
    }
  }
  throw brokeOff(model);
}
