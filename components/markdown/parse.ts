import MarkdownIt, { type Token } from "markdown-it";
import footnotes from "markdown-it-footnote";

// Text that goes past one of these bounds is shown as it is.
const MAX_LENGTH = 100_000;
const MAX_DEPTH = 40;
const MAX_ELEMENTS = 20_000;
/** What counts as many elements, since it becomes many. */
const WEIGHTS: Record<string, number> = { fence: 40, code_block: 40, image: 10 };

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
    if (token.type !== "text") elements += WEIGHTS[token.type] ?? 1;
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
