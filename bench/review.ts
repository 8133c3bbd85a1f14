// Which recorded conversations get flagged, and what a filtered, sorted page of sessions costs among
// 500 and among 50,000 healthy ones.
import { countBy } from "es-toolkit";
import { type Message, textOf, toolCallsOf } from "../server/core/messages";
import { type Harness, startHarness } from "../tests/support/harness";
import { summaryWith } from "../tests/support/long-chat";
import { dataFile, median, timed } from "./measure";
import { readCodingSession, readEachAirlineRun } from "./replay-data";

const ROUNDS = 100;
/** These take a real turn, and the other healthy sessions are copies of their rows. */
const TALKED = 100;
const PEOPLE = 10;
/** In dollars for a million tokens: GPT-4o's, which made the airline runs. */
const cost = { input: 2.5, output: 10 };

async function open() {
  const config = {
    models: { providers: { test: { models: [{ id: "main", contextWindow: 128_000, cost }] } } },
    agents: { defaults: { compaction: { memoryFlush: { enabled: false } } } },
  };
  const t = await startHarness({ config, model: { record: false } });
  const people = [];
  for (let i = 0; i < PEOPLE; i++) people.push(await t.person(`person${i}`));
  const root = await t.person("root", "admin");
  await root.api.groups.create.mutate({ name: "sales", members: ["person0", "person1"] });
  for (let i = 0; i < TALKED; i++) {
    const person = people[i % PEOPLE];
    await person.say(await person.thread(), "How are things? ".repeat(1 + i));
    t.clock.advance(1000);
  }
  return { t, root, person: people[0] };
}

/** In SQL, which takes seconds where turns would take ten minutes. */
async function copyUpTo(t: Harness, count: number) {
  const run = (sql: string) => t.gateway.stores.durable["db"].raw.query({ sql, values: [] });
  await run(`CREATE TEMP TABLE Copy AS WITH RECURSIVE n(i) AS
    (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count / TALKED - 1})
    SELECT i, key AS original, 'agent:main:dashboard:' || hex(randomblob(16)) AS copy FROM n, Session`);
  const times = Array(3).fill("updatedAt - i * 100000").join(", ");
  await run(`INSERT INTO Session (key, sessionId, agentId, kind, incognito, ownerId, label, pins,
      sessionStartedAt, lastInteractionAt, updatedAt)
    SELECT copy, sessionId || '-' || i, agentId, kind, 0, ownerId, label, pins, ${times}
    FROM Copy JOIN Session ON key = original`);
  await run(`REPLACE INTO Review (key, turns, tokens, microdollars, durationMs)
    SELECT copy, turns, tokens, microdollars, durationMs FROM Copy JOIN Review ON key = original`);
}

/** Sends each recorded question as a turn. The model and the tools then answer as they did. */
async function replay({ t, person }, messages: Message[]): Promise<string> {
  const results = messages.filter(({ role }) => role === "toolResult");
  const names = new Set(messages.flatMap(toolCallsOf).map(({ name }) => name));
  let [replies, waiting] = [[], []];
  const tools = [...names].map((name) => ({
    ...{ name, description: name, parameters: { type: "object" } },
    async run() {
      const result = waiting.shift();
      // The airline's tools mark a failure only by this word.
      const isError = result.isError || textOf(result).startsWith("Error:");
      return { content: result.content, isError };
    },
  }));
  t.gateway.contexts.tools = async () => tools;
  t.model.script(({ isSummary }) => {
    if (isSummary) return summaryWith("The work goes on.");
    const reply = replies.shift();
    if (!reply) return "The recording of this turn ends here.";
    const later = results.filter((each) => messages.indexOf(each) > messages.indexOf(reply));
    const resultOf = ({ id }) => later.find(({ toolCallId }) => toolCallId === id);
    const calls = toolCallsOf(reply).filter(resultOf);
    waiting = calls.map(resultOf);
    const toolCalls = calls.map(({ name, arguments: input }) => ({ name, arguments: input }));
    return { text: textOf(reply) || (calls.length > 0 ? "" : "Stopped."), toolCalls };
  });

  const key = await person.thread();
  for (const [at, message] of messages.entries()) {
    if (message.role !== "user") continue;
    const end = messages.findIndex(({ role }, i) => i > at && role === "user");
    const turn = messages.slice(at, end < 0 ? undefined : end);
    replies = turn.filter(({ role }) => role === "assistant");
    // A slash would make it a chat command.
    if (replies.length > 0) await person.say(key, textOf(message).replace(/^\//, ""));
  }
  return key;
}

const [coding, airline] = [
  dataFile("coding-session/session.jsonl"),
  dataFile("tau-bench/airline.json"),
];
if (!coding || !airline) process.exit();

const [small, large] = [await open(), await open()];
await copyUpTo(small.t, 500);
await copyUpTo(large.t, 50_000);

const list = ({ root }, filter: object) =>
  root.api.sessions.list.query({ everyone: true, ...filter });
const flagged = async () => (await list(large, { flagged: true, limit: 200 })).sessions;
console.log(
  `${(await flagged()).length} of ${TALKED} healthy sessions with a real turn are flagged.`,
);

const sets = {
  "Airline runs": readEachAirlineRun(airline),
  "Coding session": [readCodingSession(coding)],
};
for (const [name, recordings] of Object.entries(sets)) {
  const keys = [];
  for (const messages of recordings) keys.push(await replay(large, messages));
  const reviews = (await flagged()).filter(({ key }) => keys.includes(key)).map((r) => r.review);
  const flags = reviews.flatMap((review) => Object.entries(review.flags));
  const why = Object.entries(countBy(flags, ([kind]) => kind)).map(([kind, sessions]) => {
    const times = flags.reduce((sum, [each, count]) => sum + (each === kind ? count : 0), 0);
    return `${kind} in ${sessions} (${times} flags)`;
  });
  console.log(`${name}: ${reviews.length} of ${keys.length} flagged. ${why.join(", ")}`);
}

// The smaller store gets as many flagged sessions, so that both pages have the same rows to send.
const { flags } = small.t.gateway.stores.durable;
const { sessions } = await list(small, { limit: (await flagged()).length || 1 });
for (const { key } of sessions)
  await flags.raise(key, { kind: "failed", cause: key, entryId: null, at: 0 });

const PAGES = {
  "flagged, newest first": { flagged: true },
  "flagged, by cost": { flagged: true, sort: "cost" },
  "one model, by tokens": { model: "test/main", sort: "tokens" },
  "one person, by cost": { owner: "person1", sort: "cost" },
  "one group, newest first": { group: "sales" },
  "one group, by time": { group: "sales", sort: "time" },
};
// The two gateways take turns, so that whatever else the machine does weighs on both alike.
for (const [name, filter] of Object.entries(PAGES)) {
  const [few, many] = [[], []];
  for (let i = 0; i < ROUNDS; i++) {
    few.push(await timed(() => list(small, filter)));
    many.push(await timed(() => list(large, filter)));
  }
  const [a, b] = [median(few), median(many)];
  console.log(
    `${name}: ${a.toFixed(1)} ms with 500, ${b.toFixed(1)} ms with 50,000 (${(b / a).toFixed(2)} times)`,
  );
}
await Promise.all([small.t.close(), large.t.close()]);
