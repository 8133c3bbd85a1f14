import fc from "fast-check";
import { expect, test } from "vitest";
import { LongText, jsonPieces } from "./json-pieces";
import { phrase } from "./phrase";

const long = fc
  .tuple(fc.string({ unit: "binary", minLength: 1 }), fc.nat(3))
  .map(([text, lead]) => "a".repeat(lead) + `${text}😀"`.repeat(20_000 / text.length));

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(undefined, null, 1.5, true, "short", new Date(0), phrase("is required")),
    long,
    fc.array(long, { maxLength: 2 }).map((pieces) => new LongText(pieces)),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(fc.string(), tie("value"), { maxKeys: 3 }),
  ),
}));

test("a value in short pieces is the same JSON as in one", () => {
  const isSame = (data) => {
    const pieces = [...jsonPieces({ data })];
    expect(pieces.join("")).toBe(JSON.stringify({ data }));
    expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThan(100_000);
  };
  fc.assert(fc.property(value, isSame), { seed: 1, numRuns: 60 });
});
