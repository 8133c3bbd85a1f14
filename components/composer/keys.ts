import type { KeyboardEvent } from "react";

/** Enter, except on a phone, whose keyboard has no other way to start a line. */
export const isSendKey = ({ key, shiftKey, nativeEvent }: KeyboardEvent): boolean =>
  key === "Enter" &&
  !shiftKey &&
  !nativeEvent.isComposing &&
  !matchMedia("(pointer: coarse)").matches;
