// Servers word their rejections in too many ways to read. So each feature of a rejected request is
// tried in a sample that holds nothing of the conversation. That way nobody's message decides
// what is learnt about a model that everyone shares.
import { OFFLINE_PROVIDER } from "../config/models";
import {
  type AssistantMessage,
  type Block,
  type ImageBlock,
  type ToolCallBlock,
  modelRefOf,
  textBlock,
  toolResult,
  userMessage,
} from "../core/messages";
import type { Model } from "./catalog";
import type { Classification } from "./classify";
import { type Form, inForms } from "./forms";
import type { ModelRequest, ToolSpec } from "./request";

/** The least that every provider accepts. A probe only has to be let in. */
export const PROBE_TOKENS = 16;

const ASK = userMessage("Reply with OK.");
const BARE: ModelRequest = {
  system: "This is a connection test.",
  tools: [],
  messages: [ASK],
  maxTokens: PROBE_TOKENS,
};
const TOOL: ToolSpec = {
  name: "look_up",
  description: "Look a word up.",
  parameters: { type: "object", properties: { word: { type: "string" } } },
};
const CALL: ToolCallBlock = {
  type: "toolCall",
  id: "call_sample_0001",
  name: TOOL.name,
  arguments: { word: "tacet" },
};
/** A grey square of 64 pixels, since some providers refuse a smaller one. */
const PICTURE: ImageBlock = {
  type: "image",
  mimeType: "image/png",
  data: "iVBORw0KGgoAAAANSUhEUgAAAEAAAABACAIAAAAlC+aJAAAAS0lEQVR42u3PMQ0AAAwDoEqv9ErYvQQckD4XAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAYHLAB8+AWnmfUycAAAAAElFTkSuQmCC",
};

const reply = (...content: AssistantMessage["content"]): AssistantMessage => ({
  role: "assistant",
  content,
  provider: OFFLINE_PROVIDER,
  model: "sample",
  stopReason: "stop",
});

interface Check {
  applies(request: ModelRequest, model: Model): boolean;
  sample(request: ModelRequest): Partial<ModelRequest>;
  /** From the least to the most that is lost. */
  remedies: Form[][];
}

const has = ({ messages }: Pick<ModelRequest, "messages">, type: Block["type"]): boolean =>
  messages.some(({ content }) => content.some((block) => block.type === type));

const BASICS: Check = {
  applies: () => true,
  sample: () => ({}),
  remedies: [
    ["no-usage"],
    ["max-completion-tokens"],
    ["system-as-user"],
    ["no-usage", "system-as-user"],
    ["max-completion-tokens", "system-as-user"],
  ],
};

const IMAGES: Check = {
  // A model that has answered after an image can see, and it is the new one that it objects to.
  applies({ messages }, model) {
    const answered = messages.findLastIndex(
      (m) => m.role === "assistant" && modelRefOf(m) === model.ref,
    );
    return (
      has({ messages }, "image") && !has({ messages: messages.slice(0, answered + 1) }, "image")
    );
  },
  sample: () => ({ messages: [{ ...ASK, content: [...ASK.content, PICTURE] }] }),
  remedies: [["no-images"]],
};

const CHECKS: Check[] = [
  BASICS,
  {
    applies: ({ messages }) =>
      messages.some(({ role, content }) => role === "user" && content.length > 1),
    sample: () => ({ messages: [{ ...ASK, content: [textBlock("Hello."), ...ASK.content] }] }),
    remedies: [["joined-text"]],
  },
  {
    applies: (request) => has(request, "thinking"),
    sample: () => ({
      messages: [ASK, reply({ type: "thinking", thinking: "Easy." }, textBlock("OK.")), ASK],
    }),
    remedies: [["no-reasoning"]],
  },
  {
    applies: ({ tools }) => tools.length > 0,
    sample: () => ({ tools: [TOOL] }),
    remedies: [["no-tools"]],
  },
  {
    applies: ({ tools }) => tools.length > 0,
    sample: ({ tools }) => ({ tools: tools.filter(({ fromClient }) => !fromClient) }),
    remedies: [["plain-schemas"]],
  },
  {
    applies: (request) => has(request, "toolCall"),
    sample: () => ({
      tools: [TOOL],
      messages: [
        ASK,
        reply(CALL),
        toolResult(CALL, "It is silent.", false),
        reply(textBlock("OK.")),
        ASK,
      ],
    }),
    remedies: [
      ["short-call-ids"],
      ["padded-reasoning"],
      ["short-call-ids", "padded-reasoning"],
      ["calls-as-text"],
    ],
  },
  IMAGES,
];

/** The model's forms, with those added that it needs for the features of a rejected request. */
export async function diagnose(
  model: Model,
  rejected: ModelRequest,
  { exceeded }: Classification,
  accepts: (sample: ModelRequest, forms: Form[]) => Promise<boolean>,
): Promise<Form[]> {
  let { forms } = model;
  for (const check of exceeded === "image" ? [IMAGES] : CHECKS) {
    if (!check.applies(inForms(rejected, forms), model)) continue;
    const sample = { ...BARE, ...check.sample(rejected) };
    let worked: Form[] | undefined;
    for (const remedy of [[], ...check.remedies]) {
      const tried = [...new Set([...forms, ...remedy])];
      if (!worked && (await accepts(sample, tried))) worked = tried;
    }
    // The server takes nothing at all, so the other samples would tell nothing.
    if (!worked && check === BASICS) break;
    // If the sample passes now as it first was, the server only had a bad moment.
    if (worked && worked.length > forms.length && !(await accepts(sample, forms))) forms = worked;
  }
  return forms;
}
