import type { Command } from "commander";

export interface JsonOption {
  json?: boolean;
}

/** Adds a command that reports, and so has `--json`. */
export const reporting = (parent: Command, usage: string, description: string): Command =>
  parent.command(usage).description(description).option("--json", "print JSON instead of text");

type Cell = string | number | null;

/** Labels, keys and file names are other people's text, and must not steer the terminal. */
const plain = (text: string): string => text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ");

/** Prints the data as JSON or, for people, the lines. A line that is false is left out. */
export function print(
  { json }: JsonOption,
  data: unknown,
  lines: () => (string | false | null)[],
): void {
  const shown = (): string[] =>
    lines().flatMap((line) => (typeof line === "string" ? plain(line) : []));
  console.log(json ? JSON.stringify(data, null, 2) : shown().join("\n"));
}

/** Lines with their columns aligned. With no rows, just `empty`. */
export function table(head: string[], rows: Cell[][], empty: string): string[] {
  if (rows.length === 0) return [empty];
  const cells = [head, ...rows].map((row) => row.map((cell) => String(cell ?? "-")));
  const widths = head.map((_, i) =>
    cells.reduce((most, row) => Math.max(most, row[i]?.length ?? 0), 0),
  );
  return cells.map((row) =>
    row
      .map((cell, i) => cell.padEnd(widths[i] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

/** In the machine's time zone. Swedish writes dates the ISO way. */
export const localTime = (time: number): string =>
  new Date(time).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" });

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${count.toLocaleString("en-US")} ${count === 1 ? one : many}`;
