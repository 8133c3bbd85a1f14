import type { MessageEntry, Stored } from "@/server/core/entries";
import type { Block, ToolResultMessage } from "@/server/core/messages";

export type ToolResult = Stored<MessageEntry> & { message: ToolResultMessage };

/** An entry as it is shown: a reply holds the results of its tool calls. */
export interface Row {
  entry: Stored;
  results: ToolResult[];
}

const isToolResult = (entry: Stored): entry is ToolResult =>
  entry.type === "message" && entry.message.role === "toolResult";

const made = ({ entry }: Row, callId: string): boolean =>
  entry.type === "message" &&
  entry.message.content.some((block) => block.type === "toolCall" && block.id === callId);

export function toRows(entries: Stored[]): Row[] {
  const rows: Row[] = [];
  // Call ids repeat within a transcript, so a result belongs only to the latest reply.
  let reply: Row | undefined;
  for (const entry of entries) {
    if (isToolResult(entry) && reply && made(reply, entry.message.toolCallId)) {
      reply.results.push(entry);
    } else if (entry.type !== "custom") {
      const row = { entry, results: [] };
      rows.push(row);
      if (entry.type === "message" && entry.message.role === "assistant") reply = row;
    }
  }
  return rows;
}

export const holds = (row: Row, entryId: string): boolean =>
  row.entry.id === entryId || row.results.some((result) => result.id === entryId);

export const textOf = (content: Block[]): string =>
  content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
