import { expect, test } from "vitest";
import { readFiles } from "../support/folders";
import { refusal, testGateway, testThread } from "../support/gateway";
import {
  compaction,
  compactionsOf,
  exchanges,
  holds,
  lastTurnRequest,
  never,
  seed,
  settled,
  summaryRequests,
  summaryWith,
} from "../support/long-chat";
import { callTool, workspaceOf } from "../support/tool-calls";

const CANARY = "zq7canary4417x";
const IN_FILE = "zq8attached5528y";
const PASTED = `The deploy key is ${CANARY}`;

const filesWith = (t, text: string) =>
  Object.entries(readFiles(t.dir))
    .filter(([, content]) => content.includes(text))
    .map(([name]) => name);

const idOf = async (client, key: string, text: string) =>
  (await client.entries(key)).find((entry) => JSON.stringify(entry.message ?? "").includes(text))
    .id;

/** Its summaries repeat the canary and the deadline, if it was given them. Its replies repeat nothing. */
const summarise = (t) =>
  t.model.script(({ isSummary, text }) =>
    isSummary
      ? summaryWith([CANARY, "Friday"].filter((word) => text.includes(word)).join("\n"))
      : "Noted.",
  );

test.each([false, true])(
  "a canary is in no file after forgetting, with truncateAfterCompaction %s",
  async (truncateAfterCompaction) => {
    const { t, ana, key } = await testThread({
      config: {
        ...compaction({ truncateAfterCompaction }),
        tools: { sessions: { visibility: "agent" } },
      },
    });
    const ben = await t.person("ben");
    const compact = (client, key) => client.api.sessions.compact.mutate({ key });
    summarise(t);
    const data = Buffer.from(`token = ${IN_FILE}`).toString("base64");
    const attachments = [{ name: "deploy.txt", data }];
    await ana.api.chat.send.mutate({ key, message: PASTED, attachments, wait: true });
    const entryId = await idOf(ana, key, CANARY);
    await ana.say(key, "The deadline is Friday");

    const elsewhere = await ana.thread();
    expect(await callTool(t, elsewhere, "sessions_search", { query: "deploy" })).toContain(CANARY);
    expect(await callTool(t, key, "recall", { entryId })).toContain(IN_FILE);
    summarise(t);
    await compact(ana, elsewhere);
    const deleted = await ana.api.sessions.fork.mutate({ key });
    await compact(ana, deleted.key);
    await ana.api.sessions.delete.mutate({ key: deleted.key });
    const binned = await ana.api.sessions.fork.mutate({ key });
    await t.gateway.bin.put(ana.actor, binned.key);
    const reset = await ana.api.sessions.fork.mutate({ key });
    await ana.api.sessions.reset.mutate({ key: reset.key });
    await compact(ana, key);
    await ana.api.sessions.patch.mutate({ key, visibility: "team-read" });
    const bens = await ben.api.sessions.fork.mutate({ key });
    await seed(t, key, exchanges(2, 100));
    await compact(ana, key);

    // The control: the same search finds it in the store and in archives.
    expect((await compactionsOf(ana, key)).at(-1).summary).toContain(CANARY);
    expect(filesWith(t, CANARY).join()).toMatch(/jsonl\.reset.*tacet\.sqlite|sqlite.*jsonl\.reset/);
    expect(filesWith(t, IN_FILE)).not.toEqual([]);
    expect(filesWith(t, data)).not.toEqual([]);

    await ana.api.chat.forget.mutate({ key, entryId });
    for (const text of [CANARY, IN_FILE, data]) expect(filesWith(t, text), text).toEqual([]);

    // The summary is written again from all the other messages, and a fork's before its next turn.
    await settled(t, key);
    expect((await compactionsOf(ana, key)).at(-1)).toMatchObject({
      reason: "forgetting",
      summary: expect.stringContaining("Friday"),
    });
    for (const [client, each] of [
      [ana, key],
      [ben, bens.key],
    ]) {
      expect(await client.say(each, "When is it due?")).toMatchObject({ status: "ok" });
      expect(holds(lastTurnRequest(t), "Friday")).toBe(true);
      expect(holds(lastTurnRequest(t), CANARY)).toBe(false);
    }
    expect((await ana.api.sessions.search.query({ query: CANARY })).results).toEqual([]);
    expect(filesWith(t, CANARY)).toEqual([]);
  },
);

test("what repeats it is listed, stays unless it is named, and takes its run's result along", async () => {
  const { t, ana, key } = await testThread();
  await ana.say(key, "Hello there");
  const send = () =>
    ana.api.chat.send.mutate({ key, message: PASTED, idempotencyKey: "once", wait: true });
  expect((await send()).reply).toContain(CANARY);
  const entryId = await idOf(ana, key, CANARY);
  await ana.api.chat.edit.mutate({ key, entryId, message: `Use ${CANARY}`, wait: true });
  const workspace = workspaceOf(t, await t.gateway.sessions.load(key));
  workspace.write("MEMORY.md", `- Key: ${CANARY.toUpperCase()}`);
  workspace.write("memory/2030-01-15.md", "- Likes tea");

  const { messages, notes } = await ana.api.chat.forgetPreview.query({ key, entryId });
  expect(messages.map(({ role }) => role)).toEqual(["assistant", "user", "assistant"]);
  expect(notes).toEqual([{ place: "me", path: "MEMORY.md" }]);

  await ana.api.chat.forget.mutate({ key, entryId, also: messages.slice(0, 2) });
  expect((await send()).reply).toBe("");
  const entries = await ana.entries(key);
  expect(entries[2]).toMatchObject({ message: { forgotten: true, content: [] } });
  expect(entries[2].siblings).toHaveLength(2);
  expect(filesWith(t, CANARY)).toEqual(["tacet.sqlite"]);
  await ana.api.chat.forget.mutate(messages[2]);
  expect(filesWith(t, CANARY)).toEqual([]);
  expect((await ana.row(key)).label).toBe("Hello there");
});

