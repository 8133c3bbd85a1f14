import { z } from "zod";
import type { ListClient } from "./client";
import { type ListedModel, effortsAmong, maybe, tokens } from "./listing";

const support = maybe(z.object({ supported: z.boolean() }));

const page = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      max_input_tokens: tokens,
      max_tokens: tokens,
      capabilities: maybe(z.object({ effort: z.record(z.string(), support) })),
    }),
  ),
  has_more: maybe(z.boolean()),
  last_id: maybe(z.string()),
});

export async function* listAnthropic(client: ListClient): AsyncGenerator<ListedModel> {
  const { baseUrl, apiKey = "" } = client.endpoint;
  const url = baseUrl.replace(/(\/v1)?\/?$/, "/v1/models");
  const headers = { "x-api-key": apiKey, "anthropic-version": "2023-06-01" };
  const query = new URLSearchParams({ limit: "1000" });
  for (;;) {
    const { data, has_more, last_id } = await client.ask(`${url}?${query}`, page, { headers });
    for (const { id, max_input_tokens, max_tokens, capabilities: { effort = {} } = {} } of data) {
      const efforts = effortsAmong(Object.keys(effort).filter((level) => effort[level]?.supported));
      yield { id, contextWindow: max_input_tokens, maxTokens: max_tokens, efforts };
    }
    if (!has_more || !last_id) return;
    query.set("after_id", last_id);
  }
}
