import { once } from "es-toolkit";
import { stemmer } from "stemmer";
import { PLAIN_FORMS } from "./irregular";

/** In these scripts a sign says about as much as a word, and each is indexed by itself. */
const SIGN = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー]`;
/** These spell words with letters but leave no space between them, so a dictionary has to part them. */
const RUNNING = String.raw`[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const SPACED = String.raw`[[\p{L}\p{N}\p{M}]--${SIGN}--${RUNNING}]`;
// The segmenter's time grows with the square of a text's length.
const RUN = new RegExp(`${SIGN}|(${RUNNING}{1,500})|${SPACED}{1,64}`, "gv");
/** One word, or about one where it would take a dictionary to tell. */
export const WORD = `${SPACED}{1,64}|${SIGN}|${RUNNING}{1,4}`;
const IS_SIGN = new RegExp(`^${SIGN}`, "u");
const UNSPACED = new RegExp(`${SIGN}|${RUNNING}`, "gu");
const ANY_RUNNING = new RegExp(RUNNING, "u");
const NO_LETTER = /[^\p{L}\p{N}\p{M}]/gu;

const segmenter = once(() => new Intl.Segmenter("en", { granularity: "word" }));

/** Letters whose mark Unicode does not take apart, or whose capital hides a difference. */
const PLAIN: Record<string, string> = { ı: "i", ß: "ss", ς: "σ", ø: "o", ł: "l", đ: "d" };

/**
 * Text without case, diacritics or the invisible mark that follows an emoji, and with the signs of
 * scripts without spaces set apart, so that they match inside a sentence.
 */
export const foldForSearch = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/\p{Diacritic}(?<=\p{M})|\p{Variation_Selector}/gu, "")
    .toLowerCase()
    .replace(/[ıßςøłđ]/g, (letter) => PLAIN[letter] ?? letter)
    .replace(UNSPACED, " $& ");

export interface Word {
  /** The word as written, folded. */
  form: string;
  stem: string;
  /** Where it starts in the text. */
  at: number;
}

export const isSign = ({ form }: Word): boolean => IS_SIGN.test(form);

/**
 * Most languages inflect the end of a word, so words that share their first five letters are taken
 * to be related. A word of under four letters has too many such, and one with a digit has none.
 */
export const rootOf = (stem: string): string | undefined =>
  /^[\p{L}\p{M}]{4,5}(?=[\p{L}\p{M}]*$)/u.exec(stem)?.[0];

export const hasRunningScript = (text: string): boolean => ANY_RUNNING.test(text);

function formOf(written: string): string {
  // Folding is the slow part of indexing. In Thai and its neighbours, marks tell words apart.
  if (/^\w+$/.test(written)) return written.toLowerCase();
  return (hasRunningScript(written) ? written : foldForSearch(written)).replace(NO_LETTER, "");
}

function wordAt(written: string, at: number): Word {
  const form = formOf(written);
  return { form, stem: /^[a-z]+$/.test(form) ? stemmer(PLAIN_FORMS.get(form) ?? form) : form, at };
}

/** The one way that both the index and queries cut text into words. */
export function wordsOf(text: string): Word[] {
  const words: Word[] = [];
  for (let match; (match = RUN.exec(text));) {
    const start = match.index;
    if (!match[1]) words.push(wordAt(match[0], start));
    else
      for (const { segment, index } of segmenter().segment(match[0]))
        words.push(wordAt(segment, start + index));
  }
  return words.filter(({ form }) => form);
}

/** A text as the search index holds it. Each word has a space on both sides. */
export function indexText(text: string): { stems: string; forms: string } {
  const stems: string[] = [];
  const forms = new Set<string>();
  for (const { form, stem } of wordsOf(text)) {
    stems.push(stem);
    if (form !== stem) forms.add(form);
  }
  return { stems: spaced(stems), forms: spaced([...forms]) };
}

export const spaced = (words: string[]): string => (words.length > 0 ? ` ${words.join(" ")} ` : "");
