import type {
  LanguageModelV3CallOptions,
  LanguageModelV3Message,
  SharedV3ProviderOptions,
} from "@ai-sdk/provider";
import { type AssistantMessage, type ImageBlock, type Message, textOf } from "../core/messages";
import type { ModelRequest } from "./request";

type AssistantPart = Extract<LanguageModelV3Message, { role: "assistant" }>["content"][number];

function toAssistantPart(block: AssistantMessage["content"][number]): AssistantPart {
  const providerOptions = block.replay as SharedV3ProviderOptions | undefined;
  switch (block.type) {
    case "text":
      return { type: "text", text: block.text, providerOptions };
    case "thinking":
      return { type: "reasoning", text: block.thinking, providerOptions };
    case "toolCall": {
      const { id: toolCallId, name: toolName, arguments: input } = block;
      return { type: "tool-call", toolCallId, toolName, input, providerOptions };
    }
  }
}

export const resultText = (result: Message): string => textOf(result) || "(no output)";

function toPromptMessage(message: Message): LanguageModelV3Message {
  switch (message.role) {
    case "user":
      return {
        role: "user",
        content: message.content.map((block) =>
          block.type === "text"
            ? { type: "text", text: block.text }
            : { type: "file", data: block.data, mediaType: block.mimeType },
        ),
      };
    case "assistant":
      return { role: "assistant", content: message.content.map(toAssistantPart) };
    case "toolResult": {
      const { toolCallId, toolName, isError } = message;
      const value = resultText(message);
      const output = { type: isError ? "error-text" : "text", value } as const;
      return { role: "tool", content: [{ type: "tool-result", toolCallId, toolName, output }] };
    }
  }
}

/** Few protocols take an image as a tool's result, so such images follow as the user's. */
export function withResultImages(messages: Message[]): Message[] {
  if (!messages.some(({ role }) => role === "toolResult")) return messages;
  const all: Message[] = [];
  const images: ImageBlock[] = [];
  for (const [i, message] of messages.entries()) {
    all.push(message);
    if (message.role !== "toolResult") continue;
    images.push(...message.content.filter((block) => block.type === "image"));
    if (images.length > 0 && messages[i + 1]?.role !== "toolResult")
      all.push({ role: "user", content: images.splice(0) });
  }
  return all;
}

export interface Hints {
  /** Put at the end of each prefix that is worth caching. */
  cacheMark?: SharedV3ProviderOptions;
  strict?: boolean;
}

function toSettings({
  sampling = {},
  json,
  mustCall,
}: ModelRequest): Partial<LanguageModelV3CallOptions> {
  return {
    temperature: sampling.temperature,
    topP: sampling.top_p,
    frequencyPenalty: sampling.frequency_penalty,
    presencePenalty: sampling.presence_penalty,
    seed: sampling.seed,
    stopSequences: sampling.stop,
    responseFormat: json && { type: "json", ...json },
    toolChoice: mustCall ? { type: "required" } : undefined,
  };
}

/** A request in the AI SDK's terms. */
export function toCallOptions(
  request: ModelRequest,
  { cacheMark, strict }: Hints = {},
): LanguageModelV3CallOptions {
  const messages = withResultImages(request.messages).map(toPromptMessage);
  const last = messages.at(-1);
  if (last) last.providerOptions = cacheMark;
  const system = { role: "system", content: request.system, providerOptions: cacheMark } as const;
  return {
    prompt: request.system ? [system, ...messages] : messages,
    maxOutputTokens: request.maxTokens,
    tools: request.tools.map(({ name, description, parameters, ...tool }) => ({
      type: "function",
      name,
      description,
      inputSchema: parameters,
      strict: tool.strict ?? strict,
    })),
    ...toSettings(request),
  };
}
