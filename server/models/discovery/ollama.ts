import { z } from "zod";
import { asRefusal } from "../../core/errors";
import type { ListClient } from "./client";
import { type ListedModel, effortsAmong, maybe, tokens } from "./listing";

/** Ollama sets memory aside for the whole window, and few machines have it for a model's longest. */
const LARGEST_SUGGESTED_WINDOW = 32_768;

const tags = z.object({ models: z.array(z.object({ name: z.string() })) });

const details = z.object({
  capabilities: maybe(z.array(z.string())),
  /** The lines of its Modelfile. */
  parameters: maybe(z.string()),
  model_info: maybe(z.record(z.string(), z.unknown())),
  thinking: maybe(z.object({ values: z.array(z.unknown()) })),
});

function windowOf({ parameters = "", model_info: info = {} }: z.output<typeof details>) {
  const chosen = tokens.parse(Number(/^num_ctx\s+(\d+)/m.exec(parameters)?.[1]));
  const longest = tokens.parse(info[`${String(info["general.architecture"])}.context_length`]);
  return chosen ?? (longest && Math.min(longest, LARGEST_SUGGESTED_WINDOW));
}

export async function* listOllama(client: ListClient): AsyncGenerator<ListedModel> {
  const api = client.endpoint.baseUrl.replace(/(\/v1|\/api)?\/?$/, "/api");
  for (const { name: id } of (await client.ask(`${api}/tags`, tags)).models) {
    const shown = await client
      .ask(`${api}/show`, details, { body: { model: id } })
      .catch(asRefusal);
    // One damaged model does not hide the others.
    if (shown instanceof Error) {
      yield { id };
    } else if (shown.capabilities?.includes("completion") !== false) {
      const levels = shown.thinking?.values.map((value) => (value === false ? "none" : value));
      yield { id, contextWindow: windowOf(shown), efforts: effortsAmong(levels ?? []) };
    }
  }
}
