import { sliceText } from "../core/text";

const FENCE = /^ {0,3}(`{3,8}|~{3,8})([\w+#-]{0,20})[ \t]*$/gm;
/** Room for the line that closes a code block. */
const RESERVE = 9;

/** The opening line of the code block that is still open at the end of the text. */
function openFence(text: string): { marks: string; line: string } | null {
  let open: { marks: string; line: string } | null = null;
  for (const [, marks = "", language] of text.matchAll(FENCE)) {
    if (!open) open = { marks, line: marks + language };
    else if (!language && marks.startsWith(open.marks)) open = null;
  }
  return open;
}

/**
 * The first message of a text, and what is left. It ends at a paragraph, a line or a word where
 * one is near, and a code block that it cuts is closed and opened again.
 */
export function takePart(text: string, maxLength: number): [part: string, rest: string] {
  if (text.length <= maxLength) return [text, ""];
  const most = sliceText(text, 0, maxLength - RESERVE);
  const gap = ["\n\n", "\n", " "].find((gap) => most.lastIndexOf(gap) > most.length / 2) ?? "";
  const end = most.lastIndexOf(gap);
  const [part, rest] = [text.slice(0, end), text.slice(end + gap.length)];
  const fence = openFence(part);
  if (!fence) return [part, rest.trim() && rest];
  return [`${part}\n${fence.marks}`, `${fence.line}\n${rest}`];
}
