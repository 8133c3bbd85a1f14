import { none } from "stream-chain/defs.js";
import { Assembler } from "stream-json/core/assembler.js";
import { type Token, jsonParser } from "stream-json/core/parser.js";
import { GatewayError } from "../../core/errors";
import { LIMITS } from "../../core/limits";
import { phrase } from "../../core/phrase";

/** Stands for a record that was passed over. */
export const TOO_LARGE = Symbol("too large");

/** What a value takes in memory besides its characters. */
const TOKEN_BYTES = 16;
/** LibreChat nests each message in the one before it. */
const MOST_DEPTH = 100_000;

const WITHIN_VALUE = new Set(["keyValue", "stringChunk", "endString", "endArray", "endObject"]);

/** Builds each item of an outermost array, or else the outermost value. */
class Records {
  private assembler = new Assembler();
  private pieces: string[] = [];
  private bytes = 0;
  /** For each list or object that is open, how many values it has so far. */
  private readonly lengths: number[] = [];
  private inList = false;

  /** Returns the record that the token completes, if it does. */
  add(token: Token): { record: unknown } | undefined {
    const { name } = token;
    const { lengths } = this;
    if (lengths.length === 0 && name === (this.inList ? "endArray" : "startArray")) {
      this.inList = !this.inList;
      return undefined;
    }
    if (lengths.length > 0 && !WITHIN_VALUE.has(name)) {
      const length = (lengths.pop() ?? 0) + 1;
      if (length > LIMITS.importListLength) this.bytes = Infinity;
      lengths.push(length);
    }
    if (name === "startObject" || name === "startArray") lengths.push(0);
    if (name === "endObject" || name === "endArray") lengths.pop();
    this.bytes += name === "stringChunk" || name === "keyValue" ? token.value.length : TOKEN_BYTES;
    const fits = this.bytes <= LIMITS.importConversationBytes;
    if (fits) this.assemble(token);
    if (lengths.length > 0 || name === "startString" || name === "stringChunk") return undefined;

    const record: unknown = fits ? this.assembler.current : TOO_LARGE;
    [this.assembler, this.pieces, this.bytes] = [new Assembler(), [], 0];
    return { record };
  }

  private assemble(token: Token): void {
    if (token.name === "stringChunk") this.pieces.push(token.value);
    else if (token.name !== "endString") this.assembler.consume(token);
    else this.assembler.consume({ name: "stringValue", value: this.pieces.splice(0).join("") });
  }
}

/** Holds one record at a time, and parses no more than a chunk without letting others run. */
export async function* readRecords(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<unknown> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const records = new Records();
  const parse = jsonParser({
    ...{ packStrings: false, streamKeys: false, streamNumbers: false },
    ...{ jsonStreaming: true, maxDepth: MOST_DEPTH },
  });

  function tokensOf(text: string | typeof none): Token[] {
    try {
      const tokens = parse(text as string);
      return tokens === none ? [] : tokens.values;
    } catch (cause) {
      const message =
        text === none
          ? phrase("The file ends too early. Download it again, and import that to get the rest.")
          : phrase("The file is not valid JSON, so it was not read to its end.");
      throw new GatewayError("bad_request", message, { cause });
    }
  }
  function* recordsIn(text: string | typeof none): Generator<unknown> {
    for (const token of tokensOf(text)) {
      const done = records.add(token);
      if (done) yield done.record;
    }
  }

  for await (const chunk of chunks) yield* recordsIn(decoder.decode(chunk, { stream: true }));
  yield* recordsIn(none);
}
