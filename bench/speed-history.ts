import { messageEntry } from "../server/core/entries";
import { formatCount } from "../server/core/text";
import { install } from "../tests/support/installation";
import { exchanges } from "../tests/support/long-chat";
import { median, timed } from "./measure";

const MESSAGES = 10_000;
const TOKENS_PER_PAIR = 100;

/** A long thread, compacted as it would be by then, beside a new one with as much context. */
export async function measureHistory(): Promise<void> {
  const site = await install();
  const [, person] = site.people;
  const addThread = (name: string, messages: number) =>
    site.withStore(async ({ staging, sessions }) => {
      const now = Date.now();
      const entries = exchanges(messages / 2, TOKENS_PER_PAIR).map((m) => messageEntry(m, now));
      const staged = await staging.stage(entries, { startedAt: now });
      const key = `agent:main:dashboard:${name}`;
      const fields = { key, agentId: "main", kind: "dashboard", ownerId: person.id } as const;
      await sessions.create({ ...fields, ...staged }, now);
      return key;
    });
  const say = async (key: string) => {
    const [request, { error }] = await Promise.all([
      site.model.nextRequest(),
      person.say(key, "Hi"),
    ]);
    if (error) throw new Error(error);
    return request;
  };

  try {
    const long = await addThread("long", MESSAGES);
    const gateway = await site.start();
    await person.say(long, "Hi");
    const { tokens } = await say(long);
    const empty = await say(await person.thread());
    await gateway.stop();
    const pair = exchanges(1, TOKENS_PER_PAIR).map(({ content }) => content[0].text);
    const pairs = Math.round((tokens - empty.tokens) / (pair.join("\n").length / 4));
    const keys = [long, await addThread("new", 2 * pairs)];

    await site.start();
    const [times, sizes] = [[[], []], []];
    for (let round = 0; round < 80; round++) {
      for (const [i, key] of keys.entries()) {
        times[i].push(await timed(async () => (sizes[i] = (await say(key)).tokens)));
      }
    }
    const [old, fresh] = times.map((all) => median(all.slice(40)));
    console.log(
      `A turn after ${formatCount(MESSAGES)} messages: ${old.toFixed(1)} ms, ${(old / fresh).toFixed(2)} times a new thread's ${fresh.toFixed(1)} ms (contexts of ${sizes.map(formatCount).join(" and ")} tokens).`,
    );
  } finally {
    await site.remove();
  }
}
