// How long any one procedure, route or tool keeps the gateway from serving everyone else.
// TACET_BENCH_ONLY picks cases by a pattern, and TACET_BENCH_NODE_OPTIONS can add a profiler.
import { groupBy, maxBy } from "es-toolkit";
import { probe } from "./measure-process";
import { procedureCases } from "./stalls-procedures";
import { routeCases } from "./stalls-routes";
import { type Case, Refused, request, startStallsSite } from "./stalls-site";
import { toolCases } from "./stalls-tools";

const MOST_MS = 100;
const only = new RegExp(process.env.TACET_BENCH_ONLY ?? "");

const site = await startStallsSite();

async function measure({ subject, variant, prepare }: Case) {
  let [outcome, why] = ["carried out", ""];
  try {
    const work = await prepare();
    await probe(site.gateway);
    await work();
  } catch (error) {
    [outcome, why] = [error instanceof Refused ? "refused" : "failed", error.message.slice(0, 120)];
  }
  const { holdMs, peakMiB } = await probe(site.gateway);
  const figures = `${holdMs.toFixed(0).padStart(5)} ms ${peakMiB.toFixed(0).padStart(5)} MiB`;
  const line = `${figures}  ${subject}, ${variant}${why && ` (${outcome}: ${why})`}`;
  console.log(line);
  return { outcome, holdMs, peakMiB, line };
}

const rows = [];
try {
  console.log("The longest hold-up, as CPU in one turn of the event loop, and the process's peak.");
  // Whatever the input, and only once in a process's life, so it is shown and not judged.
  const firstPage = () => request(site, "/", site.admin.headers);
  await measure({ subject: "Loading Next.js", variant: "once", prepare: async () => firstPage });
  for (const size of ["tenfold", "limit"] as const) {
    for (const casesOf of [procedureCases, routeCases, toolCases]) {
      const cases = await casesOf(site, size);
      const wanted = cases.filter(({ subject, variant }) => only.test(`${subject}, ${variant}`));
      for (const each of wanted) rows.push(await measure(each));
    }
  }
} finally {
  await site.remove();
}

const outcomes = Object.entries(groupBy(rows, ({ outcome }) => outcome));
const faults = rows.filter(({ outcome, holdMs }) => outcome === "failed" || holdMs > MOST_MS);
console.log(
  `\n${rows.length} calls: ${outcomes.map(([name, all]) => `${all.length} ${name}`).join(", ")}.`,
);
console.log(`Longest:\n${maxBy(rows, ({ holdMs }) => holdMs).line}`);
console.log(`Most memory:\n${maxBy(rows, ({ peakMiB }) => peakMiB).line}`);
console.log(`${faults.length} failed, or held the gateway up for over ${MOST_MS} ms.`);
for (const { line } of faults) console.log(line);
if (faults.length > 0) process.exitCode = 1;
