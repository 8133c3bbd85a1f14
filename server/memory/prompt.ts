import fs from "node:fs";
import path from "node:path";
import { estimateText, takeEnd, takeText } from "../models/estimate";
import type { Preamble } from "../models/request";
import { INSTRUCTIONS_FILE, MEMORY_FILE, ifReadable } from "./notes";
import type { Workspace } from "./workspace";

const CUT = "\n[cut to fit]";
const START_CUT = "[The start is cut to fit.]\n";
/** No token of the estimate stands for more bytes than this. */
const BYTES_PER_TOKEN = 5;
/** Under a tenth of the window, even for a model that counts a quarter more than the estimate. */
const FILES_SHARE = 0.08;

/** What the files of the system prompt may take together. Both are in estimated tokens. */
export const filesBudget = (window: number): number => Math.floor(FILES_SHARE * window);

/** A file as the system prompt has it. */
export interface PromptFile {
  name: string;
  /** With its heading. Empty if the file is. */
  text: string;
  /** The part of the file that is in `text`. */
  shown: string;
  isCut: boolean;
  /** In estimated tokens. */
  room: number;
}

function textOf(workspace: Workspace, name: string, bytes: number): string {
  // Most workspaces have neither file, and every turn asks.
  if (!fs.existsSync(path.join(workspace.root, name))) return "";
  return (ifReadable(() => workspace.read(name, bytes)) ?? "").replaceAll("\r\n", "\n").trim();
}

const headed = (name: string, text: string): string => text && `# ${name}\n${text}`;

/** From the start of a line, unless that would waste much of the room. */
function newest(text: string, room: number): string {
  const end = takeEnd(text, room);
  const lineStart = end.indexOf("\n") + 1;
  return lineStart < end.length / 4 ? end.slice(lineStart) : end;
}

/** Instructions lose their end. Memory loses its start, since the agent appends what is new. */
function fit(name: string, whole: string, room: number): PromptFile {
  const text = headed(name, whole);
  if (estimateText(text) <= room) return { name, text, shown: whole, isCut: false, room };
  const isMemory = name === MEMORY_FILE;
  const left = room - estimateText(headed(name, isMemory ? START_CUT : CUT));
  const shown = isMemory ? newest(whole, left) : takeText(whole, left);
  const marked = isMemory ? START_CUT + shown : shown + CUT;
  return { name, text: headed(name, marked), shown, isCut: true, room };
}

/** Each may have half the budget, and what the other leaves. */
export function fitFiles(
  agent: Workspace,
  own: Workspace,
  budget: number,
): { instructions: PromptFile; memory: PromptFile } {
  const bytes = budget * BYTES_PER_TOKEN;
  const remembered = textOf(own, MEMORY_FILE, -bytes);
  const reserved = Math.min(estimateText(headed(MEMORY_FILE, remembered)), Math.floor(budget / 2));
  const written = textOf(agent, INSTRUCTIONS_FILE, bytes);
  const instructions = fit(INSTRUCTIONS_FILE, written, budget - reserved);
  const memory = fit(MEMORY_FILE, remembered, budget - estimateText(instructions.text));
  return { instructions, memory };
}

export const promptParts = (files: ReturnType<typeof fitFiles>): Preamble["parts"] =>
  Object.values(files).flatMap(({ name, text }) => (text ? { name, text } : []));

export const TIDY = `${MEMORY_FILE} is too long, so you see only its end. Tidy it: read it all, append what is rarely needed to memory/older.md, then rewrite it shorter.`;
