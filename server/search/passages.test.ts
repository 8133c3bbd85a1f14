import { expect, test } from "vitest";
import { PIECE_WORDS } from "../core/pieces";
import { PassageSearch } from "./passages";

async function snippets(query, text) {
  const search = new PassageSearch(query, 10);
  await search.add("MEMORY.md", text);
  return search.best().map(({ snippet }) => snippet);
}

test("a line is found by phrases that stand far apart, and only by all of them", async () => {
  const far = `grey heron ${"word ".repeat(2 * PIECE_WORDS)}white stork`;
  const found = await snippets('"grey heron" "white stork"', `grey heron alone\n${far}`);
  expect(found.toSorted()).toEqual([
    expect.stringMatching(/^grey heron word/),
    expect.stringMatching(/white stork$/),
  ]);
});

test.each(["heron", `heron ${"the ".repeat(600)}`])(
  "a word where two pieces overlap is found once (%#)",
  async (query) => {
    const line = `${"word ".repeat(3 * PIECE_WORDS + 5)}heron ${"word ".repeat(900)}`;
    expect(await snippets(query, line)).toEqual([expect.stringContaining("heron")]);
  },
);
