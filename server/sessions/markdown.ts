import type { Entry, Stored } from "../core/entries";
import { type Block, type Message, textOf } from "../core/messages";
import { CUT_OFF } from "../core/run";
import type { Session } from "../core/session";
import { timePhrase } from "../core/phrase";
import { oneLine } from "../core/text";

/** Names and titles stay text, whatever Markdown or HTML they spell. */
const plain = (text: string): string => oneLine(text, 200).replace(/[\\`*_[\]<>#|~&]/g, "\\$&");

function fenced(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** Indenting multiplies a text by its depth. */
const MOST_INDENTED = 6;

const isDeeper = (value: unknown, levels: number): boolean =>
  typeof value === "object" &&
  value !== null &&
  (levels === 0 || Object.values(value).some((inner) => isDeeper(inner, levels - 1)));

function blockOf(block: Block): string[] {
  if (block.type === "text" && block.isOutline) return [`_(file: ${plain(block.fileName ?? "")})_`];
  if (block.type === "text") return [block.text];
  if (block.type === "image" && block.page) return [];
  if (block.type === "image")
    return [block.fileName ? `_(image: ${plain(block.fileName)})_` : "_(image)_"];
  if (block.type !== "toolCall") return [];
  const indent = isDeeper(block.arguments, MOST_INDENTED) ? 0 : 2;
  return [
    `Calls ${plain(block.name)}:`,
    fenced(JSON.stringify(block.arguments, null, indent), "json"),
  ];
}

function messageOf(message: Message): [heading: string, ...paragraphs: string[]] {
  switch (message.role) {
    case "user": {
      const name = message.synthetic ? "System" : (message.author?.name ?? "User");
      return [name, ...message.content.flatMap(blockOf)];
    }
    case "assistant": {
      const failure = message.errorMessage ? [fenced(message.errorMessage)] : [];
      return [
        "Assistant",
        ...message.content.flatMap(blockOf),
        ...failure,
        ...(message.stopReason === "length" ? [String(CUT_OFF)] : []),
        ...(message.stopReason === "aborted" ? ["_(This reply was stopped.)_"] : []),
      ];
    }
    case "toolResult":
      return [
        `${message.isError ? "Error from" : "Result of"} ${message.toolName}`,
        fenced(textOf(message)),
      ];
  }
}

function sectionOf(entry: Entry): string[] {
  if (entry.type === "message") {
    const { message } = entry;
    return message.forgotten ? [messageOf(message)[0], "_(Forgotten.)_"] : messageOf(message);
  }
  if (entry.type === "compaction") return ["Summary of the conversation so far", entry.summary];
  return entry.type === "notice" ? ["Notice", entry.text] : [];
}

/** A transcript for people to read. Reasoning and image data are left out. */
export async function* toMarkdown(
  session: Session,
  batches: AsyncIterable<Stored[]>,
): AsyncGenerator<string> {
  yield `# ${plain(session.label ?? session.key)}\n`;
  for await (const batch of batches) {
    for (const entry of batch) {
      const [heading, ...paragraphs] = sectionOf(entry);
      if (heading === undefined) continue;
      yield `\n## ${plain(heading)} · ${String(timePhrase(entry.timestamp))}\n\n${paragraphs.join("\n\n")}\n`;
    }
  }
}
