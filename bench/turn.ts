// A turn on the built gateway, beside a bare call to the same instant model.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { connect } from "../tests/support/client";
import { startGatewayProcess } from "../tests/support/gateway-process";
import { PASSWORD, scriptedConfig } from "../tests/support/harness";
import { startScriptedModel } from "../tests/support/scripted-model";
import { median, sample } from "./measure";

const model = await startScriptedModel({ record: false });
const dir = fs.mkdtempSync(path.join(os.tmpdir(), "tacet-bench-"));
fs.writeFileSync(path.join(dir, "tacet.json"), JSON.stringify(scriptedConfig(model.url)));
const gateway = await startGatewayProcess(dir);
await gateway.operator.api.users.add.mutate({
  username: "ana",
  password: PASSWORD,
  role: "member",
});
const { token } = await gateway.operator.api.tokens.create.mutate({ username: "ana" });
const ana = connect(() => gateway.url, { authorization: `Bearer ${token}` });

const body = JSON.stringify({
  model: "main",
  stream: true,
  messages: [{ role: "user", content: "Hi" }],
});
const bareCall = async () =>
  (await fetch(`${model.url}/chat/completions`, { method: "POST", body })).text();

const [turns, calls] = [[], []];
for (let series = 0; series < 6; series++) {
  const key = await ana.thread();
  turns.push(await sample(40, () => ana.say(key, "Hi")));
  calls.push(await sample(40, bareCall));
}
const [turn, call] = [turns, calls].map((series) => median(series.slice(3).flat()));
console.log(
  `A turn takes ${turn.toFixed(1)} ms and a bare call ${call.toFixed(1)} ms: ${(turn / call).toFixed(1)} times.`,
);

await gateway.stop();
await model.close();
fs.rmSync(dir, { recursive: true });
