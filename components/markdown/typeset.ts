// A short formula, diagram or piece of code can keep its library busy for minutes. So they are
// typeset in a worker, which starts with the first job and is replaced when one overruns.
import { Mutex } from "async-mutex";
import type { Job, Report } from "./typeset.worker";

const WORK_MS = 4000;
/** A library that has not loaded by then never will, as when the connection was lost midway. */
const LOAD_MS = 60_000;

const queue = new Mutex();
let running: Worker | undefined;

function run(job: Job): Promise<string | null> {
  const worker = (running ??= new Worker(new URL("./typeset.worker.ts", import.meta.url)));
  return new Promise((resolve) => {
    let timer = setTimeout(giveUp, LOAD_MS);
    function giveUp(): void {
      clearTimeout(timer);
      worker.terminate();
      running = undefined;
      resolve(null);
    }
    worker.onerror = giveUp;
    worker.onmessage = ({ data }: MessageEvent<Report>) => {
      clearTimeout(timer);
      if ("markup" in data) resolve(data.markup);
      else timer = setTimeout(giveUp, WORK_MS);
    };
    worker.postMessage(job);
  });
}

/** Markup in which the source is escaped, or null if the job failed or ran out of time. */
export const typeset = (job: Job, signal: AbortSignal): Promise<string | null> =>
  queue.runExclusive(() => (signal.aborted ? null : run(job)));
