// What a person has typed and the gateway does not have yet. It is kept outside React, so that it
// outlasts the screen that it was typed on.
import { useSyncExternalStore } from "react";
import { isCleared, onClear } from "./page-sign-in";

type Values<T> = Record<string, T | undefined>;

export interface Unsaved<T> {
  all: () => Values<T>;
  /** Undefined removes the value. */
  set: (id: string, value: T | undefined) => void;
}

const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function createUnsaved<T>(): Unsaved<T> {
  let values: Values<T> = {};
  onClear(() => (values = {}));
  return {
    all: () => values,
    set(id, value) {
      // A message that fails to send comes back, which can be after signing out.
      if (isCleared()) return;
      values = { ...values, [id]: value };
      if (value === undefined) delete values[id];
      for (const listener of listeners) listener();
    },
  };
}

export const useUnsaved = <T>({ all }: Unsaved<T>): Values<T> =>
  useSyncExternalStore(subscribe, all, all);
