"use client";

import { useEffect } from "react";

function ignore(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

/**
 * Makes a double click, or an Enter that is held down, press one thing once. It listens on the
 * window because the second click often lands on something else: the Stop that took Send's place,
 * the next row of a list, or what a menu was covering. Arrows opt out with `data-repeats`.
 */
export function SingleClicks(): null {
  useEffect(() => {
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    addEventListener(
      "click",
      (event) =>
        event.detail > 1 && !(event.target as Element).closest("[data-repeats]") && ignore(event),
      options,
    );
    addEventListener(
      "keydown",
      (event) => {
        const startsLine = event.target instanceof HTMLTextAreaElement;
        if (event.key === "Enter" && event.repeat && !startsLine) ignore(event);
      },
      options,
    );
    return () => listening.abort();
  }, []);
  return null;
}
