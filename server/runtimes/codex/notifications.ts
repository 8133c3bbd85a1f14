import {
  type AssistantMessage,
  type TextBlock,
  type ThinkingBlock,
  type Usage,
  textBlock,
} from "../../core/messages";
import type { Attempt } from "../../models/calls";
import type { Model } from "../../models/catalog";
import { type Classification, classify } from "../../models/classify";
import { ModelError, brokeOff } from "../../models/failure";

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

function toUsage({ inputTokens, cachedInputTokens, outputTokens }: Tokens): Usage | undefined {
  if (!inputTokens) return undefined;
  const input = inputTokens - cachedInputTokens;
  return { input, output: outputTokens, cacheRead: cachedInputTokens, cacheWrite: 0 };
}

/** Gathers the turn under way in a Codex thread into one reply, whose text carries `mark`. */
export async function readTurn(
  model: Model,
  notifications: AsyncIterable<[Notification]>,
  { threadId, mark }: { threadId: string; mark: TextBlock["replay"] },
  { onDelta, onActivity }: Attempt,
): Promise<AssistantMessage> {
  const blocks = new Map<string, TextBlock | ThinkingBlock>();
  let usage: Usage | undefined;

  function say(id: string, delta: string): void {
    // A later message is a line of its own, as `textOf` will have it.
    const isLater = !blocks.has(id) && [...blocks.values()].some(({ type }) => type === "text");
    const before = (blocks.get(id) as TextBlock | undefined)?.text ?? "";
    blocks.set(id, { ...textBlock(before + delta), replay: mark });
    onDelta("text", isLater ? `\n${delta}` : delta);
  }

  function think(id: string, delta: string): void {
    const before = (blocks.get(id) as ThinkingBlock | undefined)?.thinking ?? "";
    blocks.set(id, { type: "thinking", thinking: before + delta });
    onDelta("thinking", delta);
  }

  for await (const [notification] of notifications) {
    // Codex's own sub-agents report here too.
    if ((notification as Partial<Notification>).params?.threadId !== threadId) continue;
    const { method, params } = notification;
    // Codex can try to reconnect for ever, which must not count as a sign of life.
    if (method !== "error") onActivity();
    if (method === "item/agentMessage/delta") say(params.itemId, params.delta);
    if (method === "item/reasoning/summaryTextDelta") think(params.itemId, params.delta);
    if (method === "item/started" && params.item.command) {
      think(params.item.id, `\n$ ${params.item.command}\n`);
    }
    if (method === "thread/tokenUsage/updated") usage = toUsage(params.tokenUsage.last);
    if (method !== "turn/completed") continue;

    const { status, error } = params.turn;
    if (error) throw new ModelError(model, classifyTurn(error));
    if (status !== "completed") break;
    const source = { provider: model.provider, model: model.id };
    return {
      role: "assistant",
      content: [...blocks.values()],
      ...source,
      stopReason: "stop",
      usage,
    };
  }
  throw brokeOff(model);
}
