import { setImmediate as yieldToOthers } from "node:timers/promises";
import { GatewayError, asRefusal } from "../core/errors";

export interface BatchResult {
  done: string[];
  failed: { key: string; message: string }[];
}

/** Acts on each session by itself, so that one which is refused holds back no other. */
export async function forEachKey(
  keys: string[],
  act: (key: string) => Promise<unknown>,
): Promise<BatchResult> {
  const result: BatchResult = { done: [], failed: [] };
  for (const key of new Set(keys)) {
    const outcome = await act(key).catch(asRefusal);
    if (outcome instanceof GatewayError) result.failed.push({ key, message: outcome.message });
    else result.done.push(key);
    await yieldToOthers();
  }
  return result;
}
