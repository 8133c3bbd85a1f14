const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}ー]/gu;

/**
 * Text as the search index holds it and as queries look for it: without case or diacritics, and
 * with Chinese and Japanese characters set apart, so that they match inside a sentence.
 */
export const foldForSearch = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/\p{Diacritic}(?<=\p{M})/gu, "")
    .toLowerCase()
    .replaceAll("ı", "i")
    .replace(UNSPACED, " $& ");
