// What compaction costs the people in a chat.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { messageEntry } from "../server/core/entries";
import { userMessage } from "../server/core/messages";
import { startHarness } from "../tests/support/harness";
import { install } from "../tests/support/installation";
import {
  assistantMessage,
  exchanges,
  lastTurnRequest,
  prose,
  seed,
  settled,
} from "../tests/support/long-chat";
import { call, result } from "../tests/support/transcripts";
import { median, sample, timed } from "./measure";

const ms = (time: number) => `${time.toFixed(0)} ms`;

async function start(options) {
  const t = await startHarness(options);
  const ana = await t.person("ana");
  return { t, ana, key: await ana.thread() };
}

async function steadyChat() {
  const { t, ana, key } = await start({ window: 80_000 });
  t.model.script(({ isSummary }) => (isSummary ? sleep(3000) : prose(300)));
  await seed(t, key, exchanges(45, 1000));
  const times = { during: [], otherwise: [] };
  for (let i = 0; (await ana.row(key)).compactionCount < 2; i++) {
    const time = await timed(() => ana.say(key, prose(100, i)));
    times[t.gateway.compactor.isCompacting(key) ? "during" : "otherwise"].push(time);
    await sleep(250);
  }
  const { during, otherwise } = times;
  console.log(
    `A steady chat, 80k window, 3 s summariser: ${during.length} turns during two compactions took a median ${ms(median(during))} and at most ${ms(Math.max(...during))}; the other ${otherwise.length} a median ${ms(median(otherwise))}.`,
  );
  await t.close();
}

async function forgetfulSummaries() {
  const { t, ana, key } = await start({ window: 80_000 });
  const identifiers = Array.from({ length: 50 }, () => randomUUID());
  for (const identifier of identifiers) await ana.say(key, `Note the parcel ${identifier}.`);
  while ((await ana.row(key)).compactionCount < 10) {
    await seed(t, key, exchanges(10, 3000));
    await ana.say(key, "Go on");
    await settled(t, key);
  }
  await ana.say(key, "Which parcels?");
  const kept = identifiers.filter((identifier) => lastTurnRequest(t).text.includes(identifier));
  console.log(
    `After ten summaries that keep none, ${kept.length} of 50 identifiers reach the model.`,
  );
  await t.close();
}

function* codingSession(bytes: number) {
  for (let i = 0; i * 4800 < bytes; i++) {
    const path = `src/part${i}/index.ts`;
    yield userMessage(`Look at ${path}. ${prose(50, i)}`);
    yield assistantMessage([call(`c${i}`, "read", { path })]);
    yield result(`c${i}`, `${randomUUID()} ${prose(900, i)}`);
    yield assistantMessage(prose(100, i));
  }
}

/** In a process of its own, so that the scripted model's work holds up nobody. */
async function largeTranscript() {
  const site = await install();
  const [, person] = site.people;
  const large = "agent:main:dashboard:large";
  const { bytes } = await site.withStore(async ({ staging, sessions }) => {
    const now = Date.now();
    const entries = [...codingSession(20e6)].map((message) => messageEntry(message, now));
    const staged = await staging.stage(entries, { startedAt: now });
    const fields = { key: large, agentId: "main", kind: "dashboard", ownerId: person.id } as const;
    return sessions.create({ ...fields, ...staged }, now);
  });
  await site.start();
  const key = await person.thread();
  const turn = () => timed(() => person.say(key, "Hi"));
  await sample(50, turn);
  const alone = await sample(50, turn);

  let outcome;
  const beside = [];
  void person.api.sessions.compact.mutate({ key: large }).then((done) => (outcome = done));
  while (!outcome) beside.push(await turn());
  console.log(
    `Compacting ${(bytes / 1e6).toFixed(1)} MB (${outcome.status}): ${beside.length} turns of another session took a median ${ms(median(beside))} and at most ${ms(Math.max(...beside))}; without it a median ${ms(median(alone))}.`,
  );
  await site.remove();
}

await steadyChat();
await forgetfulSummaries();
await largeTranscript();
