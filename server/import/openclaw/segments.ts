import { sumBy } from "es-toolkit";
import { GatewayError } from "../../core/errors";
import type { Entry } from "../../core/entries";
import { Phrase, phrase } from "../../core/phrase";
import type { EndReason } from "../../core/session";
import { GENERATOR } from "../../sessions/jsonl";
import { EntryReader } from "./entries";
import { type Node, type Outline, isReset } from "./outline";
import { type Problem, lineReporter } from "../report";
import { type Fields, timeOf } from "../fields";
import { parseLine } from "./source";

/** What lies between two resets. OpenClaw can reset inside a transcript; Tacet starts another. */
export interface Segment {
  /** The id of the reset that opens it, if one does. */
  resetId: string | null;
  startedAt: number;
  /** Set unless this is the last segment. */
  end?: { endedAt: number; endReason: EndReason };
  /** To be read to its end before the next segment is asked for. */
  entries: AsyncIterable<Entry>;
}

interface Sized<T> {
  value: T;
  /** Of its line. */
  bytes: number;
}

/** Resets copy what they keep. All their copies may take this many times what has been read. */
const MOST_COPIED = 2;

async function* linesOf({ source, nodes }: Outline): AsyncGenerator<Sized<Fields>, undefined> {
  let next = 0;
  for await (const line of source.lines()) {
    if (line.number !== nodes[next]?.line) continue;
    const fields = await parseLine(line);
    if (fields instanceof Phrase || !fields || fields.type !== nodes[next++]?.type) return;
    yield { value: fields, bytes: line.bytes.length };
  }
}

/** A reset keeps what was said, without the tool calls whose results it drops. */
function retained(entry: Entry): Entry | undefined {
  if (entry.type !== "message" || entry.message.role === "toolResult") return undefined;
  if (entry.message.role === "user") return entry;
  const content = entry.message.content.filter((block) => block.type === "text");
  return content.length > 0 ? { ...entry, message: { ...entry.message, content } } : undefined;
}

/** The second of two passes. `fallbackTime` stands in where the transcript has no time at all. */
export async function* readSegments(
  outline: Outline,
  { channel, fallbackTime }: { channel: string | null; fallbackTime: number },
  problems: Problem[],
): AsyncGenerator<Segment> {
  const { source, header, nodes } = outline;
  const { file } = source;
  const report = lineReporter(file, problems);
  const reading = { native: header?.generator === GENERATOR, channel, report };
  const lines = linesOf(outline);
  let carried: Sized<Entry>[] = [];
  let room = 0;

  async function* entries(span: Node[], startedAt: number, closing?: Node): AsyncGenerator<Entry> {
    const reader = new EntryReader(reading, startedAt);
    const keepFrom = closing?.firstKept?.line ?? Infinity;
    let copies = carried;
    const bytes = sumBy(copies, (copy) => copy.bytes);
    if (bytes <= room) room -= bytes;
    else {
      const message = phrase("Too many resets keep the same messages, so this one keeps none.");
      report(span[0]?.line ?? 1, message);
      copies = [];
    }
    const keptAgain = copies.findIndex(({ value }) => value.id === closing?.firstKept?.id);
    carried = keptAgain < 0 ? [] : copies.slice(keptAgain);
    for (const { value: copy } of copies) {
      reader.note(copy);
      yield copy;
    }
    for (const node of span) {
      const { value: line } = await lines.next();
      if (!line)
        throw new GatewayError(
          "conflict",
          phrase("{file} changed while it was read. Try again.", { file }),
        );
      if (reading.native && node.type === "leaf") continue;
      const entry = reader.read(node, line.value);
      room += MOST_COPIED * line.bytes;
      const kept = node.line >= keepFrom && retained(entry);
      if (kept) carried.push({ value: kept, bytes: line.bytes });
      yield entry;
    }
  }

  try {
    let [from, startedAt] = [0, timeOf(header?.timestamp) ?? nodes[0]?.timestamp ?? fallbackTime];
    let resetId: string | null = null;
    for (const [at, node] of nodes.entries()) {
      if (!isReset(node)) continue;
      const endReason: EndReason = node.endReason ?? "reset";
      const end = { endedAt: node.timestamp ?? startedAt, endReason };
      yield { resetId, startedAt, end, entries: entries(nodes.slice(from, at), startedAt, node) };
      [from, startedAt, resetId] = [at, end.endedAt, node.id];
    }
    yield { resetId, startedAt, entries: entries(nodes.slice(from), startedAt) };
  } finally {
    await lines.return(undefined);
  }
}
