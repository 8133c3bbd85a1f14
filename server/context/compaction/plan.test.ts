import fc from "fast-check";
import { expect, test } from "vitest";
import { assistantMessage, exchanges, prose } from "../../../tests/support/long-chat";
import {
  activeOf,
  call,
  entriesOf,
  result,
  targetOf,
  untidyHistory,
} from "../../../tests/support/transcripts";
import { parseConfig } from "../../config/load";
import { userMessage } from "../../core/messages";
import { limitsOf } from "../budget";
import { deriveContext } from "../derive";
import { weigh } from "./cut";
import { toGroups } from "../groups";
import { planCompaction } from "./plan";

const settings = (compaction = {}) =>
  parseConfig({ agents: { defaults: { compaction } } }, {}).agents.defaults.compaction;

function plan(messages, window: number, needed = true) {
  const [active, target] = [activeOf(entriesOf(messages)), targetOf(window)];
  return planCompaction(active, deriveContext(active, target), target, settings(), {
    reason: "threshold",
    needed,
  });
}

test.each([
  [4096, undefined, 3072, 3584],
  [80_000, undefined, 60_000, 70_000],
  [200_000, undefined, 160_000, 190_000],
  [200_000, 0.6, 120_000, 190_000],
  [200_000, 50_000, 50_000, 190_000],
  [16_000, 50_000, 14_000, 14_000],
])(
  "a window of %i with the threshold %s compacts at %i and waits at %i",
  (window, chosen, threshold, ceiling) => {
    expect(limitsOf(window, settings({ threshold: chosen }))).toEqual({ threshold, ceiling });
  },
);

test("no cut parts a call from its result, and the tail is within its budget", () => {
  const property = fc.property(
    untidyHistory,
    fc.integer({ min: 4096, max: 200_000 }),
    (history, window) => {
      const messages = [...history, assistantMessage("Done.")];
      const { keepFrom, shortened, budget } = plan(messages, window, false);
      const groups = toGroups(entriesOf(messages));
      for (const { lead, calls } of groups) {
        for (const { result } of calls)
          if (result) expect(result.seq >= keepFrom).toBe(lead.seq >= keepFrom);
      }
      const tail = groups.filter(({ lead }) => lead.seq >= keepFrom);
      expect(
        tail.reduce((sum, group) => sum + weigh(group, shortened?.length), 0),
      ).toBeLessThanOrEqual(budget.tail);
    },
  );
  fc.assert(property, { seed: 11, numRuns: 200 });
});

test("a cut inside a turn carries the person's request, and never a system event", () => {
  const heartbeat = { ...userMessage("Heartbeat"), synthetic: true };
  const steps = ["a", "b", "c"].flatMap((id) => [
    assistantMessage([call(id)]),
    result(id, prose(600)),
  ]);
  const { request } = plan(
    [...exchanges(8, 500), userMessage("Task Y"), heartbeat, ...steps],
    8192,
  );
  expect(request).toBe("Task Y");
});

test.each([
  ["answered", [userMessage("Task X"), assistantMessage("Done.")]],
  ["refused", [userMessage(prose(9000)), assistantMessage([], { stopReason: "error" })]],
])("a turn that an event began carries the event, not a request that was %s", (_, earlier) => {
  const event = { ...userMessage("Check the backups"), synthetic: true };
  const steps = ["a", "b", "c"].flatMap((id) => [
    assistantMessage([call(id)]),
    result(id, prose(600)),
  ]);
  const history = [...exchanges(8, 500), ...earlier, event];
  expect(plan([...history, ...steps], 8192).request).toMatch(
    /^\[System event.*Check the backups$/s,
  );
});

test("an oversized result in the tail is shortened, and stays", () => {
  const messages = [
    ...exchanges(8, 500),
    userMessage("Read it"),
    assistantMessage([call("a")]),
    result("a", prose(50_000)),
  ];
  const { shortened, keepFrom } = plan(messages, 8192);
  expect(shortened.entryIds).toEqual(["e18"]);
  expect(keepFrom).toBeLessThanOrEqual(16);
});

test("a message that follows a stopped tool call is not sent straight after its result", () => {
  const stopped = assistantMessage([], { stopReason: "aborted" });
  const history = [userMessage("Read"), assistantMessage([call("a")]), result("a", "x"), stopped];
  const active = activeOf(entriesOf([...history, userMessage("Never mind")]));
  const { messages } = deriveContext(active, targetOf(8192)).request;
  expect(messages.map(({ role }) => role).slice(2)).toEqual(["toolResult", "assistant", "user"]);
});
