import { setTimeout as sleep } from "node:timers/promises";
import type { FailureKind } from "./classify";
import { ModelError } from "./failure";

const PASSING: FailureKind[] = ["rate_limit", "overloaded", "server", "unreachable"];
const LASTING: FailureKind[] = ["auth", "billing", "unknown_model", "timeout", "not_installed"];

const PAUSES_MS = [200, 800];
const LONGEST_PAUSE_MS = 30_000;

/** Retries a passing failure briefly. A provider that asks for a long wait is not called early. */
export async function withRetries<T>(signal: AbortSignal, call: () => Promise<T>): Promise<T> {
  for (const pause of PAUSES_MS) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof ModelError) || !PASSING.includes(error.kind)) throw error;
      const { retryAfterMs = pause, exceeded } = error.failure;
      if (exceeded || retryAfterMs > LONGEST_PAUSE_MS) throw error;
      await sleep(retryAfterMs, undefined, { signal });
    }
  }
  return call();
}

/** Moves on to the next model after a failure that is the provider's and not the request's. */
export async function withFallbacks<T>(
  [ref, next, ...rest]: [string, ...string[]],
  call: (ref: string) => Promise<T>,
): Promise<T> {
  try {
    return await call(ref);
  } catch (error) {
    const eligible = error instanceof ModelError && [...PASSING, ...LASTING].includes(error.kind);
    if (!eligible || next === undefined) throw error;
    return withFallbacks([next, ...rest], call);
  }
}
