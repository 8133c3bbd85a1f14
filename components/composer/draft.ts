import { useState } from "react";
import { isCleared, onClear } from "../lib/page-sign-in";
import type { Upload } from "./files";

export interface Draft {
  text: string;
  files: Upload[];
}

export const EMPTY: Draft = { text: "", files: [] };

export const isEmpty = ({ text, files }: Draft): boolean => !text.trim() && files.length === 0;

const inMemory = new Map<string, Draft>();
onClear(() => inMemory.clear());

export const hasDraft = (id: string): boolean => !isEmpty(inMemory.get(id) ?? EMPTY);

/**
 * What is being typed, kept while its writer looks at other threads. With `survivesReload` the text
 * also goes to session storage, which browsers write to disk.
 */
export function useDraft(
  id: string,
  survivesReload: boolean,
): [Draft, (change: (draft: Draft) => Draft) => void] {
  const name = `tacet.draft.${id}`;
  const read = (): Draft =>
    inMemory.get(id) ?? { ...EMPTY, text: (survivesReload && sessionStorage.getItem(name)) || "" };
  const [draft, setDraft] = useState(read);

  function update(change: (draft: Draft) => Draft): void {
    // A message that fails to send comes back here, which can be after signing out.
    if (isCleared()) return;
    const next = change(read());
    inMemory.set(id, next);
    setDraft(next);
    if (!survivesReload) return;
    if (next.text && next.text.length < 100_000) sessionStorage.setItem(name, next.text);
    else sessionStorage.removeItem(name);
  }

  return [draft, update];
}
