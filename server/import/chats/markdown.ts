import { compact, uniq } from "es-toolkit";
import { LIMITS } from "../../core/limits";
import { oneLine } from "../../core/text";

const LABEL_LENGTH = 120;

/** A fenced block, which may lack its end, or a span of code on one line. */
const CODE = /^ {0,3}(`{3,}|~{3,})(?![`~]).*\n[^]*?(?:^ {0,3}\1|$(?![^]))|`[^`\n]+`/;

export const paragraphs = (parts: string[]): string =>
  parts.filter((part) => part.trim()).join("\n\n");

/** Empty unless the address is on the web. Without a label, the site's name stands for it. */
export function link(address: unknown, label: unknown = ""): string {
  const url =
    typeof address === "string" && address.length <= LIMITS.addressLength
      ? URL.parse(address)
      : null;
  if (!url || !["http:", "https:"].includes(url.protocol)) return "";
  const name = typeof label === "string" && oneLine(label, LABEL_LENGTH);
  const text = (name || url.hostname.replace(/^www\./, "")).replace(/[[\]\\<>`*_]/g, "\\$&");
  return `[${text}](${url.href.replaceAll("(", "%28").replaceAll(")", "%29")})`;
}

/**
 * Gives what takes the place of each of a text's markers. A short marker can stand for long links, so
 * those that it has given before may only add a few times the text's length.
 */
export function citationsIn(text: string): (links: string[]) => string {
  const given = new Set<string>();
  let room = 1000 + 4 * text.length;
  return (links) => {
    const found = uniq(compact(links)).filter((each) =>
      given.has(each) ? (room -= each.length) >= 0 : given.add(each),
    );
    return found.length > 0 ? ` (${found.join(", ")})` : "";
  };
}

/** Like `replace`, but it leaves a text as it is from where it has more markers than any reply. */
export function replaceMarkers(
  text: string,
  pattern: RegExp,
  replace: (match: RegExpExecArray) => string,
): string {
  let [done, from, count] = ["", 0, 0];
  for (const match of text.matchAll(pattern)) {
    done += text.slice(from, match.index) + replace(match);
    from = match.index + match[0].length;
    if (++count === LIMITS.importParts) break;
  }
  return done + text.slice(from);
}

/** A block of code, in a fence that is longer than any inside it. */
export function fenced(code: string, language = ""): string {
  const longest = (code.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${/^[\w+#-]*/.exec(language)?.[0]}\n${code.replace(/^\n|\n$/g, "")}\n${fence}`;
}

/** Replaces what starts outside code. The pattern's groups must be named, as the first is taken. */
export function replaceOutsideCode(
  text: string,
  pattern: RegExp,
  replace: (groups: Partial<Record<string, string>>, found: string) => string,
): string {
  if (!pattern.test(text)) return text;
  const either = new RegExp(`${CODE.source}|(?<found>${pattern.source})`, "gm");
  return replaceMarkers(text, either, ({ 0: match, groups = {} }) =>
    groups.found === undefined ? match : replace(groups, match),
  );
}

/** The value of an attribute in a tag. */
export const attribute = (tag: string, name: string): string =>
  new RegExp(`\\b${name}="([^"]*)"`).exec(tag)?.[1] ?? "";

const LANGUAGES: [RegExp, string][] = [
  [/html/, "html"],
  [/svg/, "svg"],
  [/react/, "jsx"],
  [/mermaid/, "mermaid"],
];

export interface Artifact {
  title: string;
  /** A media type. */
  type: string;
  language: string;
  content: string;
}

/** A document goes into the reply as it is, and all else as code. */
export function artifactText({ title, type, language, content }: Artifact): string {
  const named = language || LANGUAGES.find(([pattern]) => pattern.test(type))?.[1];
  const body = type === "text/markdown" ? content.trim() : fenced(content, named);
  return paragraphs([title.trim() && `**${title.trim()}**`, body]);
}
