import { type Word, isUnspaced, wordsOf } from "../core/terms";
import type { Pattern } from "../store/search-index";

const MAX_TERMS = 24;
/** A shorter prefix matches a large part of any index. */
const MIN_PREFIX = 3;

const ASKING = "who whom whose what which when where why how";
const STOP_WORDS = new Set(
  `${ASKING} a an the this that these those some any each both such i me my we us our you your he him
  his she her it its they them their am is are was were be been being do does did done have has had
  having will would shall should can could might must of in on at to for from by with about as into
  over than then and or but if so not no there here also just very too s t d m ll re ve`.split(
    /\s+/,
  ),
);

export interface Term extends Pattern {
  /** An id, path or URL. A message that holds it whole comes before all others. */
  literal?: boolean;
}

export interface Query {
  terms: Term[];
  /** Quoted phrases, which a result must hold word for word. */
  phrases: Word[][];
  /** A question is also after its answer, which may share no word with it. */
  isQuestion: boolean;
}

export const termOf = (words: Word[]): Term => ({ stems: words.map((word) => word.stem) });

/** Signs of an unspaced script count in pairs, which stand in for its words. */
function termsOf(words: Word[]): Term[] {
  return words.flatMap((word, i) => {
    const [before, after] = [words[i - 1], words[i + 1]];
    if (!isUnspaced(word)) return STOP_WORDS.has(word.form) ? [] : termOf([word]);
    if (after && isUnspaced(after)) return termOf([word, after]);
    return before && isUnspaced(before) ? [] : termOf([word]);
  });
}

const looksPasted = (chunk: string): boolean => /\d|\w[/\\.@_:=]+\w|-\w+-/.test(chunk);

/** With `typing`, the last word may be unfinished. */
export function parseQuery(text: string, typing = false): Query {
  const all = [...wordsOf(text)];
  const phrases = [...text.matchAll(/["“]([^"“”]*)["”]/g)]
    .map(([, phrase = ""]) => [...wordsOf(phrase)])
    .filter((words) => words.length > 0)
    .slice(0, MAX_TERMS);
  const chunks = text.split(/\s+/).map((chunk) => ({ chunk, words: [...wordsOf(chunk)] }));
  const literals = chunks
    .filter(({ chunk, words }) => words.length > 1 && looksPasted(chunk))
    .map(({ words }) => ({ ...termOf(words), literal: true }));

  const last = all.at(-1);
  const isOpen = typing && last && last.form.length >= MIN_PREFIX && /[\p{L}\p{N}]$/u.test(text);
  const open = isOpen ? [{ ...termOf([last]), prefix: last.form }] : [];
  const telling = [...open, ...literals, ...chunks.flatMap(({ words }) => termsOf(words))];
  const terms = new Map<string, Term>();
  for (const term of telling.length > 0 ? telling : all.map((word) => termOf([word]))) {
    const name = term.stems.join(" ");
    if (!terms.has(name)) terms.set(name, term);
  }

  // Of a pasted page, the longest words are likely to be the rarest.
  const length = (term: Term): number => term.stems.join("").length;
  return {
    terms: [...terms.values()].sort((a, b) => length(b) - length(a)).slice(0, MAX_TERMS),
    phrases,
    isQuestion:
      all.length > 2 && (/[?？]\s*$/.test(text) || ASKING.split(" ").includes(all[0]?.form ?? "")),
  };
}