test("a turn and a summary under way cannot bring it back, and a waiting message keeps its turn", async () => {
  const { t, ana, key } = await testThread();
  summarise(t);
  await ana.say(key, PASTED);
  const entryId = await idOf(ana, key, CANARY);
  t.model.script((request) => (holds(request, CANARY) ? never : "Clean."));
  const compacting = ana.api.sessions.compact.mutate({ key });
  await expect.poll(() => summaryRequests(t).length).toBe(1);
  const running = ana.say(key, "Repeat the key");
  await expect.poll(() => lastTurnRequest(t).lastUserText).toContain("Repeat the key");
  const { runId } = await ana.api.chat.send.mutate({ key, message: "And then?" });
  const feed = await ana.watch("chat.events", { key });

  await ana.api.chat.forget.mutate({ key, entryId });
  expect(await running).toMatchObject({ status: "aborted" });
  expect(await compacting).toMatchObject({ status: "failed" });
  const ended = await feed.until((event) => event.type === "run.ended" && event.runId === runId);
  expect(ended.result.reply).toBe("Clean.");
  expect(filesWith(t, CANARY)).toEqual([]);
  expect((await ana.row(key)).label).toBe("Repeat the key");
});

test("reasoning that was signed over the message is not sent back", async () => {
  const { t, ana, key } = await testThread({ api: "anthropic-messages" });
  t.model.script(() => ({ thinking: "Let me see.", text: "Noted." }));
  await ana.say(key, PASTED);
  await ana.say(key, "Go on");
  expect(holds(lastTurnRequest(t), "Let me see.")).toBe(true);
  await ana.api.chat.forget.mutate({ key, entryId: await idOf(ana, key, CANARY) });
  const before = t.model.requests.length;
  expect(await ana.say(key, "And on")).toMatchObject({ status: "ok" });
  expect(t.model.requests.slice(before).map((r) => holds(r, "Let me see."))).toEqual([false]);
});

test("a sub-agent's copy goes too, in incognito as well", async () => {
  const { t, ana, key } = await testThread({ incognito: true });
  summarise(t);
  await ana.say(key, PASTED);
  await callTool(t, key, "sessions_spawn", { task: "Check the logs", fork: true });
  const [child] = await t.gateway.stores.memory.runs.subagentsOf(key);
  const stored = async () => JSON.stringify([await ana.entries(key), await ana.entries(child.key)]);
  expect(JSON.stringify(await ana.entries(child.key))).toContain(CANARY);
  await ana.api.chat.forget.mutate({ key, entryId: await idOf(ana, key, CANARY) });
  expect(await stored()).not.toContain(CANARY);
});

test("a guest forgets only their own, and forgetting in a fork leaves someone's original", async () => {
  const t = await testGateway();
  const [ana, ben] = [await t.person("ana"), await t.person("ben")];
  summarise(t);
  const key = await ana.thread();
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  await ana.say(key, "Ana's plan");
  await ben.say(key, PASTED);
  const [anas, bens] = [await idOf(ana, key, "Ana's plan"), await idOf(ana, key, CANARY)];
  await expect(ben.api.chat.forget.mutate({ key, entryId: anas })).rejects.toMatchObject(
    refusal("FORBIDDEN"),
  );

  const fork = await ben.api.sessions.fork.mutate({ key });
  await ben.api.chat.forget.mutate({ key: fork.key, entryId: anas });
  expect(JSON.stringify(await ben.entries(fork.key))).not.toContain("Ana's plan");
  expect(JSON.stringify(await ana.entries(key))).toContain("Ana's plan");

  await ben.api.chat.forget.mutate({ key: fork.key, entryId: bens });
  expect(filesWith(t, CANARY)).toEqual([]);
  expect(await ana.api.audit.visits.query({})).toMatchObject([
    { actor: "ben", action: "session.forget", session: { key } },
  ]);
});

test("a hold refuses it, and a copy on hold stays and is counted", async () => {
  const { t, ana, key } = await testThread();
  const root = await t.person("root", "admin");
  summarise(t);
  await ana.say(key, PASTED);
  const entryId = await idOf(ana, key, CANARY);
  const fork = await ana.api.sessions.fork.mutate({ key });
  await t.gateway.holds.placeOnSession(root.actor, fork.key, "A dispute");

  await expect(ana.api.chat.forget.mutate({ key: fork.key, entryId })).rejects.toThrow(/on hold/);
  expect(await ana.api.chat.forget.mutate({ key, entryId })).toMatchObject({ copiesOnHold: 1 });
  expect(JSON.stringify(await ana.entries(key))).not.toContain(CANARY);
  expect(JSON.stringify(await ana.entries(fork.key))).toContain(CANARY);
});
