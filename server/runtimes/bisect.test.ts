import fc from "fast-check";
import { expect, test } from "vitest";
import { findRejected } from "./bisect";

const partsUpTo = (count) => Array.from({ length: count }, (_, i) => `p${i}`);

test("finds exactly the parts at fault, also among those that were once accepted", async () => {
  const parts = partsUpTo(200);
  const faulty = fc.subarray(parts, { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(faulty, fc.nat(200), async (bad, trusted) => {
    const accepts = async (without) => bad.every((part) => without.includes(part));
    expect(await findRejected(parts, trusted, accepts)).toEqual(bad);
  });
  await fc.assert(property, { seed: 1 });
});

test("gives up the rest once probes run out, and blames nothing if nothing helps", async () => {
  const parts = partsUpTo(1000);
  let probes = 0;
  const accepts = async (without) => (
    probes++,
    without.length >= 500 && parts.slice(500).every((part) => without.includes(part))
  );
  expect(await findRejected(parts, 500, accepts)).toEqual(parts.slice(500));
  expect(probes).toBeLessThan(60);
  expect(await findRejected(parts, 500, async () => false)).toBeUndefined();
});
