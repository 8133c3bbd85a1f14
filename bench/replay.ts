// Replays recorded conversations, and follows the identifiers that they use again.
import { dataFile, percent } from "./measure";
import { readAirlineRuns, readCodingSession } from "./replay-data";
import { replay } from "./replay-requests";

const [coding, airline] = [
  dataFile("coding-session/session.jsonl"),
  dataFile("tau-bench/airline.json"),
];
if (!coding || !airline) process.exit();

const sets = {
  "Coding session": readCodingSession(coding),
  "Airline runs": readAirlineRuns(airline),
};
for (const [name, messages] of Object.entries(sets)) {
  for (const window of [8192, 32_768, 131_072]) {
    const { requests, rejected, compactions, used, inContext, recalled } = await replay(
      messages,
      window,
    );
    console.log(
      `${name} at ${window}: ${requests} requests, ${rejected} rejected, ${compactions} compactions. Of ${used} identifiers used again, ${percent(inContext, used)} were in context and ${percent(inContext + recalled, used)} in context or one recall away.`,
    );
  }
}

const [plain, pruned] = [
  await replay(sets["Coding session"], 131_072),
  await replay(sets["Coding session"], 131_072, "batch"),
];
console.log(
  `Coding session at 131072: batch pruning costs ${percent(plain.cost - pruned.cost, plain.cost)} less input.`,
);
