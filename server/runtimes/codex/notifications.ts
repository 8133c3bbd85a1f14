import type { LanguageModelV3StreamPart, SharedV3ProviderMetadata } from "@ai-sdk/provider";
import type { Model } from "../../models/catalog";
import { type Classification, classify } from "../../models/classify";
import { ModelError } from "../../models/failure";
import type { Parts } from "../../models/providers";
import { finishPart } from "../../models/reply";

interface Tokens {
  inputTokens: number;
  cachedInputTokens: number;
  outputTokens: number;
}

interface TurnError {
  message: string;
  codexErrorInfo: string | object | null;
}

type On<Method, Params> = { method: Method; params: Params & { threadId: string } };
type Delta = { itemId: string; delta: string };

/** Those of Codex's notifications that Tacet reads. */
export type Notification =
  | On<"item/agentMessage/delta" | "item/reasoning/summaryTextDelta", Delta>
  | On<"item/started", { item: { id: string; command?: string } }>
  | On<"thread/tokenUsage/updated", { tokenUsage: { last: Tokens } }>
  | On<"error", { error: TurnError; willRetry: boolean }>
  | On<"turn/completed", { turn: { status: string; error: TurnError | null } }>;

function classifyTurn({ message, codexErrorInfo: info }: TurnError): Classification {
  if (info === "usageLimitExceeded") return { kind: "billing", message };
  const status = Number(/status (\d{3})/.exec(message)?.[1]) || undefined;
  return classify({ status, body: { code: info, message } });
}

/** The turn under way in a thread. `mark` goes with its text, and so into the transcript. */
export async function* readTurn(
  model: Model,
  notifications: AsyncIterable<[Notification]>,
  threadId: string,
  mark?: SharedV3ProviderMetadata,
): Parts {
  let last: Tokens | undefined;
  for await (const [notification] of notifications) {
    // Codex's own sub-agents report here too.
    if ((notification as Partial<Notification>).params?.threadId !== threadId) continue;
    const { method, params } = notification;
    let part: LanguageModelV3StreamPart = { type: "raw", rawValue: method };
    switch (method) {
      case "item/agentMessage/delta":
        part = {
          type: "text-delta",
          id: params.itemId,
          delta: params.delta,
          providerMetadata: mark,
        };
        break;
      case "item/reasoning/summaryTextDelta":
        part = { type: "reasoning-delta", id: params.itemId, delta: params.delta };
        break;
      case "item/started": {
        const { id, command } = params.item;
        if (command) part = { type: "reasoning-delta", id, delta: `\n$ ${command}\n` };
        break;
      }
      case "thread/tokenUsage/updated":
        last = params.tokenUsage.last;
        break;
      case "error":
        // Codex can try to reconnect for ever, which must not count as a sign of life.
        continue;
      case "turn/completed": {
        const { status, error } = params.turn;
        if (error) throw new ModelError(model, classifyTurn(error));
        if (status !== "completed") return;
        const { inputTokens: input, outputTokens: output, cachedInputTokens } = last ?? {};
        return yield finishPart("stop", { input, output, cacheRead: cachedInputTokens });
      }
    }
    yield part;
  }
}
