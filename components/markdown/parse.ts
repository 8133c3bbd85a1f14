import MarkdownIt, { type Token } from "markdown-it";
import footnotes from "markdown-it-footnote";
import { blockMaths, inlineMaths } from "./maths";

// Text that goes past one of these bounds is shown as it is.
const MAX_LENGTH = 100_000;
const MAX_DEPTH = 40;
const MAX_ELEMENTS = 20_000;
const BREAK = /<br ?\/?>/iy;

export interface Node {
  token: Token;
  children: Node[];
}

// The parser drops what lies deeper than `maxNesting`, so `toTree` must give up before that.
const parser = new MarkdownIt({ linkify: true, maxNesting: MAX_DEPTH + 2 })
  .use(footnotes)
  .disable("footnote_inline");
// A name such as `setup.py` is no address.
parser.linkify.set({ fuzzyLink: false });
// The renderer decides, and shows an unsafe link as its label.
parser.validateLink = () => true;
// Short rows are padded to their table's width, so a small text can ask for millions of cells.
parser.block.ruler.before("table", "bound", ({ tokens }) => {
  if (tokens.length > MAX_ELEMENTS * 3) throw new RangeError("Too large to draw");
  return false;
});

parser.block.ruler.after("fence", "maths", blockMaths, {
  alt: ["paragraph", "blockquote", "list"],
});
parser.inline.ruler.before("escape", "maths", inlineMaths);
// The only HTML that is honoured, since a table's cell has no other way to break a line.
parser.inline.ruler.before("autolink", "break", (state, silent) => {
  BREAK.lastIndex = state.pos;
  if (!BREAK.test(state.src)) return false;
  if (!silent) state.push("hardbreak", "br", 0);
  state.pos = BREAK.lastIndex;
  return true;
});

/** How many elements a token counts as. */
function weightOf({ type, info, content }: Token): number {
  if (type === "maths") return 10 + Math.min(content.length / 4, 1000);
  if (type === "fence" && info.includes("mermaid")) return 800;
  if (type === "fence" || type === "code_block" || type === "image") return 40;
  return type === "text" ? 0 : 1;
}

function toTree(tokens: Token[]): Node[] {
  const root: Node[] = [];
  const open: Node[] = [];
  let elements = 0;
  for (const token of tokens.flatMap((each) => (each.type === "inline" && each.children) || each)) {
    if (token.nesting === -1) {
      open.pop();
      continue;
    }
    const node = { token, children: [] };
    (open.at(-1)?.children ?? root).push(node);
    if (token.nesting === 1) open.push(node);
    elements += weightOf(token);
    if (open.length > MAX_DEPTH || elements > MAX_ELEMENTS)
      throw new RangeError("Too large to draw");
  }
  return root;
}

/** Null for a text that is too long or too deeply nested to draw. */
export function parse(text: string): Node[] | null {
  if (text.length > MAX_LENGTH) return null;
  try {
    return toTree(parser.parse(text, {}));
  } catch {
    return null;
  }
}
