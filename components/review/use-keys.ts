import { useKeyDown } from "../ui/use-key-down";

const TAKES_KEYS = "input, textarea, select, [role=dialog], [role=menu]";

/** Single letters, anywhere but in a field, dialog or menu. */
export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  useKeyDown((event) => {
    const { key, ctrlKey, metaKey, altKey, repeat, target } = event;
    if (ctrlKey || metaKey || altKey || repeat) return;
    if (target instanceof Element && target.closest(TAKES_KEYS)) return;
    actions[key.toLowerCase()]?.();
  });
}
