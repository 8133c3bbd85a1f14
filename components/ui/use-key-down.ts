import { useEffect, useEffectEvent } from "react";

/** Hears every key that is pressed in the window. */
export function useKeyDown(listener: (event: KeyboardEvent) => void): void {
  const handle = useEffectEvent(listener);
  useEffect(() => {
    const listen = (event: KeyboardEvent): void => handle(event);
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, []);
}
