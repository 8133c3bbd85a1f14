import { type RefObject, useLayoutEffect } from "react";

/** Makes a text area as high as its text. */
export function useFitHeight(input: RefObject<HTMLTextAreaElement | null>, text: string): void {
  useLayoutEffect(() => {
    if (!input.current) return;
    input.current.style.height = "0";
    input.current.style.height = `${input.current.scrollHeight}px`;
  }, [input, text]);
}
