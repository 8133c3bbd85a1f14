import { expect, test } from "vitest";
import { objectSchema, plainSchema } from "./schemas";

const [string, number] = [{ type: "string" }, { type: "number" }];

test("alternatives at the top become one object, which requires only what all do", () => {
  const schema = {
    $defs: { ById: { properties: { id: number, at: number }, required: ["id"] } },
    oneOf: [
      { $ref: "#/$defs/ById" },
      { properties: { name: string, at: string }, required: ["name"] },
    ],
    allOf: [{ properties: { team: string }, required: ["team"] }],
  };
  expect(objectSchema(schema)).toEqual({
    $defs: schema.$defs,
    type: "object",
    properties: { id: number, name: string, team: string, at: { anyOf: [number, string] } },
    required: ["team"],
  });
  expect(objectSchema({})).toEqual({ type: "object", properties: {} });
});

test("a plain schema has only the basic keywords, and ends where its source refers to itself", () => {
  const properties = {
    tags: { type: ["array", "null"], minItems: 1 },
    size: { anyOf: [number, string] },
  };
  expect(plainSchema({ type: "object", properties, additionalProperties: false })).toEqual({
    type: "object",
    properties: { tags: { type: "array", items: string }, size: number },
  });
  const node = { type: "object", properties: { next: { $ref: "#/$defs/Node" } } };
  expect(JSON.stringify(plainSchema({ ...node, $defs: { Node: node } }))).not.toContain("$ref");
});

test("definitions that name each other many times are not written out each time", () => {
  const refs = Array(20).fill({ $ref: "#/$defs/a" });
  const a = { anyOf: refs, properties: { ...refs } };
  const schema = { ...a, $defs: { a } };
  expect(objectSchema(schema).properties).toEqual(a.properties);
  expect(JSON.stringify(plainSchema(schema)).length).toBeLessThan(10_000);
});
