/** The items of a list that is typed one to a line. */
export const linesOf = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** The items of a list that is typed with commas, spaces or line breaks between them. */
export const wordsOf = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);
