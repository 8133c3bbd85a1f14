// Search quality on LoCoMo, and search speed on generated messages.
import { measureLatency } from "./search-latency";
import { measureRecall } from "./search-recall";

const data = process.env.TACET_BENCH_DATA;
if (data) await measureRecall(data);
else console.log("Recall on LoCoMo was skipped: TACET_BENCH_DATA names no data folder.");
await measureLatency();
