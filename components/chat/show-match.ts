import { fold, highlight } from "../palette/highlight";
import { keepInView } from "./keep-in-view";
import type { Sought } from "./sought";

/** How many words on each side of a match are compared with the snippet. */
const NEAR = 20;

/** The query's words in the row, where the words around them are most like the snippet's. */
function findMatch(row: Element, { query, snippet }: Sought): Range[] {
  const words: { node: Node; start: number; text: string; marked: boolean }[] = [];
  const nodes = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  for (let node = nodes.nextNode(); node; node = nodes.nextNode()) {
    let start = 0;
    for (const piece of highlight(node.textContent ?? "", query)) {
      if (piece.text.trim()) words.push({ node, start, ...piece });
      start += piece.text.length;
    }
  }
  const wanted = new Set(highlight(snippet, "").map(({ text }) => fold(text)));
  const shared = words.map(({ text }) => (wanted.has(fold(text)) ? fold(text) : ""));
  let best = { score: 0, around: words.slice(0, 0) };
  for (const [index, { marked }] of words.entries()) {
    const span = [Math.max(0, index - NEAR), index + NEAR];
    const score = marked ? new Set(shared.slice(...span)).size : 0;
    if (score > best.score) best = { score, around: words.slice(...span) };
  }
  return best.around
    .filter(({ marked }) => marked)
    .map(({ node, start, text }) => {
      const range = new Range();
      range.setStart(node, start);
      range.setEnd(node, start + text.length);
      return range;
    });
}

/**
 * Marks the match in the current row of `box`, and keeps it in the middle while rows and Markdown
 * arrive, until the reader takes over. Returns a function that undoes it.
 */
export function showMatch(
  box: HTMLElement,
  sought: Sought,
  scrollTo: (top: number) => void,
): () => void {
  let ranges: Range[] = [];
  function show(): void {
    const row = box.querySelector("[data-index][aria-current]");
    // A range collapses when its text is replaced.
    if (row && (ranges[0]?.collapsed ?? true)) ranges = findMatch(row, sought);
    CSS.highlights.set("match", new Highlight(...ranges));
    const match = ranges[0]?.getBoundingClientRect();
    if (!match?.height) return;
    // Code and tables scroll sideways.
    const wide = ranges[0]?.startContainer.parentElement?.closest(".overflow-x-auto");
    wide?.scrollBy(match.left - wide.getBoundingClientRect().left - wide.clientWidth / 2, 0);
    const offset = match.top - box.getBoundingClientRect().top - box.clientHeight / 2;
    if (Math.abs(offset) > 1) scrollTo(box.scrollTop + offset);
  }
  const release = keepInView(box, show);
  return () => {
    release();
    CSS.highlights.delete("match");
  };
}
