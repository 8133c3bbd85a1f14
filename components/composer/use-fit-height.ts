import { type RefObject, useLayoutEffect } from "react";

/** Makes a text area as high as its text. */
export function useFitHeight(inputRef: RefObject<HTMLTextAreaElement | null>, text: string): void {
  useLayoutEffect(() => {
    if (!inputRef.current) return;
    inputRef.current.style.height = "0";
    inputRef.current.style.height = `${inputRef.current.scrollHeight}px`;
  }, [inputRef, text]);
}
