/** In characters. A piece is taken out of the index in one step, at a cost for each distinct word. */
export const PIECE_LENGTH = 4000;
/** So that a phrase or an id that lies across a cut is whole in the piece where it starts. */
const OVERLAP = 512;
const LONGEST_WORD = 64;

export const countPieces = (text: string): number => Math.ceil(text.length / PIECE_LENGTH);

/** The first place from `at` on that is not inside a word. */
const cutAt = (text: string, at: number): number =>
  at && at + Math.max(0, text.slice(at, at + LONGEST_WORD).search(/[\s\p{P}]/u));

/** One of the pieces in which a long text is indexed and searched, and where it starts. */
export function pieceOf(text: string, part: number, overlap = 0): { text: string; start: number } {
  const start = cutAt(text, part * PIECE_LENGTH);
  const end = cutAt(text, (part + 1) * PIECE_LENGTH + OVERLAP + overlap);
  return { text: text.slice(start, end), start };
}
