import type { Nodes, Parent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";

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

export const escapeMarkup = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** What is shown of the result is no longer than the source, so a part that fitted still fits. */
export function renderMarkdown(source: string, dialect: Dialect): string {
  const start = (node: Nodes): number => node.position?.start.offset ?? 0;
  const end = (node: Nodes): number => node.position?.end.offset ?? 0;
  const sourceOf = (node: Nodes): string => source.slice(start(node), end(node));
  const inline = ({ children }: Parent): string => children.map(render).join("");

  /** List markers and blank lines stay as they were written. */
  function blocks(node: Nodes & Parent): string {
    let at = start(node);
    const parts = node.children.map((child) => {
      const gap = source.slice(at, start(child)).replace(/> ?/g, "");
      at = end(child);
      return dialect.text(gap.replace(/[-*+](?=\s)/, "•")) + render(child);
    });
    return parts.join("");
  }

  function render(node: Nodes): string {
    switch (node.type) {
      case "root":
      case "list":
      case "listItem":
        return blocks(node);
      case "blockquote":
        return dialect.quote(blocks(node));
      case "paragraph":
        return inline(node);
      case "heading": {
        // Slack shows the marks of bold inside bold.
        const parts = node.children.map((each) =>
          each.type === "strong" ? inline(each) : render(each),
        );
        return dialect.bold(parts.join(""));
      }
      case "strong":
        return dialect.bold(inline(node));
      case "emphasis":
        return dialect.italic(inline(node));
      case "delete":
        return dialect.struck(inline(node));
      case "link":
        return SAFE_URL.test(node.url) ? dialect.link(node.url, inline(node)) : inline(node);
      case "text":
        return dialect.text(node.value);
      case "break":
        return "\n";
      case "inlineCode":
        return dialect.code(node.value);
      case "code":
        return dialect.block(node.value, node.lang ?? "");
      case "table":
        return dialect.block(sourceOf(node), "");
      default:
        return dialect.text(sourceOf(node));
    }
  }

  return render(
    fromMarkdown(source, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }),
  );
}
