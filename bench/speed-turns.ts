import { setTimeout as sleep } from "node:timers/promises";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { install } from "../tests/support/installation";
import { median, sample, timed } from "./measure";
import { probe, probed } from "./measure-process";

const SESSIONS = 50;
const SERIES = 8;
/** The series before these are the warm-up. */
const COUNTED = 5;

async function post(url: string, body: object, headers = {}): Promise<void> {
  const response = await fetch(url, { method: "POST", body: JSON.stringify(body), headers });
  const text = await response.text();
  if (!text.includes("You sa")) throw new Error(`No reply from ${url}: ${text}`);
}

/** One turn at a time, then many at once, and what that does to memory. */
export async function measureTurns(): Promise<void> {
  const site = await install({ people: SESSIONS });
  const gateway = await site.start(probed());
  const memory = async () => `${(await probe(gateway)).rssMiB.toFixed(0)} MiB`;
  const messages = [{ role: "user", content: "Hi" }];
  const bareCall = () =>
    post(`${site.model.url}/chat/completions`, { model: "main", stream: true, messages });
  const turn = ({ token }, user: string) =>
    post(
      `${gateway.url}/v1/chat/completions`,
      { model: "tacet", user, messages },
      { authorization: `Bearer ${token}` },
    );

  try {
    await sleep(5000);
    console.log(`Memory idle: ${await memory()}.`);
    const page = await fetch(`${gateway.url}/`, { headers: site.people[0].headers });
    if (!(await page.text()).includes("<html")) throw new Error("The pages are not built.");
    await sleep(5000);
    console.log(`Memory idle, once a page has been served: ${await memory()}.`);

    const [{ system, body }] = await Promise.all([
      site.model.nextRequest(),
      turn(site.people[1], "first"),
    ]);
    const sizes = [system, JSON.stringify(body.tools)].map((text) => countTokens(text));
    console.log(`System prompt and tool schemas: ${sizes.join(" + ")} tokens.`);

    const [turns, calls] = [[], []];
    for (let series = 0; series < SERIES; series++) {
      turns.push(await sample(40, () => turn(site.people[1], `series${series}`)));
      calls.push(await sample(40, bareCall));
    }
    const [one, bare] = [turns, calls].map((series) => median(series.slice(-COUNTED).flat()));
    console.log(
      `A turn: ${one.toFixed(1)} ms, ${(one / bare).toFixed(1)} times a bare call's ${bare.toFixed(2)} ms.`,
    );

    const [each, rates, before] = [6, [], await probe(gateway)];
    for (let series = 0; series < COUNTED; series++) {
      const ms = await timed(() =>
        Promise.all(site.people.map((person) => sample(each, () => turn(person, "many")))),
      );
      rates.push((1000 * SESSIONS * each) / ms);
    }
    const cpu = ((await probe(gateway)).cpuMs - before.cpuMs) / (COUNTED * SESSIONS * each);
    console.log(
      `${SESSIONS} sessions at once: ${median(rates).toFixed(0)} turns a second, at ${cpu.toFixed(1)} ms of CPU each.`,
    );
    console.log(`Memory after that load: ${await memory()}.`);
  } finally {
    await site.remove();
  }
}
