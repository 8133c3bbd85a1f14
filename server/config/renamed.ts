import has from "es-toolkit/compat/has";

export interface Rename {
  from: string[];
  to: string[];
}

const RENAMES: Rename[] = [
  { from: ["session", "resetByType", "dm"], to: ["session", "resetByType", "direct"] },
  { from: ["session", "idleMinutes"], to: ["session", "reset", "idleMinutes"] },
];

/** The keys of a written configuration that OpenClaw once had, and where each is now. */
export const renamesIn = (written: unknown): Rename[] =>
  RENAMES.filter(({ from }) => has(written, from));
