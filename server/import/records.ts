import { none } from "stream-chain/defs.js";
import { Assembler } from "stream-json/core/assembler.js";
import { type Token, jsonParser } from "stream-json/core/parser.js";
import { GatewayError } from "../core/errors";
import { LIMITS } from "../core/limits";
import { phrase } from "../core/phrase";
import { giveWay } from "./pace";

/** Stands for a record that was passed over. */
export const TOO_LARGE = Symbol("too large");

/** Of one record. */
export interface RecordLimits {
  /** What it takes in memory. */
  bytes: number;
  values?: number;
  /** Of any one list or object in it. */
  listLength?: number;
}

const SLICE_BYTES = 64 * 1024;
/** What a value takes in memory besides its characters. */
const TOKEN_BYTES = 16;
/** LibreChat nests each message in the one before it. */
const MOST_DEPTH = 100_000;

const WITHIN_VALUE = new Set(["keyValue", "stringChunk", "endString", "endArray", "endObject"]);

/** SQLite ends a key at a NUL, and so would take it for one of the fields that are checked. */
const withoutNul = (key: string): string => key.replaceAll("\0", "\uFFFD");

/** Builds each item of an outermost array, or else the outermost value. */
class Records {
  private assembler = new Assembler();
  private pieces: string[] = [];
  private bytes = 0;
  /** For each list or object that is open, how many values it has so far. */
  private readonly lengths: number[] = [];
  private values = 0;
  private inList = false;

  constructor(private readonly limits: RecordLimits) {}

  /** Returns the record that the token completes, if it does. */
  add(token: Token): { record: unknown } | undefined {
    const { name } = token;
    const { lengths } = this;
    const { bytes, values = Infinity, listLength = Infinity } = this.limits;
    if (lengths.length === 0 && name === (this.inList ? "endArray" : "startArray")) {
      this.inList = !this.inList;
      return undefined;
    }
    if (lengths.length > 0 && !WITHIN_VALUE.has(name)) {
      const length = (lengths.pop() ?? 0) + 1;
      if (length > listLength || ++this.values > values) this.bytes = Infinity;
      lengths.push(length);
    }
    if (name === "startObject" || name === "startArray") lengths.push(0);
    if (name === "endObject" || name === "endArray") lengths.pop();
    this.bytes += name === "stringChunk" || name === "keyValue" ? token.value.length : TOKEN_BYTES;
    const fits = this.bytes <= bytes;
    if (fits) this.assemble(token);
    if (lengths.length > 0 || name === "startString" || name === "stringChunk") return undefined;

    const record: unknown = fits ? this.assembler.current : TOO_LARGE;
    [this.assembler, this.pieces, this.bytes, this.values] = [new Assembler(), [], 0, 0];
    return { record };
  }

  private assemble(token: Token): void {
    if (token.name === "stringChunk") this.pieces.push(token.value);
    else if (token.name === "keyValue") this.assembler.keyValue(withoutNul(token.value));
    else if (token.name !== "endString") this.assembler.consume(token);
    else this.assembler.consume({ name: "stringValue", value: this.pieces.splice(0).join("") });
  }
}

/** Holds one record at a time, and parses no more than a chunk without letting others run. */
export async function* readRecords(
  chunks: AsyncIterable<Uint8Array>,
  limits: RecordLimits,
): AsyncGenerator<unknown> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const records = new Records(limits);
  const parse = jsonParser({
    packStrings: false,
    streamKeys: false,
    streamNumbers: false,
    jsonStreaming: true,
    maxDepth: MOST_DEPTH,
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

/** The same for bytes that hold one record. Undefined if they hold none, or several. */
export async function readRecord(bytes: Uint8Array): Promise<unknown> {
  async function* slices(): AsyncGenerator<Uint8Array> {
    for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
      await giveWay();
      yield bytes.subarray(at, at + SLICE_BYTES);
    }
  }
  const limits = { bytes: LIMITS.importLineBytes, values: LIMITS.importValues };
  const records: unknown[] = [];
  for await (const record of readRecords(slices(), limits)) if (records.push(record) > 1) return;
  return records[0];
}
