import { createReadStream, readFileSync, statSync } from "node:fs";
import { Decompress } from "fzstd";
import { GatewayError } from "../../core/errors";
import { LIMITS } from "../../core/limits";
import { type Phrase, phrase } from "../../core/phrase";
import type { Member } from "../bundle";
import { type Fields, isFields } from "../fields";
import { TOO_LARGE, readRecord } from "../records";

export interface Line {
  number: number;
  bytes: Uint8Array;
}

/** A transcript, wherever it is kept. It is read twice, and never held whole. */
export interface Source {
  /** What a problem names. */
  file: string;
  lines(): Chunks<Line>;
}

export type Chunks<T = Uint8Array> = AsyncIterable<T> | Iterable<T>;

const NEWLINE = 0x0a;
const SMALL_BYTES = 256 * 1024;
// Small, because a compressed byte can stand for thousands.
const ZSTD_SLICE = 4096;

export async function* splitLines(chunks: Chunks): AsyncGenerator<Line> {
  let number = 0;
  let open: Uint8Array[] = [];
  let openBytes = 0;
  for await (const chunk of chunks) {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      yield { number: ++number, bytes: Buffer.concat([...open, chunk.subarray(start, end)]) };
      [open, openBytes] = [[], 0];
    }
    open.push(chunk.subarray(start));
    openBytes += chunk.length - start;
    if (openBytes > LIMITS.importLineBytes || number > LIMITS.importLines) {
      throw new GatewayError(
        "too_large",
        phrase("The transcript has too many lines, or too long a line."),
      );
    }
  }
  yield { number: ++number, bytes: Buffer.concat(open) };
}

export async function* unzstd(chunks: Chunks): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const decoder = new Decompress((data) => ready.push(data));
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += ZSTD_SLICE) {
      decoder.push(chunk.subarray(at, at + ZSTD_SLICE));
      yield* ready.splice(0);
    }
  }
  decoder.push(new Uint8Array(), true);
  yield* ready;
}

export function readFile(file: string): Chunks {
  if (file.endsWith(".zst")) return unzstd(createReadStream(file));
  // Most transcripts are small, and setting a stream up would cost more than reading them.
  return statSync(file).size <= SMALL_BYTES ? [readFileSync(file)] : createReadStream(file);
}

export const fileSource = (file: string): Source => ({
  file,
  lines: () => splitLines(readFile(file)),
});

/** Read as it is, since nothing says beforehand how large a compressed one would become. */
export const memberSource = (member: Member): Source => ({
  file: member.name,
  lines: () => splitLines(member.read()),
});

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Drops a byte-order mark, and throws on bytes that are not UTF-8. */
export const decode = (bytes: Uint8Array): string => utf8.decode(bytes);

/** The type and the id of every line are held at once, so they must be short. */
export const isName = (value: unknown): boolean => typeof value === "string" && value.length <= 256;

/** A line's fields, the reason why it has none, or null if it is blank. */
export async function parseLine({ bytes }: Line): Promise<Fields | Phrase | null> {
  let value: unknown;
  try {
    const text = bytes.length > SMALL_BYTES ? undefined : decode(bytes);
    if (text?.trim() === "") return null;
    // The slower reader also mends keys that hold a NUL.
    value = text && !text.includes("\\u0000") ? JSON.parse(text) : await readRecord(bytes);
  } catch (error) {
    return error instanceof TypeError ? phrase("is not UTF-8 text") : phrase("is not valid JSON");
  }
  if (value === TOO_LARGE) return phrase("holds too many values");
  return isFields(value) && isName(value.type) ? value : phrase('has no "type"');
}
