import { expect, test } from "vitest";
import { highlight } from "./highlight";

test.each([
  ["We deployed it on Friday.", "deploying friday", ["deployed", "Friday"]],
  ["İSTANBUL'da değil, Ankara", "istanbul degil", ["İSTANBUL'da", "değil"]],
  ["a cat and an apple", '"a cat"', ["a", "cat"]],
  ["明天在東京開會", "東京", ["東京"]],
  ["<b>(x)</b>", "(", []],
])("marks in %j what %j asks for", (snippet, query, marked) => {
  const pieces = highlight(snippet, query);
  expect(pieces.map(({ text }) => text).join("")).toBe(snippet);
  expect(pieces.filter((piece) => piece.marked).map(({ text }) => text)).toEqual(marked);
});
