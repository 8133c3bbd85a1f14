import fs from "node:fs";
import { checkStore } from "../../store/snapshot";
import type { Finding } from "./finding";

/** Reads the file directly, since no gateway can be built on a store that fails this. */
export function checkIntegrity(file: string): Finding[] {
  try {
    if (fs.statSync(file, { throwIfNoEntry: false })?.size) checkStore(file);
    return [];
  } catch (error) {
    const reason = (error as Error).message.replace(/\.?$/, ".");
    const message = `${file} cannot be used: ${reason} To go back to a backup, run: tacet restore <file>`;
    return [{ checkId: "store.unusable", status: "error", message }];
  }
}
