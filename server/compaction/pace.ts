import { setImmediate as yieldToOthers } from "node:timers/promises";

const SLICE_MS = 10;

/** For long loops. Awaiting the function that this returns lets other sessions run now and then. */
export function pace(): () => Promise<void> {
  let until = performance.now() + SLICE_MS;
  return async () => {
    if (performance.now() < until) return;
    await yieldToOthers();
    until = performance.now() + SLICE_MS;
  };
}
