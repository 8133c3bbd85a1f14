import { range } from "es-toolkit";
import { WORD } from "./terms";

/** A piece is taken out of the index in one step, at a cost for each distinct word. */
export const PIECE_WORDS = 256;
/** Pieces are measured in strides of so many words, and overlap by one or more. */
export const STRIDE_WORDS = 32;
const GAP = String.raw`[^\p{L}\p{N}\p{M}]`;
const STRIDE = new RegExp(`(?:(?:${WORD}|${GAP})${GAP}{0,256}){1,${STRIDE_WORDS}}`, "gv");

const EACH_WORD = new RegExp(WORD, "gv");

/** How many words a text has, as pieces count them. */
export const spanOf = (text: string): number => text.match(EACH_WORD)?.length ?? 0;

export interface Piece {
  text: string;
  start: number;
}

/**
 * The pieces in which a text is indexed and searched. A phrase of `span` words that lies across a
 * cut is whole in the piece where it starts.
 */
export function piecesOf(text: string, span = 0): Piece[] {
  const starts = Array.from(text.matchAll(STRIDE), ({ index }) => index);
  const length = PIECE_WORDS / STRIDE_WORDS;
  const overlap = Math.max(1, Math.ceil(span / STRIDE_WORDS));
  return range(0, Math.max(1, starts.length - overlap), length).map((at) => {
    const start = starts[at] ?? 0;
    return { text: text.slice(start, starts[at + length + overlap]), start };
  });
}
