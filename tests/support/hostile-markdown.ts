const table = (columns: number, rows: number) =>
  `${"|a".repeat(columns)}|\n${"|-".repeat(columns)}|\n${"|b\n".repeat(rows)}\n`;

/** More than a page can draw. */
export const OVERSIZED = {
  "a quote in 3,000 quotes": `${">".repeat(3000)} deep`,
  "a list in 2,000 lists": `${"- ".repeat(2000)}deep`,
  "an indented list": Array.from({ length: 200 }, (_, i) => `${"  ".repeat(i)}- a`).join("\n"),
  "a run of stars": `${"*".repeat(9000)}deep${"*".repeat(9000)}`,
  "nested emphasis": `${"*a **a ".repeat(1300)}deep${" a** a*".repeat(1300)}`,
  "a table of short rows": table(250, 250).repeat(50),
  "a crowd of code blocks": "```js\na\n```\n".repeat(5000),
  "a crowd of formulas": "$x$ ".repeat(5000),
  "a long code block": `\`\`\`js\n${"let a = 1;\n".repeat(12_000)}\`\`\``,
};

/** Openers that never close, which make a careless parser search again and again. */
export const TANGLED = Object.fromEntries(
  [
    "[",
    "![",
    "[a](",
    "[a](<",
    "[^",
    "*a_ ",
    "a**b",
    "~a ",
    "<a ",
    "&#",
    "a@",
    "http://",
    "\\(",
    "\\[",
    "$a ",
  ].map((opener) => [`a run of ${opener}`, `a ${opener.repeat(12_000 / opener.length)}`]),
);
