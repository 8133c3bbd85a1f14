// 200 turns against llama.cpp, whose window is an eighth of what the configuration claims.
import { startHarness } from "../tests/support/harness";
import { compactionsOf, prose } from "../tests/support/long-chat";
import { isMissing, startLlamaServer } from "../tests/support/programs";

if (isMissing("llama-server")) process.exit();

const llama = await startLlamaServer({ window: 16_384 });
const models = [{ id: "main", contextWindow: 131_072, maxTokens: 32 }];
const t = await startHarness({
  config: { models: { providers: { test: { baseUrl: llama.url, models } } } },
});
const ana = await t.person("ana");
const key = await ana.thread();

let answered = 0;
for (let i = 0; i < 200; i++) {
  if ((await ana.say(key, `Turn ${i}: ${prose(60, i)}`)).status === "ok") answered++;
}

const { window, windowSource, rate } = t.gateway.models.get("test/main");
const compactions = await compactionsOf(ana, key);
const rejected = t.logs.filter((line) => line.includes('"kind":"overflow"')).length;
console.log(
  `${answered} of 200 turns were answered, and ${rejected} requests rejected on the way.`,
);
console.log(
  `Window ${window} (${windowSource}); ${rate.toFixed(2)} tokens for each one estimated.`,
);
console.log(
  `${compactions.length} compactions, ${compactions.filter((c) => c.degraded).length} of them extracts.`,
);
await t.close();
await llama.close();
