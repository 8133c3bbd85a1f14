// Finds formulas in Markdown. Each becomes a `maths` token, whose `markup` is its opening sign.
import type { StateBlock, StateInline } from "markdown-it";

export const CLOSERS: Record<string, string> = { $: "$", $$: "$$", "\\(": "\\)", "\\[": "\\]" };

const MAX_LINES = 100;

// No pattern reads past the next opener of its kind, so a text full of openers is read only once.
const NOTATIONS = Object.entries({
  $$: /\$\$((?:[^\\$`]|\\[^])+)\$\$(?!\$)/y,
  $: /(?<![\w$])\$((?:[^\\$`\n]|\\.)+)\$(?![\w$])/y,
  "\\(": /\\\(((?:[^\\]|\\[^()])+)\\\)/y,
  "\\[": /\\\[((?:[^\\]|\\[^[\]])+)\\\]/y,
});

/** Dollar signs also mark prices, and `\[1\]` is also how Markdown escapes brackets. */
function isFormula(opener: string, tex: string): boolean {
  const [padded, hasSigns] = [/^\s/.test(tex), /[\\^_=+<>]/.test(tex)];
  if (opener === "\\(") return true;
  if (opener === "\\[") return padded || hasSigns;
  if (padded !== /\s$/.test(tex)) return opener === "$$" && hasSigns;
  return !padded || hasSigns;
}

export function inlineMaths(state: StateInline, silent: boolean): boolean {
  for (const [opener, pattern] of NOTATIONS) {
    if (!state.src.startsWith(opener, state.pos)) continue;
    pattern.lastIndex = state.pos;
    const tex = pattern.exec(state.src)?.[1];
    if (!tex || pattern.lastIndex > state.posMax || !isFormula(opener, tex)) continue;
    if (!silent) Object.assign(state.push("maths", "", 0), { content: tex, markup: opener });
    state.pos = pattern.lastIndex;
    return true;
  }
  return false;
}

/** A formula on lines of its own, where a line such as `=` or `- x` is no heading or list. */
export function blockMaths(
  state: StateBlock,
  start: number,
  end: number,
  silent: boolean,
): boolean {
  const lineAt = (line: number): string =>
    state.src.slice(state.bMarks[line]! + state.tShift[line]!, state.eMarks[line]).trimEnd();
  const opener = lineAt(start).slice(0, 2);
  if (opener !== "$$" && opener !== "\\[") return false;

  const lines: string[] = [];
  for (let line = start; line < Math.min(end, start + MAX_LINES) && !state.isEmpty(line); line++) {
    const text = lineAt(line).slice(line === start ? 2 : 0);
    const closer = text.indexOf(CLOSERS[opener]!);
    lines.push(closer < 0 ? text : text.slice(0, closer));
    if (closer < 0) continue;
    const tex = lines.join("\n");
    if (closer < text.length - 2 || !tex.trim()) return false;
    if (opener === "\\[" && !isFormula(opener, tex)) return false;
    if (silent) return true;
    Object.assign(state.push("maths", "", 0), { content: tex, markup: opener });
    state.line = line + 1;
    return true;
  }
  return false;
}
