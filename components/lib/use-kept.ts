import { type Dispatch, type SetStateAction, useEffect, useState } from "react";
import { onClear } from "./page-sign-in";

const kept = new Map<string, unknown>();
onClear(() => kept.clear());

/** State that outlasts a visit to another screen. It is only in this tab's memory. */
export function useKept<T>(id: string, initial: T): [T, Dispatch<SetStateAction<T>>] {
  const [value, setValue] = useState((kept.get(id) as T | undefined) ?? initial);
  useEffect(() => void kept.set(id, value), [id, value]);
  return [value, setValue];
}
