// The speed and size of the built gateway, in a process of its own, against an instant model.
import os from "node:os";
import { measureCrowd } from "./speed-crowd";
import { measureHistory } from "./speed-history";
import { measureStart } from "./speed-start";
import { measureTurns } from "./speed-turns";

const load = () => os.loadavg()[0].toFixed(1);

console.log(`Node ${process.version}, ${os.availableParallelism()} cores, load ${load()}.`);
await measureTurns();
await measureStart();
await measureHistory();
await measureCrowd();
console.log(`Load at the end: ${load()}.`);
