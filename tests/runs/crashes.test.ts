import { expect, test } from "vitest";
import { PHASES, crashRepeatedly } from "../support/crashes";

test("after kill -9, each acknowledged message is there once, with its answer", async () => {
  const { inFlight, faults, control } = await crashRepeatedly(PHASES.length, 7);
  expect(faults).toEqual([]);
  expect(inFlight).toBeGreaterThan(0);
  expect(control).toContainEqual(expect.stringContaining("is there 0 times"));
}, 300_000);
