import fc from "fast-check";
import type { ActiveHistory } from "../../server/context/history";
import type { Target } from "../../server/context/derive";
import { parseConfig } from "../../server/config/load";
import { type Message, textBlock, userMessage } from "../../server/core/messages";
import { describeModel } from "../../server/models/catalog";
import { assistantMessage, prose } from "./long-chat";

export const call = (id: string, name = "read", input = {}) => ({
  type: "toolCall",
  id,
  name,
  arguments: input,
});

export const result = (toolCallId: string, text: string, more = {}): Message => ({
  role: "toolResult",
  toolCallId,
  toolName: "read",
  content: [textBlock(text)],
  isError: false,
  ...more,
});

/** Entries a second apart, whose ids are `e0`, `e1` and so on. */
export const entriesOf = (messages: Message[]) =>
  messages.map((message, seq) => ({
    type: "message",
    id: `e${seq}`,
    seq,
    timestamp: 1000 * seq,
    message,
  }));

export const activeOf = (entries): ActiveHistory => ({
  session: { pins: [], kind: "dashboard" },
  boundary: null,
  entries,
  notices: [],
  lastSeq: entries.length - 1,
});

export function targetOf(window: number, contextPruning = {}): Target {
  const config = parseConfig({ agents: { defaults: { contextPruning } } }, {});
  return {
    model: { ...describeModel(config, {}, "openai/any"), window },
    preamble: { parts: [], tools: [] },
    pruning: config.agents.defaults.contextPruning,
  };
}

const text = fc.oneof(
  { weight: 6, arbitrary: fc.integer({ min: 1, max: 200 }).map(prose) },
  { weight: 2, arbitrary: fc.integer({ min: 1000, max: 12_000 }).map(prose) },
  { weight: 1, arbitrary: fc.nat(2000).map((n) => "河流😀 ".repeat(n)) },
  {
    weight: 1,
    arbitrary: fc
      .nat(300)
      .map((n) => Array.from({ length: n }, (_, i) => `/srv/f${i}.ts`).join("\n")),
  },
  { weight: 1, arbitrary: fc.constantFrom("", " \n") },
);
const id = fc.constantFrom("a", "b", "c", "fc|odd id.1", "");

/** Parallel calls with repeated ids, of which some are unanswered or answered out of order. */
const toolStep = fc
  .tuple(
    fc.array(fc.tuple(id, text, fc.option(text, { freq: 5 })), { minLength: 1, maxLength: 5 }),
    fc.constantFrom("toolUse", "toolUse", "aborted", "error"),
    fc.boolean(),
  )
  .map(([calls, stopReason, reversed]) => {
    const results = calls.flatMap(([id, , output]) => (output === null ? [] : result(id, output)));
    const blocks = calls.map(([id, content]) => call(id, "write", { content }));
    return [assistantMessage(blocks, { stopReason }), ...(reversed ? results.reverse() : results)];
  });

const foreignThought = { type: "thinking", thinking: "Hmm.", thinkingSignature: "from elsewhere" };

/** Histories as crashes, stops and imports leave them. */
export const untidyHistory = fc
  .array(
    fc.oneof(
      { weight: 4, arbitrary: toolStep },
      { weight: 3, arbitrary: text.map((said) => [userMessage(said)]) },
      {
        weight: 3,
        arbitrary: text.map((said) => [assistantMessage([foreignThought, textBlock(said)])]),
      },
      { weight: 1, arbitrary: text.map((said) => [{ ...userMessage(said), synthetic: true }]) },
      { weight: 1, arbitrary: fc.tuple(id, text).map(([id, output]) => [result(id, output)]) },
    ),
    { maxLength: 14 },
  )
  .map((steps) => steps.flat());
