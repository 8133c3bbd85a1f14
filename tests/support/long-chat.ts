import { messageEntry } from "../../server/core/entries";
import { type Message, textBlock, userMessage } from "../../server/core/messages";
import type { Client } from "./client";
import type { Harness } from "./harness";
import type { ModelRequest } from "./scripted-model";

const WORDS = "the river runs past old mills and under a low stone bridge to meet its sea".split(
  " ",
);

/** Prose of about that many tokens, at four characters each, with no identifier in it. */
export function prose(tokens: number, seed = 0): string {
  let text = "";
  for (let i = seed; text.length < 4 * tokens; i++)
    text += `${WORDS[(i * i + seed) % WORDS.length]} `;
  return text.trim();
}

export const assistantMessage = (content, more = {}): Message => ({
  role: "assistant",
  content: typeof content === "string" ? [textBlock(content)] : content,
  provider: "test",
  model: "main",
  stopReason: "stop",
  ...more,
});

/** Questions and answers, of `tokens` for each pair. */
export const exchanges = (count: number, tokens: number): Message[] =>
  Array.from({ length: count }, (_, i) => [
    userMessage(`Question ${i}: ${prose(tokens / 2, i)}`),
    assistantMessage(`Answer ${i}: ${prose(tokens / 2, i + 1)}`),
  ]).flat();

/** Adds history to a thread without running any turn. */
export async function seed({ gateway, clock }: Harness, key: string, messages: Message[]) {
  const session = await gateway.sessions.load(key);
  for (const message of messages) {
    await gateway.sessions.append(session, messageEntry(message, clock.now()));
  }
}

/** Resolves when no compaction of the session is running. */
export async function settled({ gateway }: Harness, key: string) {
  if (!gateway.compactor.isCompacting(key)) return;
  await new Promise<void>((resolve) => {
    const stop = gateway.events.chat.on(({ type }) => {
      if (type === "compaction.ended") resolve(stop());
    }, key);
  });
}

export const compactionsOf = async (client: Client, key: string) =>
  (await client.entries(key)).filter((entry) => entry.type === "compaction");

export const noticesOf = async (client: Client, key: string) =>
  (await client.entries(key)).filter((entry) => entry.type === "notice").map(({ text }) => text);

export const summaryRequests = ({ model }: Harness) => model.requests.filter((r) => r.isSummary);

/** Neither a summary nor a memory flush. */
export const isTurn = ({ isSummary, system }: ModelRequest) =>
  !isSummary && !system.includes("memory flush");

export const lastTurnRequest = ({ model }: Harness) => model.requests.findLast(isTurn);

export const compaction = (settings: object) => ({
  agents: { defaults: { compaction: settings } },
});

export const summaryWith = (text: string) =>
  `## Decisions\n${text}\n## Open TODOs\n## Constraints/Rules\n## Pending user asks`;

export const never = new Promise<never>(() => {});

export const failure = (status: number, message: string, headers?: Record<string, string>) => ({
  error: { status, body: { error: { message } }, headers },
});

export const holds = ({ body }: ModelRequest, text: string) => JSON.stringify(body).includes(text);
