import { randomUUID } from "node:crypto";
import { isPlainObject } from "es-toolkit";
import pLimit from "p-limit";
import { GatewayError } from "../core/errors";
import { LIMITS } from "../core/limits";
import { overdue } from "../core/pace";
import { verbatim } from "../core/phrase";

/** In characters. A whole batch of shorter answers is serialised in a few milliseconds. */
const LONG = 16 * 1024;
const WRITTEN_AT_ONCE = 256 * 1024;

const MARK = randomUUID();
const MARKS = new RegExp(`"${MARK}(\\d+)"`);

/** A string of an answer that is too long even to join. */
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
function lengthOf(value: unknown, most: number): number {
  let length = 0;
  const overflows = (part: unknown): boolean =>
    (length += typeof part === "string" ? part.length + 8 : 16) > most ||
    (typeof part === "object" && part !== null && Object.values(part).some(overflows));
  overflows(value);
  return length;
}

const isLong = (value: unknown): boolean => lengthOf(value, LONG) > LONG;

/** What `JSON.stringify` gives, in short pieces. A character that is cut in two joins up again. */
export function* jsonPieces(value: unknown): Generator<string> {
  if (!isLong(value)) yield JSON.stringify(value) ?? "null";
  else if (typeof value === "string" || value instanceof LongText) {
    yield '"';
    for (const text of typeof value === "string" ? [value] : value.pieces) {
      for (let at = 0; at < text.length; at += LONG) {
        yield JSON.stringify(text.slice(at, at + LONG)).slice(1, -1);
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

/** tRPC serialises a request's answers in one step, so it is given marks in place of the long ones. */
export class LongAnswers {
  private readonly held: unknown[] = [];
  private readonly queries = pLimit(1);
  private length = 0;

  /** A batch's answers are all held until its last is ready. So its queries go one at a time. */
  inTurn<T>(query: () => Promise<T>): Promise<T> {
    return this.queries(async () => {
      await overdue();
      if (this.length <= LIMITS.batchBytes) return query();
      throw new GatewayError(
        "too_large",
        verbatim("This batch's answers are too large. Split it."),
      );
    });
  }

  hold(answer: unknown): unknown {
    const length = lengthOf(answer, LIMITS.batchBytes);
    this.length += length;
    return length > LONG ? MARK + (this.held.push(answer) - 1) : answer;
  }

  /** tRPC's body, with the answers in their places. It never cuts a value between two chunks. */
  async *fill(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array | string> {
    for await (const chunk of body) {
      if (this.held.length === 0) yield chunk;
      else yield* this.filled(Buffer.from(chunk).toString());
    }
  }

  private async *filled(json: string): AsyncGenerator<string> {
    let text = "";
    for (const [i, part] of json.split(MARKS).entries()) {
      for (const piece of i % 2 ? jsonPieces(this.held[Number(part)]) : [part]) {
        if ((text += piece).length < WRITTEN_AT_ONCE) continue;
        yield text;
        text = "";
        await overdue();
      }
    }
    yield text;
  }
}
