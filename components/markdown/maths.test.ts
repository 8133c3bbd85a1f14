import { expect, test } from "vitest";
import { parse } from "./parse";

const formulasIn = (nodes) =>
  nodes.flatMap(({ token, children }) =>
    token.type === "maths" ? token.content.trim() : formulasIn(children),
  );

test.each([
  ["$a_1$, $$b_1$$, \\(c_1\\) and \\[d_1\\]", ["a_1", "b_1", "c_1", "d_1"]],
  ["$2x$ costs $5, and $ a^2 $ too", ["2x", "a^2"]],
  ["So:\n$$\na\n=\n- b\n$$\nand on", ["a\n=\n- b"]],
  ["- So\n  \\[\n  a \\\\[2pt] b\n  \\]", ["a \\\\[2pt] b"]],
  ["> $$\n> a\n> $$", ["a"]],
  ["$$a$$ and $$b$$", ["a", "b"]],
  ["**$a*b*c$** 是$x$的 $\\$5$", ["a*b*c", "x", "\\$5"]],
  ["|a|\n|-|\n|$x$|", ["x"]],
])("%j holds %j", (text, formulas) => {
  expect(formulasIn(parse(text))).toEqual(formulas);
});

test.each([
  "$5 and $10",
  "$5-$10, or $5/$10",
  "**$5** or **$10**",
  "from US$5 to 10$",
  "5 $ and 10 $",
  "$5 + $10 = $15",
  "rated $$ or $$$",
  "$HOME/$USER",
  "$5, then `a$`",
  "`$x$` and \\$x\\$",
  "```\n$$x$$\n```",
  "as in \\[1\\]",
  "$$\nunfinished",
])("%j holds no formula", (text) => {
  expect(formulasIn(parse(text))).toEqual([]);
});
