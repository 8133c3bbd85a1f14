import { type ModelMessage, type Protocol, pairingFault, sign } from "./scripted-model-types";

interface Part {
  text?: string;
  thought?: boolean;
  thoughtSignature?: string;
  functionCall?: { name: string; args: unknown };
  functionResponse?: { name: string; response: { content: string } };
}

interface Body {
  model: string;
  systemInstruction?: { parts: Part[] };
  contents: { role: "user" | "model"; parts: Part[] }[];
  tools?: { functionDeclarations: { name: string }[] }[];
  generationConfig: { maxOutputTokens?: number };
}

/** What Google accepts in place of a signature, for a call that another model made. */
const UNSIGNED = "skip_thought_signature_validator";

const textOf = (parts: Part[] = []) => parts.flatMap((part) => part.text ?? []).join("\n");

const frame = (data: unknown) => `data: ${JSON.stringify(data)}\r\n\r\n`;

const invalid = (message: string) => ({
  error: { code: 400, message, status: "INVALID_ARGUMENT" },
});

/** Calls and results are paired by name and order, so the name serves as the id. */
function toMessages({ role, parts }: Body["contents"][number]): ModelMessage[] {
  const results = parts.flatMap((part) => part.functionResponse ?? []);
  if (results.length > 0) {
    return results.map((r) => ({ role: "tool", text: r.response.content, toolCallId: r.name }));
  }
  const calls = parts.flatMap((part) => part.functionCall ?? []);
  const toolCalls = calls.map(({ name, args }) => ({ id: name, name, arguments: args }));
  return [
    {
      role: role === "model" ? "assistant" : "user",
      text: textOf(parts.filter((part) => !part.thought)),
      thinking: textOf(parts.filter((part) => part.thought)) || undefined,
      toolCalls: calls.length > 0 ? toolCalls : undefined,
    },
  ];
}

export const google: Protocol<Body> = {
  name: "google-generative-ai",
  path: /^\/v1\/models\/(.+):streamGenerateContent\?alt=sse$/,
  invalid,
  errorFrame: frame,

  read: (body) => ({
    system: textOf(body.systemInstruction?.parts),
    messages: body.contents.flatMap(toMessages),
    tools: body.tools?.flatMap((tool) => tool.functionDeclarations.map(({ name }) => name)) ?? [],
    maxTokens: body.generationConfig.maxOutputTokens,
  }),

  fault({ model, contents }) {
    for (const { parts } of contents) {
      if (parts.length === 0) return "contents.parts must not be empty.";
      const { functionCall, thoughtSignature } = parts.find((part) => part.functionCall) ?? {};
      if (!functionCall || thoughtSignature === UNSIGNED) continue;
      if (thoughtSignature === undefined && !model.startsWith("gemini-3")) continue;
      if (thoughtSignature !== sign(model, functionCall.name)) {
        return "Function call is missing a thought_signature, or has a corrupted one.";
      }
    }
    return pairingFault(contents.flatMap(toMessages));
  },

  overflow: (window, input, output) =>
    invalid(
      `The input token count (${input + output}) exceeds the maximum number of tokens allowed (${window}).`,
    ),

  stream({ model, thinking, pieces, toolCalls, finish, usage }) {
    const chunk = (parts: Part[]) => frame({ candidates: [{ content: { role: "model", parts } }] });
    const calls = toolCalls.map(({ name, json }, i) => ({
      functionCall: { name, args: JSON.parse(json) },
      thoughtSignature: i === 0 ? sign(model, name) : undefined,
    }));
    return {
      opening: "",
      chunks: [
        ...(thinking ? [chunk([{ text: thinking, thought: true }])] : []),
        ...pieces.map((text) => chunk([{ text }])),
        ...(calls.length > 0 ? [chunk(calls)] : []),
      ],
      ending: frame({
        candidates: [
          { finishReason: { length: "MAX_TOKENS", refusal: "SAFETY" }[finish] ?? "STOP" },
        ],
        usageMetadata: {
          promptTokenCount: usage.input,
          cachedContentTokenCount: usage.cached,
          candidatesTokenCount: usage.output,
        },
      }),
    };
  },
};
