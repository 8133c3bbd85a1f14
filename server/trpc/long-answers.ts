import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import { GatewayError } from "../core/errors";
import { LONG, jsonPieces, lengthOf } from "../core/json-pieces";
import { LIMITS } from "../core/limits";
import { overdue } from "../core/pace";
import { verbatim } from "../core/phrase";

const WRITTEN_AT_ONCE = 256 * 1024;

const MARK = randomUUID();
const MARKS = new RegExp(`"${MARK}(\\d+)"`);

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
