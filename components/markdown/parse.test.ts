import { expect, test } from "vitest";
import { OVERSIZED, TANGLED } from "../../tests/support/hostile-markdown";
import { parse } from "./parse";

const textIn = (nodes) =>
  nodes.map(({ token, children }) => token.content + textIn(children)).join("");

test.each(Object.entries(OVERSIZED))("%s is not formatted", (_, text) => {
  expect(parse(text)).toBeNull();
});

test.each(Object.entries(TANGLED))("%s is parsed to its end", (_, text) => {
  expect(textIn(parse(`${text}\n\nThe end`))).toMatch(/The end$/);
});

test.each(["> ", "- ", "> 1. "])("nothing is lost at any depth of %j", (marker) => {
  const trees = Array.from({ length: 60 }, (_, depth) => parse(`${marker.repeat(depth)}core`));
  expect(new Set(trees.map((tree) => tree && textIn(tree)))).toEqual(new Set(["core", null]));
});

test("a table of a thousand rows is still a table", () => {
  const [table] = parse(`|a|b|c|d|e|\n|-|-|-|-|-|\n${"|1|2|3|4|5|\n".repeat(1000)}`);
  expect(table.children[1].children).toHaveLength(1000);
});
