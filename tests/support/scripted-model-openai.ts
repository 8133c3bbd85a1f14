import { type ModelMessage, type Protocol, sign } from "./scripted-model-types";

interface WireMessage {
  role: ModelMessage["role"] | "system" | "developer";
  content?: string | { text?: string }[] | null;
  reasoning_content?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

interface Body {
  messages: WireMessage[];
  tools?: { function: { name: string } }[];
  max_tokens?: number;
  max_completion_tokens?: number;
  stream_options?: { include_usage?: boolean };
}

const textOf = ({ content }: WireMessage) =>
  Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : (content ?? "");

const isSystem = ({ role }: WireMessage) => role === "system" || role === "developer";

const frame = (data: unknown) => `data: ${JSON.stringify(data)}\n\n`;

const invalid = (message: string, code: string | null = null) => ({
  error: { message, type: "invalid_request_error", param: "messages", code },
});

const FINISH_REASONS = {
  stop: "stop",
  tools: "tool_calls",
  length: "length",
  refusal: "content_filter",
};

/** What Gemini adds to its first tool call, on its own endpoint and through OpenRouter. */
function signatureOf(model: string, { id, name }: { id: string; name: string }) {
  const data = sign(model, name);
  if (model.startsWith("gemini-3"))
    return { call: { extra_content: { google: { thought_signature: data } } } };
  const detail = { type: "reasoning.encrypted", format: "google-gemini-v1", id, data };
  return model.startsWith("google/gemini-3") ? { delta: { reasoning_details: [detail] } } : {};
}

export const openai: Protocol<Body> = {
  name: "openai-completions",
  path: /^\/v1\/chat\/completions$/,
  invalid,
  errorFrame: frame,

  read: (body) => ({
    system: body.messages.filter(isSystem).map(textOf).join("\n"),
    messages: body.messages
      .filter((message) => !isSystem(message))
      .map((message) => ({
        role: message.role as ModelMessage["role"],
        text: textOf(message),
        thinking: message.reasoning_content,
        toolCallId: message.tool_call_id,
        toolCalls: message.tool_calls?.map(({ id, function: call }) => ({
          id,
          name: call.name,
          arguments: JSON.parse(call.arguments),
        })),
      })),
    tools: body.tools?.map((tool) => tool.function.name) ?? [],
    maxTokens: body.max_completion_tokens ?? body.max_tokens,
  }),

  fault({ messages }) {
    if (messages.length === 0) return "Invalid 'messages': empty array.";
    const seen = new Set<string>();
    const open = new Set<string | undefined>();
    for (const message of messages) {
      if (message.role === "tool") {
        if (open.delete(message.tool_call_id)) continue;
        return "Invalid parameter: messages with role 'tool' must be a response to a preceding message with 'tool_calls'.";
      }
      if (open.size > 0) break;
      for (const { id } of message.tool_calls ?? []) {
        if (seen.has(id)) return `Invalid parameter: duplicate tool call id '${id}'.`;
        seen.add(id);
        open.add(id);
      }
    }
    if (open.size === 0) return undefined;
    return `An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. Unanswered: ${[...open].join(", ")}`;
  },

  overflow(window, input, output) {
    const size = output
      ? `you requested ${input + output} tokens (${input} in the messages, ${output} in the completion)`
      : `your messages resulted in ${input} tokens`;
    return invalid(
      `This model's maximum context length is ${window} tokens. However, ${size}. Please reduce the length of the messages.`,
      "context_length_exceeded",
    );
  },

  stream({ model, thinking, pieces, toolCalls, finish, usage }, body) {
    const head = { id: "chatcmpl-scripted", object: "chat.completion.chunk", created: 0, model };
    const delta = (delta: object, finish_reason: string | null = null) =>
      frame({ ...head, choices: [{ index: 0, delta, finish_reason }] });
    const counts = {
      prompt_tokens: usage.input,
      prompt_tokens_details: { cached_tokens: usage.cached ?? 0 },
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.output,
    };
    return {
      opening: delta({ role: "assistant", content: "" }),
      chunks: [
        ...(thinking ? [delta({ reasoning_content: thinking })] : []),
        ...pieces.map((content) => delta({ content })),
        ...toolCalls.map(({ id, name, json }, index) => {
          const signature = index === 0 ? signatureOf(model, { id, name }) : {};
          const call = { index, id, type: "function", function: { name, arguments: json } };
          return delta({ ...signature.delta, tool_calls: [{ ...call, ...signature.call }] });
        }),
      ],
      ending:
        delta({}, FINISH_REASONS[finish]) +
        (body.stream_options?.include_usage ? frame({ ...head, choices: [], usage: counts }) : "") +
        "data: [DONE]\n\n",
    };
  },
};
