// Rules that lie outside any one protocol: those of all providers, and those of particular servers.
import { type ModelRequest, sign } from "./scripted-model-types";

type Rule = (request: ModelRequest) => string | false | undefined;

const some = (value: unknown, test: (value: unknown) => boolean): boolean =>
  test(value) ||
  (typeof value === "object" &&
    value !== null &&
    Object.entries(value)
      .flat()
      .some((inner) => some(inner, test)));

const callsOf = ({ messages }: ModelRequest) => messages.flatMap(({ toolCalls = [] }) => toolCalls);

const schemasOf = ({ body }: ModelRequest) =>
  (body.tools ?? []).map((tool) => tool.input_schema ?? (tool.function ?? tool).parameters ?? {});

/** The replies that made tool calls, as the chat completions protocol has them. */
const stepsOf = ({ protocol, body }: ModelRequest) =>
  protocol === "openai-completions" ? body.messages.filter((message) => message.tool_calls) : [];

const EVERYWHERE: Rule[] = [
  ({ body }) =>
    some(body, (value) => typeof value === "string" && !value.isWellFormed()) &&
    "The request body is not valid JSON: no low surrogate in string",
  (request) =>
    [...request.tools, ...callsOf(request).map(({ name }) => name)].some(
      (name) => !/^[\w-]{1,64}$/.test(name),
    ) && "Invalid 'name': string does not match pattern '^[a-zA-Z0-9_-]{1,64}$'",
  ({ tools }) => tools.length > 128 && "Invalid 'tools': array too long. Expected at most 128.",
  (request) =>
    schemasOf(request).some(({ anyOf, oneOf, allOf }) => anyOf ?? oneOf ?? allOf) &&
    "input_schema does not support oneOf, allOf, or anyOf at the top level",
];

/** By how the model's id begins, so that one scripted model can stand in for them all. */
const SERVERS: Record<string, Rule> = {
  deepseek: (request) =>
    stepsOf(request).some((step) => typeof step.reasoning_content !== "string") &&
    "The reasoning_content in the thinking mode must be passed back to the API.",
  "gemini-3": (request) =>
    stepsOf(request).some(
      ({ tool_calls: [call] }) =>
        call.extra_content?.google.thought_signature !== sign(request.model, call.function.name),
    ) && "Function call is missing a thought_signature in functionCall parts.",
  "google/gemini-3": (request) =>
    stepsOf(request).some(
      ({ tool_calls: [call], reasoning_details = [] }) =>
        !reasoning_details.some(({ data }) => data === sign(request.model, call.function.name)),
    ) && "Gemini models require OpenRouter reasoning details to be preserved in each request.",
  groq: ({ body }) =>
    body.messages.some((message) => "reasoning_content" in message) &&
    "for 'role:assistant' the following must be satisfied[property 'reasoning_content' is unsupported]",
  cerebras: ({ body }) =>
    body.messages.some((message) => "reasoning_content" in message) &&
    "messages.assistant.reasoning_content: property is unsupported",
  gemma3: ({ tools }) =>
    tools.length > 0 && "registry.ollama.ai/library/gemma3 does not support tools",
  vllm: ({ tools }) =>
    tools.length > 0 &&
    '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
  mistral: (request) =>
    callsOf(request).some(({ id }) => !/^[a-z\d]{9}$/i.test(id)) &&
    "Tool call id must be a-z, A-Z, 0-9, with a length of 9.",
  "text-only": ({ body }) =>
    some(body, (value) => value === "image_url") && "unknown variant `image_url`, expected `text`",
};

/** Why the request's provider would reject it, beyond its protocol's rules. */
export function brokenRule(request: ModelRequest): string | undefined {
  const own = Object.entries(SERVERS).filter(([name]) => request.model.startsWith(name));
  const rules = [...EVERYWHERE, ...own.map(([, rule]) => rule)];
  return rules.map((rule) => rule(request)).find(Boolean) || undefined;
}
