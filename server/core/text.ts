/** Like `slice`, but never through the middle of a surrogate pair, which providers reject. */
export function sliceText(text: string, start: number, end = text.length): string {
  const whole = (at: number): number => ((text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at);
  return text.slice(whole(Math.max(0, start)), whole(Math.max(0, end)));
}

/** One line of at most `length` characters. */
export function oneLine(text: string, length: number): string {
  const line = sliceText(text.trim(), 0, length * 4).replace(/\s+/g, " ");
  return line.length <= length ? line : `${sliceText(line, 0, length - 1).trimEnd()}…`;
}

/** The head and the end of a text, `length` characters in all, around a marker. */
export function headAndEnd(text: string, length: number, marker: string): string {
  if (text.length <= length + marker.length) return text;
  const head = Math.ceil(length * 0.7);
  return sliceText(text, 0, head) + marker + sliceText(text, text.length - (length - head));
}

export const formatCount = (count: number): string => Math.round(count).toLocaleString("en-US");
