import { createHash } from "node:crypto";
import { sumBy } from "es-toolkit";
import { GatewayError } from "../../core/errors";
import { jsonPieces } from "../../core/json-pieces";
import { LIMITS } from "../../core/limits";
import { Phrase, phrase } from "../../core/phrase";
import { giveWay, mapGivingWay } from "../pace";
import { type Problem, lineReporter } from "../report";
import { type Fields, fieldsOf, listOf, printed, timeOf } from "../fields";
import { type Source, isName, parseLine } from "./source";

/** An entry's place in its transcript. */
export interface Node {
  line: number;
  /** The entry's own id, unless it has none or an earlier entry has the same. */
  id: string;
  type: string;
  timestamp: number | undefined;
  parent: Node | null;
  onBranch: boolean;
  /** For a compaction or a reset, the first entry that stays in the model's context. */
  firstKept?: Node;
  /** For a reset that a policy caused. */
  endReason?: "daily" | "idle";
}

export const isReset = (node: Node): boolean => node.type === "reset" && node.onBranch;

/** A transcript's shape without its content, which is small enough to hold. */
export interface Outline {
  source: Source;
  header: Fields | undefined;
  nodes: Node[];
  /** Its texts, pictures and tool calls. Any other entry counts as one. */
  blocks: number;
  /** A digest of the first entry, which tells apart transcripts that share an id. */
  opening: string;
}

/** A file with this many unreadable lines and no readable one is not read to its end. */
const HOPELESS_LINES = 100;

/** Links entries as they come. A parent must come before its child, so no cycle can form. */
class Tree {
  readonly nodes: Node[] = [];
  private readonly byId = new Map<unknown, Node>();
  private leaf: Node | null = null;
  private resetLine = 0;
  /** After a skipped line, a missing parent needs no second report. */
  afterGap = false;

  constructor(private readonly report: (line: number, message: Phrase) => void) {}

  add(line: number, fields: Fields): void {
    const { type, reason, firstKeptEntryId, firstKeptEntryIndex } = fields;
    const id = isName(fields.id) || typeof fields.id === "number" ? fields.id : undefined;
    const node: Node = {
      line,
      id: this.idFor(line, id),
      type: printed(type),
      timestamp: timeOf(fields.timestamp),
      parent: this.follow(line, type === "leaf" ? fields.targetId : fields.parentId),
      onBranch: false,
      // Version 1 counts lines from zero, and the header is one of them.
      firstKept:
        typeof firstKeptEntryIndex === "number"
          ? this.nodes[firstKeptEntryIndex - 1]
          : this.byId.get(firstKeptEntryId),
      endReason: reason === "daily" || reason === "idle" ? reason : undefined,
    };
    this.nodes.push(node);
    this.afterGap = false;
    if (id !== undefined) this.byId.set(id, node);
    this.byId.set(node.id, node);

    if (type === "leaf") this.leaf = node.parent;
    else if (fields.appendMode !== "side") this.leaf = node;
    if (type === "reset" && this.leaf === node) this.resetLine = line;
  }

  markBranch(): void {
    for (let node = this.leaf; node; node = node.parent) node.onBranch = true;
  }

  private idFor(line: number, id: unknown): string {
    if (typeof id === "string" && id) {
      if (!this.byId.has(id)) return id;
      this.report(line, phrase("An earlier entry has the same id, so this one was given another."));
    }
    let byPosition = `entry-${this.nodes.length + 1}`;
    while (this.byId.has(byPosition)) byPosition += "x";
    return byPosition;
  }

  private follow(line: number, id: unknown): Node | null {
    if (id === undefined) return this.leaf;
    if (id === null) return this.resetLine > 0 ? this.leaf : null;
    const target = this.byId.get(id);
    if (!target && !this.afterGap) {
      const cause = phrase(
        "The entry refers to one that is missing or comes later, as in a cycle.",
      );
      this.report(line, phrase("{cause} It continues from the entry before it.", { cause }));
    }
    if (!target || target.line < this.resetLine) return this.leaf;
    return target.type === "leaf" ? target.parent : target;
  }
}

/** A tool call counts twice, since a result is made up for one that has none. */
function blocksIn(line: Fields): number {
  const blocks = listOf(fieldsOf(line.message ?? line).content);
  return sumBy(blocks, (block) => (fieldsOf(block).type === "toolCall" ? 2 : 1)) || 1;
}

async function digestOf(value: unknown): Promise<string> {
  const hash = createHash("sha256");
  await mapGivingWay(jsonPieces(value), (piece) => hash.update(piece));
  return hash.digest("hex");
}

/** The first of two passes: which entries are on the active branch is known only at the end. */
export async function readOutline(source: Source, problems: Problem[]): Promise<Outline> {
  const { file } = source;
  const found: Problem[] = [];
  const report = lineReporter(file, found, LIMITS.importProblems - problems.length);
  const tree = new Tree(report);
  let header: Fields | undefined;
  let opening = "";
  let [skipped, blocks] = [0, 0];
  const nothingRead = (): boolean => !header && tree.nodes.length === 0;

  for await (const line of source.lines()) {
    await giveWay();
    const fields = await parseLine(line);
    if (fields === null) continue;
    if (fields instanceof Phrase) {
      report(line.number, phrase("The line {fields}, and was skipped.", { fields }));
      tree.afterGap = true;
      if (nothingRead() && ++skipped === HOPELESS_LINES) break;
    } else if (fields.type !== "session") {
      opening ||= await digestOf([fields.id, timeOf(fields.timestamp), fields.message]);
      tree.add(line.number, fields);
      blocks += blocksIn(fields);
    } else if (header) report(line.number, phrase("The line is a second header, and was skipped."));
    else header = fields;
  }

  if (found.length > 0 && nothingRead()) throw notATranscript();
  for (const problem of found) problems.push(problem);
  tree.markBranch();
  return { source, header, nodes: tree.nodes, blocks, opening };
}

export const notATranscript = (): GatewayError =>
  new GatewayError(
    "bad_request",
    phrase(
      "The file is not a transcript. One is UTF-8 text with a JSON object on each line, starting with {header}.",
      { header: '{"type":"session"}' },
    ),
  );
