import { z } from "zod";
import type { ListClient } from "./client";
import { type ListedModel, maybe, tokens } from "./listing";

const page = z.object({
  models: z.array(
    z.object({
      name: z.string(),
      inputTokenLimit: tokens,
      outputTokenLimit: tokens,
      supportedGenerationMethods: maybe(z.array(z.string())),
    }),
  ),
  nextPageToken: maybe(z.string()),
});

export async function* listGoogle(client: ListClient): AsyncGenerator<ListedModel> {
  const { baseUrl, apiKey = "" } = client.endpoint;
  const url = baseUrl.replace(/\/?$/, "/models");
  const headers = { "x-goog-api-key": apiKey };
  const query = new URLSearchParams({ pageSize: "1000" });
  for (;;) {
    const { models, nextPageToken } = await client.ask(`${url}?${query}`, page, { headers });
    for (const { name, inputTokenLimit, outputTokenLimit, supportedGenerationMethods } of models) {
      if (supportedGenerationMethods?.includes("generateContent") === false) continue;
      const id = name.replace(/^models\//, "");
      yield { id, contextWindow: inputTokenLimit, maxTokens: outputTokenLimit };
    }
    if (!nextPageToken) return;
    query.set("pageToken", nextPageToken);
  }
}
