import { useEffect, useEffectEvent } from "react";

/** Acts on an Escape anywhere in the window, unless a dialog, menu or list has taken it. */
export function useEscape(act: (() => void) | undefined): void {
  const handle = useEffectEvent(({ key, repeat, isComposing, defaultPrevented }: KeyboardEvent) => {
    if (key === "Escape" && !repeat && !isComposing && !defaultPrevented) act?.();
  });
  useEffect(() => {
    const listen = (event: KeyboardEvent): void => handle(event);
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, []);
}
