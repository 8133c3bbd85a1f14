import type { ChatRequest, Message } from "ollama";
import { type ModelMessage, type Protocol, pairingFault } from "./scripted-model-types";

const line = (data: unknown) => `${JSON.stringify(data)}\n`;

/** Calls and results are paired by name and order, so the name serves as the id. */
const toMessages = (messages: Message[]): ModelMessage[] =>
  messages
    .filter(({ role }) => role !== "system")
    .map(({ role, content, thinking, tool_name, tool_calls = [] }) => ({
      role: role as ModelMessage["role"],
      text: content,
      thinking: thinking || undefined,
      toolCallId: tool_name,
      toolCalls: tool_calls.map((call) => ({ id: call.function.name, ...call.function })),
    }));

export const ollama: Protocol<Required<ChatRequest>> = {
  name: "ollama",
  path: /^\/api\/chat$/,
  contentType: "application/x-ndjson",
  invalid: (error) => ({ error }),
  errorFrame: line,

  read: ({ messages, tools, options }) => ({
    system: messages.find(({ role }) => role === "system")?.content ?? "",
    messages: toMessages(messages),
    tools: tools.map((tool) => tool.function.name),
    maxTokens: options.num_predict,
  }),

  fault: ({ messages }) => pairingFault(toMessages(messages)),

  overflow: () => ({ error: "the input length exceeds the context length" }),

  stream({ model, thinking, pieces, toolCalls, finish, usage }) {
    const chunk = (message: object, rest: object = { done: false }) =>
      line({ model, message: { role: "assistant", content: "", ...message }, ...rest });
    return {
      opening: "",
      chunks: [
        ...(thinking ? [chunk({ thinking })] : []),
        ...pieces.map((content) => chunk({ content })),
        ...toolCalls.map(({ name, json }) =>
          chunk({ tool_calls: [{ function: { name, arguments: JSON.parse(json) } }] }),
        ),
      ],
      ending: chunk(
        {},
        {
          done: true,
          done_reason: finish === "length" ? "length" : "stop",
          prompt_eval_count: usage.input,
          eval_count: usage.output,
        },
      ),
    };
  },
};
