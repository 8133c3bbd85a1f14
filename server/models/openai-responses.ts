// The package knows nothing of compaction, so both its endpoint and its items are handled here.
import { APICallError } from "@ai-sdk/provider";
import { z } from "zod";
import { type Message, textOf, toolCallsOf } from "../core/messages";
import { sha256 } from "../core/secrets";
import type { Compacted } from "./native-compaction";
import { withResultImages } from "./prompt";
import { type Call, type Parts, settingsOf, stream } from "./provider-call";
import type { ModelRequest } from "./request";

/** What an earlier compaction returned, as it goes back. */
function replayed({ compaction }: ModelRequest): object[] {
  if (!compaction?.item) return [];
  const { userMessages = [], item } = compaction;
  return [
    ...userMessages.map((text) => ({ role: "user", content: [{ type: "input_text", text }] })),
    { type: "compaction", ...item },
  ];
}

/** Puts items into a request that the package has made, after its system prompt. */
const fetchWith =
  (send: typeof fetch, items: object[], at: number): typeof fetch =>
  (url, init) => {
    const body = JSON.parse(init?.body as string) as { input: object[] };
    body.input.splice(at, 0, ...items);
    return send(url, { ...init, body: JSON.stringify(body) });
  };

export async function* streamResponses(call: Call): Parts {
  const { model, request, session } = call;
  const { createOpenAI } = await import("@ai-sdk/openai");
  const settings = settingsOf(call);
  if (request.compaction)
    settings.fetch = fetchWith(settings.fetch, replayed(request), request.system ? 1 : 0);
  const provider = createOpenAI(settings).responses(model.id);
  const promptCacheKey = sha256(session?.sessionId ?? "").slice(0, 32);
  const strictJsonSchema = request.json?.strict;
  // Tacet holds the history, so no session needs OpenAI to keep a copy.
  const openai = { promptCacheKey, strictJsonSchema, ...model.params, store: false };
  // Strict is this API's default, and would make every optional argument of a tool required.
  yield* stream(provider, call, { openai }, { strict: false });
}

function toItems(message: Message): object[] {
  const text = textOf(message);
  if (message.role === "toolResult") {
    return [{ type: "function_call_output", call_id: message.toolCallId, output: text }];
  }
  if (message.role === "user") {
    const content = message.content.map((block) =>
      block.type === "text"
        ? { type: "input_text", text: block.text }
        : { type: "input_image", image_url: `data:${block.mimeType};base64,${block.data}` },
    );
    return [{ role: "user", content }];
  }
  const calls = toolCallsOf(message).map(({ id, name, arguments: input }) => ({
    type: "function_call",
    call_id: id,
    name,
    arguments: JSON.stringify(input),
  }));
  return text ? [{ role: "assistant", content: text }, ...calls] : calls;
}

const compacted = z.object({
  output: z.array(
    z.object({
      type: z.string().optional(),
      id: z.string().nullish(),
      role: z.string().optional(),
      content: z.array(z.object({ text: z.string().optional() })).catch([]),
      encrypted_content: z.string().nullish(),
    }),
  ),
  usage: z.object({
    input_tokens: z.number(),
    input_tokens_details: z.object({ cached_tokens: z.number() }).catch({ cached_tokens: 0 }),
    output_tokens: z.number(),
  }),
});

export async function compactOnOpenAi(call: Call): Promise<Compacted> {
  const { model, endpoint, request, signal } = call;
  const url = `${endpoint.baseUrl.replace(/\/$/, "")}/responses/compact`;
  const headers = new Headers({ "content-type": "application/json" });
  if (endpoint.apiKey) headers.set("authorization", `Bearer ${endpoint.apiKey}`);
  for (const [name, value] of Object.entries(endpoint.headers ?? {})) headers.set(name, value);
  const input = [...replayed(request), ...withResultImages(request.messages).flatMap(toItems)];
  const body = JSON.stringify({
    model: model.id,
    instructions: request.system || undefined,
    input,
  });
  const response = await settingsOf(call).fetch(url, { method: "POST", headers, body, signal });
  if (!response.ok) {
    throw new APICallError({
      message: "Compaction refused",
      url,
      requestBodyValues: {},
      statusCode: response.status,
      responseHeaders: Object.fromEntries(response.headers),
      responseBody: await response.text(),
    });
  }

  const { output, usage } = compacted.parse(await response.json());
  const { id, encrypted_content } = output.findLast(({ type }) => type === "compaction") ?? {};
  const cacheRead = usage.input_tokens_details.cached_tokens;
  return {
    item: encrypted_content ? { id: id ?? undefined, encrypted_content } : undefined,
    userMessages: output
      .filter(({ role }) => role === "user")
      .map(({ content }) => content.flatMap(({ text }) => text ?? []).join("\n"))
      .filter(Boolean),
    usage: {
      input: usage.input_tokens - cacheRead,
      output: usage.output_tokens,
      cacheRead,
      cacheWrite: 0,
    },
  };
}
