import { once } from "node:events";
import http from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { chunk } from "es-toolkit";
import { type Person, install } from "../tests/support/installation";
import { prose } from "../tests/support/long-chat";
import { median, timed } from "./measure";
import { probe, probed } from "./measure-process";

/** People connected, and replies streaming. It stops after the first step that the gateway fails. */
const STEPS = [
  [5000, 300],
  [10_000, 300],
  [10_000, 500],
  [10_000, 1000],
];
const MOST_DELAY_MS = 50;
const ROUNDS = 2;
/** Ten seconds of a reply, at 20 pieces a second. */
const REPLY = { text: prose(800), chunks: 200, pauseMs: 50 };
const REPLY_MS = REPLY.chunks * REPLY.pauseMs;

/** A client of thousands must be light, so it reads its events only once they have all come. */
async function listen(url: string, { headers }: Person, path: string, input: object) {
  const query = new URLSearchParams({ input: JSON.stringify(input) });
  const request = http.get(`${url}/api/trpc/${path}?${query}`, { headers, agent: false });
  const [response] = await once(request, "response");
  const feed = { text: "" };
  response.on("error", () => {}).setEncoding("utf8");
  response.on("data", (text: string) => (feed.text += text));
  while (!/"(snapshot|ready)"|serialized-error/.test(feed.text)) await once(response, "data");
  if (feed.text.includes("serialized-error")) throw new Error(feed.text);
  return feed;
}

/** A person with the two streams open that a browser has. */
async function seat(url: string, person: Person) {
  const key = await person.thread();
  await listen(url, person, "sessions.events", {});
  return { person, key, feed: await listen(url, person, "chat.events", { key, omitFiles: true }) };
}

/** Returns how long each reply took. */
async function talk({ person, key, feed }, delayMs: number): Promise<number[]> {
  await sleep(delayMs);
  feed.text = "";
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    const say = async () => {
      const { error } = await person.say(key, "Hi");
      if (error) throw new Error(error);
    };
    times.push(await timed(say));
  }
  return times;
}

const isWhole = ({ feed }): boolean =>
  (feed.text.match(/\{"type":"draft.grew".+/g) ?? [])
    .map((json) => JSON.parse(json).delta)
    .join("") === REPLY.text.repeat(ROUNDS);

/** In this process a person takes two open files, and a reply up to three. */
function mostPeople(streaming: number): number {
  const { soft } = process.report.getReport().userLimits.open_files;
  return soft === "unlimited" ? Infinity : 500 * Math.floor((soft - 3 * streaming - 200) / 1000);
}

export async function measureCrowd(): Promise<void> {
  const config = { agents: { defaults: { maxConcurrent: STEPS.at(-1)[1] } } };
  const site = await install({ people: STEPS.at(-1)[0], config });
  const gateway = await site.start(probed());
  site.model.script(() => REPLY);
  const seats = [];
  try {
    await (await fetch(gateway.url, { headers: site.people[0].headers })).text();
    for (const [wanted, streaming] of STEPS) {
      const people = Math.min(wanted, mostPeople(STEPS.at(-1)[1]));
      if (people < wanted) console.log(`The limit on open files leaves room for ${people} people.`);
      for (const some of chunk(site.people.slice(seats.length, people), 20)) {
        seats.push(...(await Promise.all(some.map((person) => seat(gateway.url, person)))));
      }

      const [talking, before, start] = [
        seats.slice(0, streaming),
        await probe(gateway),
        Date.now(),
      ];
      // People do not all press Enter in the same instant.
      const times = await Promise.all(
        talking.map((each, i) => talk(each, (i / streaming) * REPLY_MS)),
      );
      const { delayMs, rssMiB, cpuMs } = await probe(gateway);
      const busy = (100 * (cpuMs - before.cpuMs)) / (Date.now() - start);
      await sleep(1000);
      console.log(
        `${people} people connected, ${streaming} replies streaming: event-loop delay ${delayMs.toFixed(0)} ms (p99), ${rssMiB.toFixed(0)} MiB, ${busy.toFixed(0)}% of a core. A reply of ${REPLY_MS / 1000} s takes ${(median(times.flat()) / 1000).toFixed(1)} s, and ${talking.filter(isWhole).length} feeds are complete.`,
      );
      if (delayMs > MOST_DELAY_MS) break;
    }
  } finally {
    await site.remove();
  }
}
