import fs from "node:fs";
import type { State } from "../config/state";

// Imported sessions are old, and would be the first to go. So after an import, maintenance only
// warns until an admin has seen what it would remove.

export const isHeld = (state: State): boolean => fs.existsSync(state.importHold);

export const hold = (state: State): void => fs.writeFileSync(state.importHold, "");

export const release = (state: State): void => fs.rmSync(state.importHold, { force: true });
