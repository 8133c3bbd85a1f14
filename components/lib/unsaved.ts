// What a person has typed and the gateway does not have yet. It is kept outside React, so that it
// outlasts the screen that it was typed on, and a sign-in that ends under it.
import { useEffect, useSyncExternalStore } from "react";
import { onClear } from "./page-sign-in";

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

const stores: { isEmpty: () => boolean; isStored: () => boolean; clear: () => void }[] = [];
let isDiscarded = false;

/** `isStored` tells the values that a reload would not lose. */
export function createUnsaved<T>(isStored?: (id: string, value: T) => boolean): Unsaved<T> {
  let values: Record<string, T> = {};
  stores.push({
    isEmpty: () => Object.keys(values).length === 0,
    isStored: () => Object.entries(values).every(([id, value]) => isStored?.(id, value)),
    clear: () => (values = {}),
  });
  return {
    all: () => values,
    set(id, value) {
      // A message that fails to send comes back, which can be after signing out.
      if (isDiscarded) return;
      values = { ...values };
      if (value === undefined) delete values[id];
      else values[id] = value;
      for (const listener of listeners) listener();
    },
  };
}

export const useUnsaved = <T>({ all }: Unsaved<T>): Values<T> =>
  useSyncExternalStore(subscribe, all, all);

export const hasUnsaved = (): boolean => stores.some((store) => !store.isEmpty());

/** For a page that is about to be left. It keeps nothing from then on. */
export function discardUnsaved(): void {
  isDiscarded = true;
  for (const store of stores) store.clear();
}

onClear((why) => why === "signed-out" && discardUnsaved());

/** Has the browser ask before a reload or a closed tab loses anything. */
export function useUnloadWarning(): void {
  useEffect(() => {
    function warn(event: Event): void {
      if (!stores.every((store) => store.isStored())) event.preventDefault();
    }
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, []);
}
