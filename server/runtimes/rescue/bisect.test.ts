import fc from "fast-check";
import { expect, test } from "vitest";
import { findRejected } from "./bisect";

const parts = Array.from({ length: 200 }, (_, i) => i);
const rejecting = (bad) => async (without) => bad.every((part) => without.includes(part));

test("finds exactly the parts at fault, also among those that were once accepted", async () => {
  const faulty = fc.subarray(parts, { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(faulty, fc.nat(200), async (bad, trusted) => {
    expect(await findRejected(parts, trusted, rejecting(bad))).toEqual(bad);
  });
  await fc.assert(property, { seed: 1 });
});

test("with more at fault than it searches for, it keeps what follows the last", async () => {
  const found = await findRejected(parts, 0, rejecting([0, 2, 4, 6, 8, 10, 12]));
  expect(found).toEqual([0, 2, 4, 6, 7, 8, 9, 10, 11, 12]);
});

test("under a limit on their number, it keeps the first", async () => {
  const found = await findRejected(
    parts,
    0,
    async (without) => parts.length - without.length <= 64,
  );
  expect(found).toEqual(parts.slice(64));
});
