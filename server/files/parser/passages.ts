import { capitalize } from "es-toolkit";
import { type FileInfo, type FilePassage, pageNameOf } from "../../core/files";
import { indexText } from "../../core/terms";
import { sliceText } from "../../core/text";

/** In characters. A search returns whole passages, and several must fit a small window. */
const LENGTH = 1000;

/** Cuts at the end of a line where there is one, or else of a word. */
function* split(text: string): Generator<string> {
  for (let at = 0; at < text.length;) {
    const most = sliceText(text, at, at + LENGTH);
    const isLast = at + most.length === text.length;
    const end = isLast ? 0 : most.lastIndexOf("\n") + 1 || most.lastIndexOf(" ") + 1;
    const passage = most.slice(0, end || undefined);
    at += passage.length;
    yield passage;
  }
}

/** Each page opens with a line of its own that names it, so that a model can cite it. */
export function toPassages(
  text: string[] | string,
  { kind, sheets }: Pick<FileInfo, "kind" | "sheets">,
): FilePassage[] {
  const label = (i: number): string =>
    `[${capitalize(pageNameOf(kind))} ${i + 1}${sheets ? `: ${sheets[i]}` : ""}]`;
  const pages = Array.isArray(text)
    ? text.map((words, i) => ({ page: i + 1, words: `${label(i)}\n${words.trimEnd()}\n\n` }))
    : [{ page: 0, words: text }];
  return pages
    .flatMap(({ page, words }) =>
      Array.from(split(words.toWellFormed()), (text) => ({ page, text })),
    )
    .map(({ page, text }, i) => ({ part: i + 1, page, text, stems: indexText(text).stems }));
}
