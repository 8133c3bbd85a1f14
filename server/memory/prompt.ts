import fs from "node:fs";
import path from "node:path";
import type { Preamble } from "../models/request";
import { estimateText, takeText } from "../models/estimate";
import { INSTRUCTIONS_FILE, MEMORY_FILE, ifReadable } from "./notes";
import type { Workspace } from "./workspace";

const CUT = "\n[cut to fit]";
/** No token of the estimate stands for more bytes than this. */
const BYTES_PER_TOKEN = 5;

function section(workspace: Workspace, name: string, budget: number): string {
  // Most workspaces have neither file, and every turn asks.
  if (!fs.existsSync(path.join(workspace.root, name))) return "";
  const text = ifReadable(() => workspace.read(name, budget * BYTES_PER_TOKEN));
  return text?.trim() ? `# ${name}\n${text.replaceAll("\r\n", "\n").trim()}` : "";
}

const fit = (text: string, budget: number): string =>
  estimateText(text) <= budget ? text : takeText(text, budget - estimateText(CUT)) + CUT;

/** The files of the system prompt. Each may have half the budget, and what the other leaves. */
export function promptFiles(agent: Workspace, own: Workspace, budget: number): Preamble["parts"] {
  const instructions = section(agent, INSTRUCTIONS_FILE, budget);
  const memory = section(own, MEMORY_FILE, budget);
  const first = fit(instructions, budget - Math.min(estimateText(memory), Math.floor(budget / 2)));
  return [
    { name: INSTRUCTIONS_FILE, text: first },
    { name: MEMORY_FILE, text: fit(memory, budget - estimateText(first)) },
  ].filter((part) => part.text);
}
