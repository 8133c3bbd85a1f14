import { isPlainObject } from "es-toolkit";
import { sliceText } from "./text";

/** In characters. A hundred shorter values are serialised in a few milliseconds. */
export const LONG = 16 * 1024;

/** A string that is too long even to join. */
export class LongText {
  constructor(readonly pieces: string[]) {}

  toJSON(): string {
    return this.pieces.join("");
  }

  toString(): string {
    return this.toJSON();
  }
}

/** About how long a value's JSON is, counted no further than `most`. */
export function lengthOf(value: unknown, most: number): number {
  let length = 0;
  const overflows = (part: unknown): boolean =>
    (length += typeof part === "string" ? part.length + 8 : 16) > most ||
    (typeof part === "object" && part !== null && Object.values(part).some(overflows));
  overflows(value);
  return length;
}

const isLong = (value: unknown): boolean => lengthOf(value, LONG) > LONG;

/** What `JSON.stringify` gives, in short pieces. */
export function* jsonPieces(value: unknown): Generator<string> {
  if (!isLong(value)) yield JSON.stringify(value) ?? "null";
  else if (typeof value === "string" || value instanceof LongText) {
    yield '"';
    for (const text of typeof value === "string" ? [value] : value.pieces) {
      for (let at = 0; at < text.length; at += LONG) {
        yield JSON.stringify(sliceText(text, at, at + LONG)).slice(1, -1);
      }
    }
    yield '"';
  } else if (Array.isArray(value)) {
    for (const [i, item] of value.entries()) {
      yield i === 0 ? "[" : ",";
      yield* jsonPieces(item);
    }
    yield "]";
  } else if (isPlainObject(value)) {
    const members = Object.entries(value).filter(([, member]) => member !== undefined);
    yield "{";
    for (const [i, [name, member]] of members.entries()) {
      yield `${i === 0 ? "" : ","}${JSON.stringify(name)}:`;
      yield* jsonPieces(member);
    }
    yield "}";
  } else yield JSON.stringify(value);
}
