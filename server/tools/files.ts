import { basename, relative } from "node:path";
import { z } from "zod";
import type { State } from "../config/state";
import { offsetArgument, pageOf } from "../context/pages";
import { GatewayError, asRefusal } from "../core/errors";
import { textBlock } from "../core/messages";
import type { Session } from "../core/session";
import type { Files } from "../files/files";
import { INSTRUCTIONS_FILE, isMemoryFile } from "../memory/notes";
import type { Workspace } from "../memory/workspace";
import { grantedWorkspace } from "../memory/workspaces";
import { type Tool, type ToolOutput, defineTool, leavesThread } from "./tool";

export const wroteOutside = (text: string): ToolOutput => ({
  content: [textBlock(text)],
  isError: false,
  outside: true,
});

export function readFile(workspace: Workspace, path: string): string {
  const text = workspace.read(path);
  if (text === null) throw new GatewayError("not_found", "There is no such file.");
  return text;
}

export const readArguments = z.object({ path: z.string(), offset: offsetArgument });

/** Everyone's sessions obey that file, so whoever talks to the agent must not get to rewrite it. */
function refuseInstructions(workspace: Workspace, path: string): void {
  const [file, instructions] = [path, INSTRUCTIONS_FILE].map((name) => workspace.resolve(name));
  if (`${file}/`.toLowerCase().startsWith(`${instructions}/`.toLowerCase())) {
    throw new GatewayError("forbidden", `Only an admin edits ${INSTRUCTIONS_FILE}, in Settings.`);
  }
}

function replaceOnce(text: string, oldText: string, newText: string): string {
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  const asInFile = (part: string): string => part.replace(/\r?\n/g, lineEnd);
  const parts = text.split(asInFile(oldText));
  if (parts.length === 2) return parts.join(asInFile(newText));
  throw new GatewayError(
    "bad_request",
    `oldText occurs ${parts.length - 1} times in the file. Quote a passage that occurs once.`,
  );
}

/** The chat gets a copy of the file as it now is, unless it is a memory. */
async function saved(
  files: Files,
  session: Session,
  workspace: Workspace,
  path: string,
): Promise<ToolOutput> {
  const output = wroteOutside("Saved.");
  const name = relative(workspace.resolve("."), workspace.resolve(path)).replaceAll("\\", "/");
  if (isMemoryFile(name)) return output;
  const file = { name: basename(name), bytes: Buffer.from(readFile(workspace, path)) };
  const card = await files.give(session, file).catch(asRefusal);
  const shown = card instanceof Error ? textBlock(`It is not shown: ${card.message}`) : card;
  return { ...output, content: [...output.content, shown] };
}

export const fileTools = (state: State, files: Files): Tool[] => [
  defineTool({
    name: "read",
    description: "Read a text file in your workspace.",
    input: readArguments,
    run({ path, offset }, { grant, window }) {
      const workspace = grantedWorkspace(state, grant);
      return pageOf(readFile(workspace, path), offset, window) || "The file is empty.";
    },
  }),
  defineTool({
    name: "write",
    description: "Create or replace a file in your workspace, or append to it.",
    input: z.object({ path: z.string(), content: z.string(), append: z.boolean().optional() }),
    risk: leavesThread,
    run({ path, content, append }, { session, grant }) {
      const workspace = grantedWorkspace(state, grant);
      refuseInstructions(workspace, path);
      workspace[append ? "append" : "write"](path, content);
      return saved(files, session, workspace, path);
    },
  }),
  defineTool({
    name: "edit",
    description: "Replace the one occurrence of oldText in a file.",
    input: z.object({ path: z.string(), oldText: z.string().min(1), newText: z.string() }),
    risk: leavesThread,
    run({ path, oldText, newText }, { session, grant }) {
      const workspace = grantedWorkspace(state, grant);
      refuseInstructions(workspace, path);
      workspace.write(path, replaceOnce(readFile(workspace, path), oldText, newText));
      return saved(files, session, workspace, path);
    },
  }),
  defineTool({
    name: "list",
    description: "List a folder of your workspace.",
    input: z.object({ path: z.string().default("."), offset: offsetArgument }),
    run({ path, offset }, { grant, window }) {
      const workspace = grantedWorkspace(state, grant);
      const names = workspace.list(path).map(({ name, isFolder }) => name + (isFolder ? "/" : ""));
      return pageOf(names.join("\n"), offset, window) || "No files there.";
    },
  }),
];
