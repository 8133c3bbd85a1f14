import { setTimeout as sleep } from "node:timers/promises";
import { install } from "../tests/support/installation";
import { prose } from "../tests/support/long-chat";
import { probe, probed } from "./measure-process";

const PEOPLE = 500;
const STREAMING = 100;
const ROUNDS = 3;
/** Five seconds of a reply, at 20 pieces a second. */
const REPLY = { text: prose(400), chunks: 100, pauseMs: 50 };

/** Everyone has the two feeds open that a browser has, and some are being answered. */
export async function measureCrowd(): Promise<void> {
  const config = { agents: { defaults: { maxConcurrent: STREAMING } } };
  const site = await install({ people: PEOPLE, config });
  const gateway = await site.start(probed());
  site.model.script(() => REPLY);
  try {
    const seats = [];
    for (const person of site.people) {
      const key = await person.thread();
      await person.watch("sessions.events");
      seats.push({ person, key, feed: await person.watch("chat.events", { key }) });
    }

    await probe(gateway);
    const talking = seats.slice(0, STREAMING);
    await Promise.all(
      talking.map(async ({ person, key }, i) => {
        // People do not all press Enter in the same instant.
        await sleep((i / STREAMING) * REPLY.chunks * REPLY.pauseMs);
        for (let round = 0; round < ROUNDS; round++) {
          const { error } = await person.say(key, "Hi");
          if (error) throw new Error(error);
        }
      }),
    );
    const { delayMs, rssMiB } = await probe(gateway);
    const shown = ({ feed }) => feed.events.map((event) => event.delta ?? "").join("");
    const whole = talking.filter((seat) => shown(seat) === REPLY.text.repeat(ROUNDS));
    console.log(
      `${PEOPLE} people connected, ${STREAMING} replies streaming: event-loop delay ${delayMs.toFixed(0)} ms (p99), ${rssMiB.toFixed(0)} MiB, ${whole.length} feeds complete.`,
    );
  } finally {
    await site.remove();
  }
}
