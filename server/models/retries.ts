import { setTimeout as sleep } from "node:timers/promises";
import type { FailureKind } from "./classify";
import { ModelError, isMalformed } from "./failure";

export const PASSING: FailureKind[] = [
  "rate_limit",
  "overloaded",
  "server",
  "unreachable",
  "empty",
];
/** These pass with time, where the others are over at once or need someone's help. */
const BUSY: FailureKind[] = ["rate_limit", "overloaded"];

/** In milliseconds, before each further try. */
const BRIEF = [200, 800];
export const BEFORE_FALLBACK = [1000, 2000];
export const PATIENT = [1000, 2000, 4000, 8000, 16_000];
const LONGEST_PAUSE_MS = 30_000;

export interface RetryOptions {
  /** The pauses for a provider that is busy. */
  whenBusy?: number[];
  onPause?(error: ModelError, ms: number): void;
}

/** Retries a passing failure. A provider that asks for a long wait is not called early. */
export async function withRetries<T>(
  signal: AbortSignal,
  call: () => Promise<T>,
  options: RetryOptions = {},
): Promise<T> {
  for (let tries = 0; ; tries++) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof ModelError) || !PASSING.includes(error.kind)) throw error;
      const pause = ((BUSY.includes(error.kind) && options.whenBusy) || BRIEF)[tries];
      if (pause === undefined) throw error;
      // At random a little longer, so that turns which failed together do not come back together.
      const { retryAfterMs = pause * (1 + Math.random() / 4), exceeded } = error.failure;
      if (exceeded || retryAfterMs > LONGEST_PAUSE_MS) throw error;
      options.onPause?.(error, retryAfterMs);
      await sleep(retryAfterMs, undefined, { signal });
    }
  }
}

/** Whether the provider takes a probe. A failure that says nothing about that is thrown. */
export const isAccepted = (
  signal: AbortSignal,
  probe: () => Promise<unknown>,
  rejection?: FailureKind,
): Promise<boolean> =>
  withRetries(signal, async () => {
    try {
      await probe();
      return true;
    } catch (error) {
      if (error instanceof ModelError && error.kind === rejection) return false;
      if (isMalformed(error)) return false;
      throw error;
    }
  });
