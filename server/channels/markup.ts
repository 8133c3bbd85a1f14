import MarkdownIt, { type Token } from "markdown-it";

/** How a platform writes what Markdown can. `text`, `code`, `block` and URLs come unescaped. */
export interface Dialect {
  text(text: string): string;
  code(text: string): string;
  block(text: string, language: string): string;
  bold(inner: string): string;
  italic(inner: string): string;
  struck(inner: string): string;
  quote(inner: string): string;
  link(url: string, inner: string): string;
}

/** Other schemes can mention people, as Telegram's `tg://user` does. */
const SAFE_URL = /^(https?:\/\/|mailto:)/i;

/** The signs of the quotes and lists that a line stands in. */
const CONTAINERS = /^(?:[\s>]|(?:[-*+]|\d+[.)])\s)*/;

export const escapeMarkup = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

// A text that goes past one of these bounds is sent as it is.
const MAX_DEPTH = 40;
const MAX_CELLS = 4000;

// The parser drops what lies deeper than `maxNesting`, so that must be past our own bound.
// One definition could give its address to every link of a part, and make it many times as long.
const parser = new MarkdownIt({ linkify: true, maxNesting: MAX_DEPTH + 2 }).disable("reference");
// A name such as `setup.py` is no address.
parser.linkify.set({ fuzzyLink: false });
parser.validateLink = () => true;

/** A token with what lies between it and its closing token. */
interface Node {
  token: Token;
  children: Node[];
}

/** Short rows are padded to their table's width, so a small text can ask for very many cells. */
const mostCells = (lines: string[]): number =>
  lines.length * lines.reduce((most, line) => Math.max(most, line.split("|").length), 0);

/** Null if it is too deep. */
function parse(source: string): Node[] | null {
  const root: Node[] = [];
  const open: Node[] = [];
  const tokens = parser.parse(source, {});
  for (const token of tokens.flatMap((each) => (each.type === "inline" && each.children) || each)) {
    const node = { token, children: [] };
    if (token.nesting === -1) open.pop();
    else (open.at(-1)?.children ?? root).push(node);
    if (token.nesting === 1 && open.push(node) > MAX_DEPTH) return null;
  }
  return root;
}

/** What is shown of the result is no longer than the source, so a part that fitted still fits. */
export function renderMarkdown(source: string, dialect: Dialect): string {
  const lines = source.split(/\r\n?|\n/);
  /** The line of the source that the result has reached. */
  let line = 0;

  /** Blank lines and indentation stay as they were written. */
  function gapBefore({ map }: Token): string {
    if (!map || map[0] <= line) return "";
    const breaks = "\n".repeat(map[0] - line);
    line = map[0];
    return breaks + /^[ \t>]*/.exec(lines[line] ?? "")?.[0].replace(/> ?/g, "");
  }

  const renderAll = (nodes: Node[]): string =>
    nodes.map((node) => gapBefore(node.token) + render(node)).join("");

  function link(url: unknown, inner: string): string {
    return typeof url === "string" && SAFE_URL.test(url) ? dialect.link(url, inner) : inner;
  }

  function render({ token, children }: Node): string {
    const { type, map, content } = token;
    if (map && !/list|blockquote/.test(type)) line = map[1] - 1;
    switch (type) {
      case "list_item_open": {
        const marker = token.info ? token.info + token.markup : "•";
        return marker + (children[0]?.token.map?.[0] === line ? " " : "") + renderAll(children);
      }
      case "blockquote_open":
        return dialect.quote(renderAll(children));
      case "heading_open": {
        // Slack shows the marks of bold inside bold.
        const parts = children.flatMap((each) =>
          each.token.tag === "strong" ? each.children : each,
        );
        return dialect.bold(renderAll(parts));
      }
      case "strong_open":
        return dialect.bold(renderAll(children));
      case "em_open":
        return dialect.italic(renderAll(children));
      case "s_open":
        return dialect.struck(renderAll(children));
      case "link_open":
        return link(token.attrGet("href"), renderAll(children));
      case "image":
        return link(token.attrGet("src"), dialect.text(content || "Image"));
      case "softbreak":
      case "hardbreak":
        return "\n";
      case "hr":
        return "---";
      case "code_inline":
        return dialect.code(content);
      case "code_block":
      case "fence":
        return dialect.block(content.replace(/\n$/, ""), /\S+/.exec(token.info)?.[0] ?? "");
      case "table_open": {
        const rows = lines.slice(map?.[0], map?.[1]);
        const bare = token.level > 0 ? rows.map((row) => row.replace(CONTAINERS, "")) : rows;
        return dialect.block(bare.join("\n"), "");
      }
      default:
        return dialect.text(content) + renderAll(children);
    }
  }

  const nodes = mostCells(lines) <= MAX_CELLS && parse(source);
  return nodes ? renderAll(nodes) : dialect.text(source);
}
