import { useEffect, useEffectEvent } from "react";

const TAKES_KEYS = "input, textarea, select, [role=dialog], [role=menu]";

/** Single letters, anywhere but in a field, dialog or menu. */
export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  const handle = useEffectEvent((event: KeyboardEvent) => {
    const { key, ctrlKey, metaKey, altKey, repeat, target } = event;
    if (ctrlKey || metaKey || altKey || repeat) return;
    if (target instanceof Element && target.closest(TAKES_KEYS)) return;
    actions[key.toLowerCase()]?.();
  });
  useEffect(() => {
    const listen = (event: KeyboardEvent): void => handle(event);
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, []);
}
