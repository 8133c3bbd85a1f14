// What a command in the sandbox takes, and what one that runs away costs everyone else.
import { setTimeout as sleep } from "node:timers/promises";
import { install } from "../tests/support/installation";
import { RUNAWAYS, salesChart } from "../tests/support/shell";
import { median, percentile, sample, timed } from "./measure";
import { probe, probed } from "./measure-process";

const SECONDS = 10;
const config = { tools: { shell: { timeoutSeconds: SECONDS, maxMemory: "512mb" } } };
const site = await install({ config });
const [other, person] = site.people;

let result = "";
site.model.script(({ messages, lastUserText }) => {
  const [, command] = /^Run (.*)/s.exec(lastUserText) ?? [];
  if (!command) return undefined;
  if (messages.at(-1).role === "user")
    return { toolCalls: [{ name: "shell", arguments: { command } }] };
  result = messages.at(-1).text.split("\n")[0];
  return "Done.";
});

/** Someone else takes turns, one after another, for as long as the work lasts. */
async function beside(name: string, work: () => Promise<unknown>): Promise<void> {
  let isDone = false;
  const times: number[] = [];
  result = "";
  await probe(gateway);
  const working = timed(work).finally(() => (isDone = true));
  do {
    const key = await other.thread();
    times.push(...(await sample(10, () => other.say(key, "Hi"))));
  } while (!isDone);
  const [middle, high, most] = [0.5, 0.99, 1].map((at) => percentile(times, at).toFixed(0));
  const { delayMs } = await probe(gateway);
  console.log(
    `Beside ${name} (${((await working) / 1000).toFixed(1)} s), ${times.length} other turns took ${middle} ms (median), ${high} ms (p99) and at most ${most} ms. The event loop's delay was ${delayMs.toFixed(0)} ms (p99). ${result}`,
  );
}

const gateway = await site.start(probed());
try {
  console.log(`${(await other.api.security.audit.query()).sandbox.summary}.`);
  const key = await person.thread();
  const run = (command: string) => person.say(key, `Run ${command}`);
  const chart = salesChart();
  const uploads = [(await person.upload(chart.file)).id];
  await person.api.chat.send.mutate({ key, message: "Here.", uploads, wait: true });
  for (const [name, command] of [
    ["echo", "echo hi"],
    ["Python on a sheet", chart.command],
  ]) {
    const ms = median(await sample(5, () => run(command)));
    console.log(`A turn with ${name}: ${ms.toFixed(0)} ms (median of 5). ${result}`);
  }

  for (let i = 0; i < 100; i++) await other.say(await other.thread(), "Hi");
  await beside("nothing", () => sleep(SECONDS * 1000));
  for (const [name, command] of Object.entries(RUNAWAYS)) await beside(name, () => run(command));
} finally {
  await site.remove();
}
