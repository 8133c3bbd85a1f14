import path from "node:path";

/** In milliseconds. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function sample(count: number, work: (i: number) => Promise<unknown>) {
  const times: number[] = [];
  for (let i = 0; i < count; i++) times.push(await timed(() => work(i)));
  return times;
}

export const percentile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(share * values.length))];

export const median = (values: number[]): number => percentile(values, 0.5);

export const percent = (part: number, whole: number): string =>
  `${((100 * part) / whole).toFixed(1)}%`;

/** The path of a data set. If there is no data folder, says that the measurement is skipped. */
export function dataFile(name: string): string | undefined {
  const folder = process.env.TACET_BENCH_DATA;
  if (!folder) console.log(`Skipped: TACET_BENCH_DATA names no folder that holds ${name}.`);
  return folder && path.join(folder, name);
}
