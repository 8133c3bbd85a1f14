import fc from "fast-check";
import { expect, test } from "vitest";
import { sliceText } from "./text";

const textOf = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units) });
const cut = (text: string, at: number) => [sliceText(text, 0, at), sliceText(text, at)];

test("a cut parts no surrogate pair", () => {
  const isWhole = (text, at) => {
    for (const part of cut(text, at)) expect(part).toBe(part.toWellFormed());
  };
  fc.assert(fc.property(textOf("a", "😀"), fc.nat(12), isWhole), { seed: 1 });
});

test("a cut loses nothing, also of a text that holds half of a pair", () => {
  const losesNothing = (text, at) => void expect(cut(text, at).join("")).toBe(text);
  fc.assert(fc.property(textOf("a", "\ud83d", "\ude00"), fc.nat(12), losesNothing), { seed: 1 });
});
