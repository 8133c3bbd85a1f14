const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

export const fold = (text: string): string =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("ı", "i");

/** Search matches by stem, which this comes close to by ignoring a term's last letters. */
const stemOf = (term: string): string => term.slice(0, Math.max(4, term.length - 3));

/** The snippet in pieces, with those marked that a word of the query accounts for. */
export function highlight(snippet: string, query: string): { text: string; marked: boolean }[] {
  const terms = [...segmenter.segment(query)].flatMap((part) =>
    part.isWordLike ? [fold(part.segment)] : [],
  );
  const isMatch = (word: string): boolean =>
    terms.some((term) => word === term || (term.length > 2 && word.startsWith(stemOf(term))));
  return [...segmenter.segment(snippet)].map(({ segment }) => ({
    text: segment,
    marked: isMatch(fold(segment)),
  }));
}
