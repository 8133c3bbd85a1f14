import { compact, uniq, uniqBy } from "es-toolkit";
import { spanOf } from "../core/pieces";
import { type Word, foldForSearch, hasRunningScript, isSign, rootOf, wordsOf } from "../core/terms";
import type { Pattern } from "../store/search-index";

const MAX_WORDS = 24;
/** A shorter prefix matches a large part of any index. */
const MIN_PREFIX = 3;
/** The part of a word's weight that its relatives do not get. */
const EXACT_SHARE = 0.25;

const ASKING = "who whom whose what which when where why how";
const STOP_WORDS = new Set(
  `${ASKING} a an the this that these those some any each both such i me my we us our you your he him
  his she her it its they them their am is are was were be been being do does did done have has had
  having will would shall should can could might must of in on at to for from by with about as into
  over than then and or but if so not no there here also just very too s t d m ll re ve`.split(
    /\s+/,
  ),
);

export type Term = Pattern & {
  /** A word may be looked for in several ways, which share its weight. */
  share: number;
  /** An id, path or URL. A message that holds it whole comes before all others. */
  literal?: boolean;
};

export interface Query {
  terms: Term[];
  /** What a message has that holds every word. */
  whole: Pattern[];
  /** Quoted phrases, which a result must hold word for word. */
  phrases: Word[][];
  /** The most words that must stand together. */
  span: number;
  /** A question is also after its answer, which may share no word with it. */
  isQuestion: boolean;
}

/** A word, or several that must stand together. */
interface Sought {
  stems: string[];
  /** As far as it has been typed. */
  begun?: string;
  literal?: boolean;
}

export const phraseOf = (words: Word[]): Sought => ({ stems: words.map((word) => word.stem) });

/** Signs of Chinese and Japanese count in pairs, which stand in for their words. */
function tellingOf(words: Word[]): Sought[] {
  return words.flatMap((word, i) => {
    const [before, after] = [words[i - 1], words[i + 1]];
    if (!isSign(word)) return STOP_WORDS.has(word.form) ? [] : phraseOf([word]);
    if (after && isSign(after)) return phraseOf([word, after]);
    return before && isSign(before) ? [] : phraseOf([word]);
  });
}

/** The word itself, its relatives, and what it may become. The word itself matches all three. */
function termsOf({ stems, begun, literal }: Sought): Term[] {
  const root = stems.length === 1 ? rootOf(stems[0] ?? "") : undefined;
  const prefixes = uniq(compact([root, begun]));
  if (prefixes.length === 0) return [{ stems, literal, share: 1 }];
  const share = (1 - EXACT_SHARE) / prefixes.length;
  return [{ stems, literal, share: EXACT_SHARE }, ...prefixes.map((prefix) => ({ prefix, share }))];
}

const looksPasted = (chunk: string): boolean => /\d|\w[/\\.@_:=]+\w|-\w+-/.test(chunk);

/** With `typing`, the last word may be unfinished. */
export function parseQuery(text: string, typing = false): Query {
  const all = wordsOf(text);
  const quoted = Array.from(text.matchAll(/["“]([^"“”]*)["”]/g), ([, phrase = ""]) => phrase);
  const phrases = quoted
    .map((phrase) => wordsOf(phrase))
    .filter((words) => words.length > 0)
    .slice(0, MAX_WORDS);
  const chunks = text.split(/\s+/).map((chunk) => ({ chunk, words: wordsOf(chunk) }));
  const pasted = chunks.filter(({ chunk, words }) => words.length > 1 && looksPasted(chunk));
  const literals = pasted.map(({ words }) => ({ ...phraseOf(words), literal: true }));

  const last = all.at(-1);
  const isOpen =
    typing && last && last.form.length >= MIN_PREFIX && /[\p{L}\p{N}\p{M}]$/u.test(text);
  const open = isOpen ? [{ ...phraseOf([last]), begun: last.form }] : [];
  const telling = [...open, ...literals, ...chunks.flatMap(({ words }) => tellingOf(words))];
  const found: Sought[] = telling.length > 0 ? telling : all.map((word) => phraseOf([word]));
  // Of a pasted page, the longest words are likely to be the rarest.
  const sought = uniqBy(found, ({ stems }) => stems.join(" "))
    .sort((a, b) => b.stems.join("").length - a.stems.join("").length)
    .slice(0, MAX_WORDS);
  return {
    terms: sought.flatMap(termsOf),
    whole: sought.map(({ stems, begun }) => (begun ? { prefix: begun } : { stems })),
    phrases,
    span: Math.max(0, ...[...quoted, ...pasted.map(({ chunk }) => chunk)].map(spanOf)),
    isQuestion:
      all.length > 2 && (/[?？؟]\s*$/.test(text) || ASKING.split(" ").includes(all[0]?.form ?? "")),
  };
}

/** Adds each Thai word letter by letter, as a message that awaits the index's rebuild holds it. */
export function withSpeltWords(query: Query): Query {
  const spelt = query.terms.flatMap((term) => {
    const word = "stems" in term ? term.stems.join("") : "";
    const letters = [...word].map((letter) => foldForSearch(letter).replaceAll(" ", ""));
    return hasRunningScript(word) ? { stems: compact(letters), share: 1 } : [];
  });
  return { ...query, terms: [...query.terms, ...spelt] };
}

/** Whether a word is the first, or the only one, that a pattern asks for. */
export const opens = (pattern: Pattern, { form, stem }: Word): boolean =>
  "prefix" in pattern
    ? form.startsWith(pattern.prefix) || stem.startsWith(pattern.prefix)
    : stem === pattern.stems[0];
