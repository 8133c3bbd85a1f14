// Long runs of the faults that the tests only sample. TACET_SOAK_KILLS and TACET_SOAK_MINUTES shorten them.
import { crashRepeatedly } from "../tests/support/crashes";
import { soakInLoad } from "./soak-load";

const { TACET_SOAK_KILLS: kills = 100, TACET_SOAK_MINUTES: minutes = 10 } = process.env;
const faults: string[] = [];

if (Number(kills) > 0) {
  const run = await crashRepeatedly(Number(kills), 1);
  console.log(
    `${kills} kills: ${run.acknowledged} messages acknowledged, ${run.inFlight} runs cut off, ${run.faults.length} faults.`,
  );
  faults.push(...run.faults);
}
if (Number(minutes) > 0) faults.push(...(await soakInLoad(Number(minutes))));

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
