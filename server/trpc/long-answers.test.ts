import { expect, test } from "vitest";
import { LIMITS } from "../core/limits";
import { LongAnswers } from "./long-answers";

test("a batch's queries are refused once its answers are too large", async () => {
  const answers = new LongAnswers();
  const most = "x".repeat(0.6 * LIMITS.batchBytes);
  const asked = [1, 2, 3].map(() => answers.inTurn(async () => answers.hold(most)));
  const settled = await Promise.allSettled(asked);
  expect(settled.map(({ status }) => status).join()).toBe("fulfilled,fulfilled,rejected");
});
