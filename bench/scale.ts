// What a turn and a page of the session list cost with 500 and with 50,000 sessions stored, and how
// long a cleanup of 10,000 rows holds up live turns.
import { randomUUID } from "node:crypto";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { messageEntry } from "../server/core/entries";
import { userMessage } from "../server/core/messages";
import { type Harness, startHarness } from "../tests/support/harness";
import { median, percentile, timed } from "./measure";

const ROUNDS = 200;
const STALE = 10_000;
const DAY = 86_400_000;

const ms = (time: number) => `${time.toFixed(1)} ms`;

/** Each hook session has a message. To keep seeding short, only every tenth thread has one. */
async function seed(
  t: Harness,
  count: number,
  kind: "dashboard" | "hook",
  owners = [null],
  age = 0,
) {
  const { sessions, transcripts } = t.gateway.stores.durable;
  for (let i = 0; i < count; i++) {
    const time = t.clock.now() - age - i;
    const fields = { key: `agent:main:${kind}:${randomUUID()}`, agentId: "main", kind };
    const session = await sessions.create({ ...fields, ownerId: owners[i % owners.length] }, time);
    if (kind === "dashboard" && i % 10 > 0) continue;
    await transcripts.append(
      session,
      messageEntry(userMessage(`Order ${i} has shipped. `.repeat(10)), time),
    );
  }
}

async function open(count: number) {
  const config = { agents: { defaults: { model: "test/main" } } };
  const t = await startHarness({ config, model: { record: false } });
  const [ana, root] = [await t.person("ana"), await t.person("root", "admin")];
  await seed(t, count, "dashboard", [ana.actor.personId, root.actor.personId]);
  const keys = await Promise.all(Array.from({ length: 20 }, () => ana.thread()));
  async function turn(i: number) {
    const { status } = await ana.say(keys[i % keys.length], "How are things?");
    if (status !== "ok") throw new Error(`A turn ended as ${status}.`);
  }
  const jobs = {
    turn,
    "a member's page": () => ana.api.sessions.list.query({}),
    "an admin's page of everyone": () => root.api.sessions.list.query({ everyone: true }),
  };
  return { t, root, jobs };
}

const [small, large] = [await open(500), await open(50_000)];

// The two gateways take turns, so that whatever else the machine does weighs on both alike.
for (const name of Object.keys(small.jobs)) {
  const [few, many] = [[], []];
  for (let i = 0; i < ROUNDS; i++) {
    few.push(await timed(() => small.jobs[name](i)));
    many.push(await timed(() => large.jobs[name](i)));
  }
  const ratio = (median(many) / median(few)).toFixed(2);
  console.log(
    `${name}: ${ms(median(few))} with 500, ${ms(median(many))} with 50,000 (${ratio} times)`,
  );
}
await small.t.close();

/** Turns in new threads, 50 ms apart, for as long as `work` takes. */
async function turnsDuring(work: Promise<unknown>) {
  const stalls = monitorEventLoopDelay({ resolution: 1 });
  const times: number[] = [];
  let done = false;
  const stop = () => (done = true);
  work.then(stop, stop);
  stalls.enable();
  while (!done) {
    const key = await large.root.thread();
    times.push(await timed(() => large.root.say(key, "How are things?")));
    await sleep(50);
  }
  stalls.disable();
  const figures = [
    median(times),
    percentile(times, 0.99),
    Math.max(...times),
    stalls.max / 1e6,
  ].map(ms);
  return `${times.length} turns, median ${figures[0]}, p99 ${figures[1]}, slowest ${figures[2]}; longest stall ${figures[3]}`;
}

await seed(large.t, STALE, "hook", [null], 40 * DAY);
console.log(`without a cleanup: ${await turnsDuring(sleep(20_000))}`);
const start = performance.now();
const cleanup = large.t.gateway.maintenance.run(large.root.actor, {});
console.log(`during a cleanup:  ${await turnsDuring(cleanup)}`);
const { beforeCount, afterCount } = await cleanup;
console.log(
  `It archived and removed ${beforeCount - afterCount} sessions in ${((performance.now() - start) / 1000).toFixed(0)} s.`,
);
await large.t.close();
