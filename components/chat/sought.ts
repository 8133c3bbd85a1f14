import { useSyncExternalStore } from "react";
import { onClear } from "../lib/page-sign-in";

/** The search result that was last chosen. Its words stay out of the address, and so of history. */
export interface Sought {
  entryId: string;
  query: string;
  snippet: string;
}

let sought: Sought | undefined;
const listeners = new Set<() => void>();

/** Each call is a new arrival, also at a result that is already in the address. */
export function seek(next: Sought | undefined): void {
  sought = next;
  for (const listener of listeners) listener();
}
onClear(() => seek(undefined));

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useSought = (entryId: string | null): Sought | undefined =>
  useSyncExternalStore(subscribe, () => (sought?.entryId === entryId ? sought : undefined));
