import { setTimeout as sleep, setImmediate as yieldToOthers } from "node:timers/promises";

const SLICE_MS = 3;
const TURN_MS = 10;

/** When this turn of the event loop has had its time, counted from the first question in it. */
let deadline: number | undefined;
let pause: Promise<void> | undefined;

/** One yield can come back before any request is read. */
async function letOthersIn(): Promise<void> {
  await yieldToOthers();
  await yieldToOthers();
  pause = undefined;
  // The time of those who go on counts from now.
  void overdue();
}

/**
 * A pause, if this turn of the event loop has been long. An `await` of what is ready at once lets
 * nobody else in, so a chain of them can hold the loop for any time.
 */
export function overdue(): Promise<void> | undefined {
  const now = performance.now();
  if (deadline === undefined) void yieldToOthers().then(() => (deadline = undefined));
  deadline ??= now + TURN_MS;
  return now > deadline ? (pause ??= letOthersIn()) : undefined;
}

/** For a pipeline. Writing to a fast client never has to wait. */
export async function* paced<T>(pieces: AsyncIterable<T> | Iterable<T>): AsyncGenerator<T> {
  for await (const piece of pieces) {
    yield piece;
    await overdue();
  }
}

/** For long loops. Awaiting the function that this returns lets other sessions run now and then. */
export function pace(): () => Promise<void> {
  let until = performance.now() + SLICE_MS;
  return async () => {
    if (performance.now() < until) return;
    await yieldToOthers();
    until = performance.now() + SLICE_MS;
  };
}

/**
 * For a step that cannot be sliced. A turn takes many rounds of the event loop, so a single yield
 * would let it meet the next such step too. Others get as long as this one took.
 */
export async function thenRest<T>(step: () => T): Promise<T> {
  await letOthersIn();
  const start = performance.now();
  const result = step();
  await sleep(performance.now() - start);
  return result;
}
