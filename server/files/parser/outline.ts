import { type FileInfo, type FilePassage, pageNameOf } from "../../core/files";
import { formatCount, oneLine } from "../../core/text";
import { estimateText, takeText } from "../../models/estimate";

// In estimated tokens.
const HEADINGS = 450;
const START = 200;
/** A text up to this size stands for itself. */
const SHORT = 800;

function headingsOf({ kind }: FileInfo, passages: FilePassage[]): string[] {
  const all = passages.flatMap(({ part, page, text }) =>
    Array.from(text.matchAll(/^(#{1,4}) (.+)/gm), ([, marks = "", title = ""]) => {
      const place = page ? `${pageNameOf(kind)} ${page}` : `part ${part}`;
      return { level: marks.length, line: `${marks} ${oneLine(title, 60)} (${place})` };
    }),
  );
  // Of too many, the lower levels go first, and then the rest is thinned to span the whole file.
  const levels = [4, 3, 2, 1].map((deepest) =>
    all.filter(({ level }) => level <= deepest).map(({ line }) => line),
  );
  const excess = (lines: string[]): number => estimateText(lines.join("\n")) / HEADINGS;
  const lines = levels.find((some, i) => excess(some) <= 1 || (levels[i + 1]?.length ?? 0) < 5);
  const step = Math.ceil(excess(lines ?? []));
  return lines?.filter((_, i) => i % step === 0) ?? [];
}

/** The first rows of each sheet, which name its columns. */
function sheetStarts(passages: FilePassage[]): string {
  const starts = passages.filter(({ page }, i) => page !== passages[i - 1]?.page);
  const share = Math.max(30, (HEADINGS + START) / starts.length);
  const rows = starts.map(({ text }) => takeText(text.split("\n", 4).join("\n"), share));
  return takeText(rows.join("\n…\n"), HEADINGS + START);
}

/** What a model is given in place of a text that is too long. */
export function outlineOf(info: FileInfo, passages: FilePassage[]): string | undefined {
  const { name, kind, pages, tokens } = info;
  if (tokens <= SHORT) return undefined;
  const lines = passages.reduce((sum, { text }) => sum + text.split("\n").length - 1, 0);
  const size = `${pages ? `${formatCount(pages)} ${pageNameOf(kind)}(s), ` : ""}${formatCount(lines)} lines.`;
  if (kind === "excel") return `${size} Its sheets begin:\n${sheetStarts(passages)}\n…`;

  // In other plain text, a line that starts with # is a comment.
  const headings = kind !== "text" || /\.md$/i.test(name) ? headingsOf(info, passages) : [];
  const start = takeText(
    passages.slice(0, 8).reduce((all, { text }) => all + text, ""),
    START,
  );
  const contents = headings.length > 0 ? `\n\nHeadings:\n${headings.join("\n")}` : "";
  return `${size} It begins:\n${start}…${contents}`;
}
