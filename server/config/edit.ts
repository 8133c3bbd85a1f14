import {
  type ArrayNode,
  type ElementNode,
  type MemberNode,
  type ObjectNode,
  type Token,
  type ValueNode,
  parse,
} from "@humanwhocodes/momoa";
import JSON5 from "json5";
import { GatewayError } from "../core/errors";
import { phrase } from "../core/phrase";

/**
 * Sets the value at a path, and makes the objects on the way. Without a value, it removes the key.
 * In an array the key is an index, and one past the end appends.
 */
export interface Edit {
  path: string[];
  value?: unknown;
  /** Gives the key this name instead, and leaves its value as it is written. */
  rename?: string;
}

type Item = MemberNode | ElementNode;

const nameOf = ({ name }: MemberNode): string => (name.type === "String" ? name.value : name.name);

/** Of a key that is written twice, the last one counts. */
const memberOf = ({ members }: ObjectNode, key?: string): MemberNode | undefined =>
  members.findLast((member) => nameOf(member) === key);

const lineStart = (text: string, offset: number): number => text.lastIndexOf("\n", offset) + 1;

const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))?.[0] ?? "";

/** The parser that finds places takes these for values, unless they are quoted. */
const LITERAL_KEY = /(?<=^ *)(null|true|false|NaN|Infinity)(?=:)/gm;

const write = (value: unknown, indent: string): string =>
  JSON5.stringify(value, { space: 2, quote: '"' })
    .replace(LITERAL_KEY, '"$1"')
    .replaceAll("\n", `\n${indent}`);

const nest = (path: string[], value: unknown): unknown =>
  path.reduceRight((inner, key) => ({ [key]: inner }), value);

function commaAfter(tokens: Token[], { loc }: Item): Token | undefined {
  const next = tokens.find(
    (token) => token.loc.start.offset >= loc.end.offset && !token.type.endsWith("Comment"),
  );
  return next?.type === "Comma" ? next : undefined;
}

function add(
  text: string,
  tokens: Token[],
  object: ObjectNode | ArrayNode,
  added: unknown,
): string {
  const outer = indentAt(text, object.loc.start.offset);
  const last = (object.type === "Array" ? object.elements : object.members).at(-1);
  const close = object.loc.end.offset - 1;
  const end = last?.loc.end.offset ?? close;
  const comma = last && !commaAfter(tokens, last) ? "," : "";
  const before = `${text.slice(0, end)}${comma}${text.slice(end, close)}`.trimEnd();
  return before + write(added, outer).slice(1) + text.slice(close + 1);
}

function remove(text: string, tokens: Token[], member: Item): string {
  const { start, end } = member.loc;
  const comma = commaAfter(tokens, member)?.loc;
  const before = text.slice(0, start.offset);
  const after = comma
    ? text.slice(end.offset, comma.start.offset) + text.slice(comma.end.offset)
    : text.slice(end.offset);
  const leavesBlankLine = /\n[ \t]*$/.test(before) && /^[ \t]*\n/.test(after);
  return (leavesBlankLine ? before.trimEnd() : before) + after.replace(/^[ \t]+/, "");
}

function apply(text: string, edit: Edit): string {
  const { path, value } = edit;
  const { body, tokens = [] } = parse(text, { mode: "json5", tokens: true });
  let node = body;
  for (const [depth, key] of path.entries()) {
    if (node.type === "Array" && /^\d+$/.test(key)) {
      const element = node.elements[Number(key)];
      if (!element) {
        if (value === undefined) return text;
        return add(text, tokens, node, [nest(path.slice(depth + 1), value)]);
      }
      if (value === undefined && depth === path.length - 1) return remove(text, tokens, element);
      node = element.value;
      continue;
    }
    if (node.type !== "Object") {
      if (value === undefined) return text;
      return apply(text, { path: path.slice(0, depth), value: nest(path.slice(depth), value) });
    }
    const member = memberOf(node, key);
    if (!member) {
      return value === undefined ? text : add(text, tokens, node, nest(path.slice(depth), value));
    }
    if (value === undefined && depth === path.length - 1) {
      if (edit.rename === undefined) return apply(remove(text, tokens, member), edit);
      const { start, end } = member.name.loc;
      const name = JSON.stringify(edit.rename);
      return apply(text.slice(0, start.offset) + name + text.slice(end.offset), { path });
    }
    node = member.value;
  }
  const { start, end } = node.loc;
  const written = write(value, indentAt(text, start.offset));
  return text.slice(0, start.offset) + written + text.slice(end.offset);
}

/** Each edit parses its text anew, so it is given as small a value as can be. */
function applyWithin(text: string, node: ValueNode, edits: Edit[]): string {
  const { start, end } = node.loc;
  const members = node.type === "Object" ? node.members : [];
  const byName = new Map<unknown, MemberNode>(members.map((member) => [nameOf(member), member]));
  const keepsKeys = ({ path, value }: Edit): boolean =>
    byName.has(path[0]) && (path.length > 1 || value !== undefined);
  if (!edits.every(keepsKeys)) {
    const indent = indentAt(text, start.offset);
    const edited = edits.reduce(apply, indent + text.slice(start.offset, end.offset));
    return text.slice(0, start.offset) + edited.slice(indent.length) + text.slice(end.offset);
  }
  // From the last, so that the places of the others stay as they were parsed.
  return members.reduceRight((edited, member) => {
    const own = edits.filter(({ path }) => byName.get(path[0]) === member);
    const inner = own.map((edit) => ({ ...edit, path: edit.path.slice(1) }));
    return inner.length > 0 ? applyWithin(edited, member.value, inner) : edited;
  }, text);
}

/** Changes JSON5 text in place. Only comments inside a value that is replaced or removed are lost. */
export function editText(text: string, edits: Edit[]): string {
  const plain = text.trim() ? text.replaceAll("\r\n", "\n") : "{}\n";
  const edited = applyWithin(plain, parse(plain, { mode: "json5" }).body, edits);
  return text.includes("\r\n") ? edited.replaceAll("\n", "\r\n") : edited;
}

/** Takes items out of an array and appends others, so that the rest stay as they are written. */
export function listEdits<T>(
  path: string[],
  items: T[],
  { drop = () => false, append = [] }: { drop?: (item: T) => boolean; append?: unknown[] },
): Edit[] {
  // The file may not have the array yet.
  if (items.length === 0) return append.length > 0 ? [{ path, value: append }] : [];
  const at = (index: number): string[] => [...path, String(index)];
  return [
    ...append.map((value, i) => ({ path: at(items.length + i), value })),
    ...items.flatMap((item, i) => (drop(item) ? [{ path: at(i) }] : [])).reverse(),
  ];
}

/**
 * For edits from a browser. An admin's account gives no right to the gateway's environment. Typed
 * secrets count even if they make no edit: the file's own reference would pass for the secret itself.
 */
export function requireLiteral(edits: Edit[], ...secrets: unknown[]): void {
  if (!JSON.stringify([edits, secrets]).includes("${")) return;
  const message = phrase(
    "Environment variables can be named only in the configuration file. Enter the value.",
  );
  throw new GatewayError("bad_request", message);
}
