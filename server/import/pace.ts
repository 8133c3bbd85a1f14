import { performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";

const SLICE_MS = 20;
/** On a gateway that is never idle, an import still gets a slice this often. */
const MOST_WAIT_MS = 50;
/** Less than this between two timers is the event loop's own doing. */
const IDLE_MS = 0.5;

let resumedAt = 0;

/**
 * After each slice of work, waits until the process has nothing else to do. A turn takes many rounds
 * of the event loop, and an import that merely yielded would add a slice to each of them.
 */
export async function giveWay(): Promise<void> {
  const pausedAt = performance.now();
  if (pausedAt - resumedAt < SLICE_MS) return;
  for (let isIdle = false; !isIdle && performance.now() - pausedAt < MOST_WAIT_MS;) {
    const before = performance.eventLoopUtilization();
    await sleep(1);
    isIdle = performance.eventLoopUtilization(before).active < IDLE_MS;
  }
  resumedAt = performance.now();
}

export async function mapGivingWay<T, U>(
  items: Iterable<T>,
  map: (item: T, at: number) => U,
): Promise<U[]> {
  const mapped: U[] = [];
  for (const item of items) {
    mapped.push(map(item, mapped.length));
    await giveWay();
  }
  return mapped;
}
