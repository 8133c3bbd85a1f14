import { expect, test } from "vitest";
import { assistantMessage, prose } from "../../tests/support/long-chat";
import { activeOf, call, entriesOf, result, targetOf } from "../../tests/support/transcripts";
import { fullTextOf, userMessage } from "../core/messages";
import { deriveContext } from "./derive";

const work = (steps: number, tokens: number, toolName = "read") => [
  userMessage("Work"),
  ...Array.from({ length: steps }, (_, i) => [
    assistantMessage([call(`c${i}`, toolName, { content: prose(300) })]),
    result(`c${i}`, prose(tokens, i), { toolName }),
  ]).flat(),
];

const sent = (entries, target) =>
  deriveContext(activeOf(entries), target).request.messages.map(fullTextOf);
const whole = (entries) => sent(entries, targetOf(32_000));

function afterPause(messages, minutes: number) {
  const entries = entriesOf([...messages, assistantMessage("Done."), userMessage("Back")]);
  entries.at(-1).timestamp += minutes * 60_000;
  return entries;
}

test("batch masks in a few big steps, between which each request extends the one before", () => {
  const entries = entriesOf(work(30, 500));
  const stored = structuredClone(entries);
  const requests = Array.from({ length: 30 }, (_, i) =>
    sent(entries.slice(0, 3 + 2 * i), targetOf(32_000, { mode: "batch" })),
  );

  const steps = requests
    .slice(1)
    .filter((request, i) => requests[i].some((text, at) => text !== request[at]));
  expect(steps.length).toBeGreaterThan(0);
  expect(steps.length).toBeLessThan(6);
  const last = requests.at(-1);
  expect(last[1]).toMatch(/shortened; recall entryId e1 /);
  expect(last[2]).toMatch(/^\[Old result cleared; recall entryId e2 /);
  expect(last.slice(-6)).toEqual(whole(entries).slice(-6));
  expect(entries).toEqual(stored);
});

test("cache-ttl waits for the pause, and then shortens long results", () => {
  const target = targetOf(32_000, { mode: "cache-ttl" });
  const [early, late] = [afterPause(work(5, 2000), 4), afterPause(work(5, 2000), 5)];
  expect(sent(early, target)).toEqual(whole(early));

  const shortened = sent(late, target).flatMap(
    (text) => /shortened; recall entryId (\w+)/.exec(text)?.[1] ?? [],
  );
  expect(shortened).toEqual(["e2", "e4", "e6"]);
});

test("cache-ttl clears the oldest results while the context is above half the window", () => {
  const target = targetOf(32_000, { mode: "cache-ttl" });
  const entries = afterPause(work(20, 900), 5);
  const { tokens, request } = deriveContext(activeOf(entries), target);
  expect(tokens).toBeGreaterThan(15_000);
  expect(tokens).toBeLessThanOrEqual(16_000);
  expect(fullTextOf(request.messages[2])).toMatch(/cleared/);

  const next = [...entries, { ...entries.at(-2), timestamp: entries.at(-1).timestamp }];
  expect(sent(next, target).slice(0, -1)).toEqual(sent(entries, target));
});

test.each([
  [{ allow: ["WEB_*"] }, true],
  [{ allow: ["read"] }, false],
  [{ allow: ["*"], deny: ["web_fetch"] }, false],
])("with the tools %j, pruning web_fetch is %s", (tools, pruned) => {
  const request = sent(
    entriesOf(work(30, 500, "web_fetch")),
    targetOf(32_000, { mode: "batch", tools }),
  );
  expect(request[2].includes("cleared")).toBe(pruned);
});
