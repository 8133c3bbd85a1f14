import { compact, maxBy, range, sortBy } from "es-toolkit";
import { LIMITS } from "../../core/limits";
import { sliceText } from "../../core/text";
import { giveWay, mapGivingWay } from "../pace";
import { type Chat, type ChatNode, type Said, extracted } from "./chat";

const SHOWN_LENGTH = 4000;
/** A character takes three bytes at most. */
const FILE_LENGTH = LIMITS.fileBytes / 3;

/** A message that people were shown, in its place among the others. */
export interface Placed extends Said {
  id: string;
  /** The nearest message above it that is kept. */
  parent: Placed | undefined;
  time: number;
  onPath: boolean;
}

interface Link extends ChatNode {
  parent?: Link;
  children: Link[];
}

/** A node becomes a root where its parent is missing, or where it closes a loop. */
async function linked({ nodes, currentId = "" }: Chat): Promise<Map<string, Link>> {
  const links = new Map<string, Link>();
  await mapGivingWay(nodes, (node) => links.set(node.id, { ...node, children: [] }));
  const reached = new Set<Link>();
  for (const start of [links.get(currentId), ...links.values()]) {
    const climb = new Set<Link | undefined>();
    for (let link = start; link && !reached.has(link); link = link.parent) {
      reached.add(link);
      climb.add(link);
      const parent = links.get(link.parentId);
      if (!climb.has(parent)) link.parent = parent;
      await giveWay();
    }
  }
  for (const link of links.values()) link.parent?.children.push(link);
  return links;
}

/** Each parent before its children, and versions from the oldest on. */
async function inOrder(links: Link[]): Promise<Link[]> {
  const oldestLast = (siblings: Link[]): Link[] =>
    sortBy(siblings, [({ time }) => time ?? 0]).reverse();
  const ordered: Link[] = [];
  const waiting = oldestLast(links.filter(({ parent }) => !parent));
  for (let link; (link = waiting.pop());) {
    link.time ??= link.parent?.time;
    ordered.push(link);
    for (const child of oldestLast(link.children)) waiting.push(child);
    await giveWay();
  }
  return ordered;
}

/** What is longer than a message can be comes as a file, with its start as the message. */
function bounded(said: Said): Said {
  const { text, files } = said;
  if (text.length <= LIMITS.messageBytes) return said;
  const start = `${sliceText(text, 0, SHOWN_LENGTH)}…`;
  const count = Math.ceil(text.length / FILE_LENGTH);
  const parts = range(count).map((i) =>
    extracted(
      count > 1 ? `message-${i + 1}.txt` : "message.txt",
      sliceText(text, i * FILE_LENGTH, (i + 1) * FILE_LENGTH),
    ),
  );
  // A failed reply has no files.
  return { ...said, text: start, files: [...files, ...parts], ending: said.ending && "aborted" };
}

/** A chat's visible messages. One without a time of its own takes that of the message above it. */
export async function placeMessages(chat: Chat, now: number): Promise<Placed[]> {
  const links = await linked(chat);
  const ordered = await inOrder([...links.values()]);
  const leaves = ordered.filter(({ children }) => children.length === 0).reverse();
  const path = new Set<Link>();
  let link = links.get(chat.currentId ?? "") ?? maxBy(leaves, ({ time }) => time ?? 0);
  for (; link; link = link.parent) path.add(link);

  const start = chat.createdAt || ordered.find(({ time }) => time)?.time || now;
  const nearest = new Map<Link | undefined, Placed | undefined>();
  const all = await mapGivingWay(ordered, (each) => {
    const { id, said } = each;
    const parent = nearest.get(each.parent);
    const text = said?.text.replace(/^\s*\n/, "").trimEnd() ?? "";
    // A time in the future would keep the thread on top of every list.
    const time = Math.min(Math.max(0, each.time || start), now);
    const isShown = said && (text || said.files.length > 0);
    const placed = isShown
      ? { ...bounded({ ...said, text }), id, parent, time, onPath: path.has(each) }
      : undefined;
    nearest.set(each, placed ?? parent);
    return placed;
  });
  return compact(all);
}
