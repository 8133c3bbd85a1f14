import type {
  JSONObject,
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3StreamPart,
} from "@ai-sdk/provider";
import { brokeOff, toModelError } from "./failure";
import { inForms } from "./forms";
import type { Compacted } from "./native-compaction";
import { type Call, type Parts, settingsOf, stream } from "./provider-call";
import { toUsage } from "./reply";

const COMPACT = "compact_20260112";
/** The lowest count of input tokens at which Anthropic agrees to compact. */
export const LEAST_TRIGGER = 50_000;

const CACHE_MARK = { anthropic: { cacheControl: { type: "ephemeral" } } };
const COMPACTION_MARK = { anthropic: { type: "compaction" } };

/** The package passes a compaction on as text, and marks only its start. */
const startsCompaction = (part: LanguageModelV3StreamPart): boolean =>
  part.type === "text-start" && part.providerMetadata?.anthropic?.type === "compaction";

/** The model, with the request's earlier compaction put ahead of its messages. */
async function connect(call: Call): Promise<Pick<LanguageModelV3, "doStream">> {
  const { model, endpoint, request } = call;
  const { createAnthropic } = await import("@ai-sdk/anthropic");
  const baseURL = endpoint.baseUrl.replace(/(\/v1)?\/?$/, "/v1");
  const provider = createAnthropic({ ...settingsOf(call), baseURL })(model.id);
  const text = request.compaction?.summary?.toWellFormed();
  if (!text) return provider;
  return {
    doStream(options: LanguageModelV3CallOptions) {
      const prompt = options.prompt.toSpliced(request.system ? 1 : 0, 0, {
        role: "assistant",
        content: [{ type: "text", text, providerOptions: COMPACTION_MARK }],
      });
      return provider.doStream({ ...options, prompt });
    },
  };
}

const compactAt = (value: number, more?: JSONObject): JSONObject => ({
  type: COMPACT,
  trigger: { type: "input_tokens", value: Math.max(LEAST_TRIGGER, value) },
  ...more,
});

/** A compaction block is taken only along with its edit, whose trigger is put out of reach. */
function paramsOf({ model: { params, window }, request }: Call): JSONObject {
  if (!request.compaction) return params;
  const { edits = [] } = (params.contextManagement ?? {}) as { edits?: JSONObject[] };
  const others = edits.filter(({ type }) => type !== COMPACT);
  return { ...params, contextManagement: { edits: [...others, compactAt(window)] } };
}

/** A compaction that comes with a reply, as a model's `params` can ask for, is no part of it. */
export async function* streamAnthropic(call: Call): Parts {
  const options = { anthropic: paramsOf(call) };
  let hidden: string | undefined;
  for await (const part of stream(await connect(call), call, options, { cacheMark: CACHE_MARK })) {
    if ("id" in part && startsCompaction(part)) hidden = part.id;
    if (part.type !== "text-delta" || part.id !== hidden) yield part;
  }
}

/** Asks for a compaction and no reply. It offers no tools, since the model might call one instead. */
export async function compactOnAnthropic(given: Call, onActivity: () => void): Promise<Compacted> {
  const instructions = `${given.request.system}\nWrap the summary in <summary></summary>.`;
  const request = inForms({ ...given.request, system: "" }, ["no-tools"]);
  const call = { ...given, request };
  const edits = [compactAt(LEAST_TRIGGER, { pauseAfterCompaction: true, instructions })];
  const options = { anthropic: { contextManagement: { edits } } };
  let [id, text] = ["", ""];
  for await (const part of stream(await connect(call), call, options)) {
    onActivity();
    if ("id" in part && startsCompaction(part)) id = part.id ?? "";
    if (part.type === "text-delta" && part.id === id) text += part.delta;
    if (part.type === "error") throw toModelError(call.model, part.error);
    if (part.type === "finish") {
      const summary = text.replace(/<\/?summary>/g, "").trim();
      const isWhole = part.finishReason.raw === "compaction";
      return { summary: (isWhole && summary) || undefined, usage: toUsage(part.usage) };
    }
  }
  throw brokeOff(call.model);
}
