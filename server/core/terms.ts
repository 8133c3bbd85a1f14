import { stemmer } from "stemmer";
import { PLAIN_FORMS } from "./irregular";

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー]`;
const UNSPACED_SIGN = new RegExp(UNSPACED, "gu");
const WORD = new RegExp(String.raw`${UNSPACED}|[[\p{L}\p{N}\p{M}]--${UNSPACED}]{1,64}`, "gv");

/** Letters whose mark Unicode does not take apart, or whose capital hides a difference. */
const PLAIN: Record<string, string> = { ı: "i", ß: "ss", ς: "σ", ø: "o", ł: "l", đ: "d" };

/**
 * Text without case or diacritics, and with the signs of Chinese, Japanese and Thai set apart, so
 * that they match inside a sentence.
 */
export const foldForSearch = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/\p{Diacritic}(?<=\p{M})/gu, "")
    .toLowerCase()
    .replace(/[ıßςøłđ]/g, (letter) => PLAIN[letter] ?? letter)
    .replace(UNSPACED_SIGN, " $& ");

export interface Word {
  /** The word as written, folded. */
  form: string;
  stem: string;
  /** Where it starts in the text. */
  at: number;
}

export const isUnspaced = ({ form }: Word): boolean => form.search(UNSPACED_SIGN) === 0;

/** The one way that both the index and queries cut text into words. */
export function* wordsOf(text: string): Generator<Word> {
  const known = new Map<string, Omit<Word, "at">>();
  for (const { 0: written, index: at } of text.matchAll(WORD)) {
    let word = known.get(written);
    if (!word) {
      // Most words need no more than this, and folding is the slow part of indexing.
      const form = /^\w+$/.test(written)
        ? written.toLowerCase()
        : foldForSearch(written).replace(/[^\p{L}\p{N}\p{M}]/gu, "");
      word = { form, stem: /^[a-z]+$/.test(form) ? stemmer(PLAIN_FORMS.get(form) ?? form) : form };
      known.set(written, word);
    }
    if (word.form) yield { form: word.form, stem: word.stem, at };
  }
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
