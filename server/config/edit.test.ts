import { set, unset } from "es-toolkit/compat";
import fc from "fast-check";
import JSON5 from "json5";
import { expect, test } from "vitest";
import { editText, listEdits } from "./edit";

const FILE = `// top
{
  // above a
  a: { b: 0x10 }, // beside a
  /* above b */ 'b': { a: {
    // inside
    c: 'x' /* before the comma */ ,
  } },
  c: +.5 // last
}
// bottom
`;

test("changes only the lines that it must", () => {
  const edits = [
    { path: ["b", "a", "c"], value: "y" },
    { path: ["d", "e/f"], value: [1] },
    { path: ["a"] },
  ];
  expect(editText(FILE, edits)).toBe(`// top
{
  // above a
  // beside a
  /* above b */ 'b': { a: {
    // inside
    c: "y" /* before the comma */ ,
  } },
  c: +.5, // last
  d: {
    "e/f": [
      1,
    ],
  },
}
// bottom
`);
});

test("any edits mean what they would on the parsed value, and keep the outer comments", () => {
  const path = fc.array(fc.constantFrom("a", "b", "c", "x y", "null"), {
    minLength: 1,
    maxLength: 3,
  });
  const value = fc.oneof(fc.constant(undefined), fc.string({ unit: "binary" }), fc.boolean());
  const file = fc.constantFrom(FILE, `\uFEFF${FILE.replaceAll("\n", "\r\n")}`);
  fc.assert(
    fc.property(file, fc.array(fc.record({ path, value })), (text, edits) => {
      const expected = JSON5.parse(text);
      for (const { path, value } of edits) {
        if (value === undefined) unset(expected, path);
        else set(expected, path, value);
      }
      const edited = editText(text, edits);
      expect(JSON5.parse(edited)).toEqual(expected);
      for (const comment of ["top", "above a", "beside a", "above b", "last", "bottom"]) {
        expect(edited).toContain(comment);
      }
      expect(/[^\r]\n/.test(edited)).toBe(text === FILE);
    }),
    { seed: 1 },
  );
});

test("starts an empty file, and removes a key that is written twice", () => {
  expect(editText("", [{ path: ["a"], value: 1 }])).toBe("{\n  a: 1,\n}\n");
  expect(JSON5.parse(editText("{ a: 1, a: 2 }", [{ path: ["a"] }]))).toEqual({});
});

test("an array's other items keep their comments and their spelling", () => {
  const text = "{ list: [\n  'a',\n  // why\n  0x10,\n  { c: 1 } // last\n] }";
  const items = JSON5.parse(text).list;
  const edited = editText(text, [
    { path: ["list", "2", "c"], value: 2 },
    ...listEdits(["list"], items, { drop: (item) => item === "a", append: ["d", "e"] }),
    ...listEdits(["other"], [], { append: ["f"] }),
  ]);
  expect(JSON5.parse(edited)).toEqual({ list: [16, { c: 2 }, "d", "e"], other: ["f"] });
  expect(edited).toContain("[\n  // why\n  0x10,\n  { c: 2 }, // last\n");
  const emptied = editText(text, listEdits(["list"], items, { drop: () => true }));
  expect(JSON5.parse(emptied)).toEqual({ list: [] });
});
