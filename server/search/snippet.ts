import { overdue } from "../core/pace";
import { piecesOf } from "../core/pieces";
import { type Word, spaced, wordsOf } from "../core/terms";
import { oneLine, sliceText } from "../core/text";
import { type Query, type Term, opens } from "./query";

const LENGTH = 240;
const LEAD = 60;

/** Where the first run of words starts that has these forms or stems, or -1. */
function findRun(words: Word[], by: "form" | "stem", run: string[]): number {
  const all = spaced(words.map((word) => word[by]));
  const at = all.indexOf(spaced(run));
  return at < 0 ? -1 : (words[all.slice(0, at).split(" ").length - 1]?.at ?? -1);
}

export const findPhrase = (words: Word[], phrase: Word[]): number =>
  findRun(
    words,
    "form",
    phrase.map(({ form }) => form),
  );

export const findTerm = (words: Word[], term: Term): number =>
  "prefix" in term
    ? (words.find((word) => opens(term, word))?.at ?? -1)
    : findRun(words, "stem", term.stems);

/**
 * Where each finder first finds something in a text of any length, or -1. It looks a piece at a
 * time, from `firstPart` on and then from the start, and no find has more words than `span`.
 */
export async function findAll(
  text: string,
  finders: ((words: Word[]) => number)[],
  { firstPart, span }: { firstPart: number; span: number },
): Promise<number[]> {
  const found = finders.map(() => -1);
  const pieces = piecesOf(text, span);
  for (const piece of [...pieces.slice(firstPart), ...pieces.slice(0, firstPart)]) {
    if (!found.includes(-1)) break;
    await overdue();
    const words = wordsOf(piece.text);
    for (const [i, find] of finders.entries()) {
      const at = found[i] === -1 ? find(words) : -1;
      if (at >= 0) found[i] = piece.start + at;
    }
  }
  return found;
}

/** Where each of the query's quoted phrases stands in a text of any length, or -1. */
export function findPhrases(
  text: string,
  { phrases, span }: Query,
  firstPart = 0,
): Promise<number[]> {
  const finders = phrases.map((phrase) => (words: Word[]) => findPhrase(words, phrase));
  return findAll(text, finders, { firstPart, span });
}

/** One line of the text, from an offset that `snippetAt` gave. */
export const snippetFrom = (text: string, offset: number): string =>
  offset === 0 ? oneLine(text, LENGTH) : `…${oneLine(sliceText(text, offset), LENGTH)}`;

/** One line of the text that shows what stands at `match`, and where that line starts. */
export function snippetAt(text: string, match: number): { snippet: string; offset: number } {
  if (text.length <= LENGTH || match <= LEAD) return { snippet: snippetFrom(text, 0), offset: 0 };
  const offset = match - LEAD + text.slice(match - LEAD, match).search(/(?<=\s)|$/);
  return { snippet: snippetFrom(text, offset), offset };
}
