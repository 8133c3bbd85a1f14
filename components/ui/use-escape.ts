import { useKeyDown } from "./use-key-down";

/** Acts on an Escape anywhere in the window, unless a dialog, menu or list has taken it. */
export function useEscape(act: (() => void) | undefined): void {
  useKeyDown(({ key, repeat, isComposing, defaultPrevented }) => {
    if (key === "Escape" && !repeat && !isComposing && !defaultPrevented) act?.();
  });
}
