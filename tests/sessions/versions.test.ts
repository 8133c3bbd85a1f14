import fs from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import { describe, expect, test } from "vitest";
import { textOf } from "../../server/core/messages";
import { testGateway, testThread } from "../support/gateway";
import {
  compaction,
  holds,
  lastTurnRequest,
  never,
  prose,
  summaryRequests,
} from "../support/long-chat";
import { pngFile } from "../support/uploads";

const messagesOf = (entries) => entries.filter(({ type }) => type === "message");
const said = (entries) => messagesOf(entries).map(({ message }) => textOf(message));
const sent = (t) => lastTurnRequest(t).messages.map(({ text }) => text);
const refusal = (code) => ({ data: { code } });

/** A thread whose replies are numbered. */
async function thread(options = {}, input = {}) {
  const t = await testGateway(options);
  const ana = await t.person("ana");
  const key = await ana.thread(input);
  let count = 0;
  t.model.script(({ isSummary }) => (isSummary ? undefined : `r${++count}`));
  const { edit, regenerate, selectVersion } = ana.api.chat;
  return {
    t,
    ana,
    key,
    idOf: async (text) =>
      messagesOf(await ana.entries(key)).find((e) => textOf(e.message).startsWith(text)).id,
    edit: (entryId, message) => edit.mutate({ key, entryId, message, wait: true }),
    regenerate: (more = {}) => regenerate.mutate({ key, wait: true, ...more }),
    select: (entryId) => selectVersion.mutate({ key, entryId }),
  };
}

describe.each([false, true])("with incognito %s", (incognito) => {
  test("an edit and a regeneration are versions, and each goes on by itself", async () => {
    const { t, ana, key, idOf, edit, regenerate, select } = await thread({}, { incognito });
    for (const text of ["one", "two", "three"]) await ana.say(key, text);
    const two = await idOf("two");

    expect(await edit(two, "deux")).toMatchObject({ status: "ok", reply: "r4" });
    expect(sent(t)).toEqual(["one", "r1", "deux"]);
    await regenerate({ model: "test/small" });
    expect(lastTurnRequest(t).model).toBe("small");
    expect(sent(t)).toEqual(["one", "r1", "deux"]);
    await ana.api.chat.retry.mutate({ key, wait: true });
    expect(lastTurnRequest(t).model).toBe("main");
    const entries = await ana.entries(key);
    expect(said(entries)).toEqual(["one", "r1", "deux", "r6"]);
    expect(entries.map(({ siblings }) => siblings.length)).toEqual([1, 1, 2, 3]);
    expect(entries[2].siblings).toEqual([two, entries[2].id]);

    await select(two);
    await ana.say(key, "four");
    expect(sent(t)).toEqual(["one", "r1", "two", "r2", "three", "r3", "four"]);
    await select(entries[3].siblings[0]);
    expect(said(await ana.entries(key))).toEqual(["one", "r1", "deux", "r4"]);
    // Four questions, an edit and seven replies: nothing was copied.
    expect(await t.gateway.stores.of(key).transcripts.at([...Array(99).keys()])).toHaveLength(12);
  });
});

test("an edit keeps the message's files, and a first message's title follows it", async () => {
  const { ana, key, idOf, edit, t } = await thread();
  const { name, buffer } = pngFile("chart.png");
  const attachments = [{ name, data: buffer.toString("base64") }];
  await ana.api.chat.send.mutate({ key, message: "Waht is this", attachments, wait: true });
  await edit(await idOf("Waht"), "What is this");
  expect(holds(lastTurnRequest(t), "data:image/")).toBe(true);
  expect((await ana.row(key)).label).toBe("What is this");
});

describe.each([false, true])("with truncateAfterCompaction %s", (truncateAfterCompaction) => {
  const config = compaction({ truncateAfterCompaction, keepRecentTokens: 100 });
  const tools = (t, calls) =>
    t.model.script(({ messages }) =>
      messages.at(-1).role === "user" ? { toolCalls: calls } : "ok",
    );

  test("nothing of a version reaches the model or its tools after an edit before a compaction", async () => {
    const { t, ana, key, idOf, edit, select } = await thread({ config });
    await ana.say(key, "Order KEEP-1001 please");
    await ana.say(key, `Order GONE-2002 please. ${prose(400)}`);
    const gone = await idOf("Order GONE");
    await ana.say(key, `More of GONE-3003. ${prose(400)}`);
    await ana.say(key, "/compact");
    await ana.say(key, "Last word on GONE-4004");
    const last = await idOf("Last word");
    const calls = [
      { name: "recall", arguments: { query: "gone" } },
      { name: "recall", arguments: { entryId: gone } },
      { name: "sessions_search", arguments: { query: "gone" } },
      { name: "sessions_history", arguments: { sessionKey: key } },
      { name: "sessions_history", arguments: { sessionKey: key, around: last } },
    ];
    const results = () =>
      lastTurnRequest(t)
        .messages.slice(-calls.length)
        .map(({ text }) => /GONE-/.test(text));
    tools(t, calls);
    await ana.say(key, "Look it up");
    expect(results()).toEqual(calls.map(() => true));

    const from = t.model.requests.length;
    await edit(gone, `Order NEW-5005 please. ${prose(400)}`);
    await ana.say(key, "/compact");
    await ana.say(key, "Again");
    expect(t.model.requests.slice(from).some(({ isSummary }) => isSummary)).toBe(true);
    expect(t.model.requests.slice(from).filter((request) => holds(request, "GONE-"))).toEqual([]);
    expect(holds(lastTurnRequest(t), "KEEP-1001")).toBe(true);

    await select(gone);
    await ana.say(key, "Back");
    expect(
      ["GONE-2002", "GONE-4004", "NEW-5005"].map((id) => holds(lastTurnRequest(t), id)),
    ).toEqual([true, true, false]);
  });

  test("a version after the cut keeps the summary, and needs no other", async () => {
    const { t, ana, key, idOf, edit, regenerate } = await thread({ config });
    await ana.say(key, `Order KEEP-1001. ${prose(900)}`);
    await ana.say(key, `And so on. ${prose(900)}`);
    await ana.say(key, "Short quince");
    await ana.say(key, "/compact");
    await regenerate();
    expect(sent(t).at(-1)).toContain("Short quince");
    tools(t, [{ name: "recall", arguments: { query: "short" } }]);
    await edit(await idOf("Short"), "Short plum");

    expect(summaryRequests(t)).toHaveLength(1);
    const { text } = lastTurnRequest(t);
    expect(text).toContain("KEEP-1001");
    expect(sent(t).at(-1)).toContain("plum");
    expect(text).not.toMatch(/quince|\br[34]\b/);
    expect(text.length).toBeLessThan(t.model.requests[2].text.length);
  });
});

test("only its author edits a message, and a reader sees every version without moving the thread", async () => {
  const { t, ana, key, idOf, edit } = await thread();
  const [bo, root] = [await t.person("bo"), await t.person("root", "admin")];
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  await bo.say(key, "From bo");
  const entryId = await idOf("From bo");
  for (const other of [ana, root]) {
    await expect(other.api.chat.edit.mutate({ key, entryId, message: "x" })).rejects.toMatchObject(
      refusal("FORBIDDEN"),
    );
  }
  await expect(edit(await idOf("r1"), "x")).rejects.toThrow("Only a person's message");
  await expect(bo.api.chat.edit.mutate({ key, entryId, message: " " })).rejects.toThrow("empty");
  await bo.api.chat.edit.mutate({ key, entryId, message: "Better", wait: true });

  const page = await root.api.chat.history.query({ key, through: entryId });
  expect([said(page.entries), page.isCurrentPath]).toEqual([["From bo", "r1"], false]);
  expect(said(await ana.entries(key))).toEqual(["Better", "r2"]);
  const { results } = await root.api.sessions.search.query({ key, query: "from" });
  expect(results).toMatchObject([{ entryId }]);
});

test("a teammate cannot take a shared thread back to a transcript that they may not read", async () => {
  const { t, ana, key, idOf } = await thread({
    config: compaction({ truncateAfterCompaction: true }),
  });
  await ana.say(key, `Private. ${prose(400)}`);
  const entryId = await idOf("Private");
  await ana.say(key, "/compact");
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  const { chat } = (await t.person("bo")).api;
  await expect(chat.selectVersion.mutate({ key, entryId })).rejects.toMatchObject(
    refusal("NOT_FOUND"),
  );
  await expect(chat.regenerate.mutate({ key, entryId })).rejects.toMatchObject(
    refusal("NOT_FOUND"),
  );
  await expect(chat.regenerate.mutate({ key })).rejects.toMatchObject(refusal("NOT_FOUND"));
  expect(await ana.api.chat.regenerate.mutate({ key, wait: true })).toMatchObject({ status: "ok" });
});

test("a double click makes one version, which a restart finishes on the chosen model", async () => {
  const { t, ana, key } = await testThread();
  await ana.say(key, "Hi");
  t.model.script(() => never);
  const asked = t.model.nextRequest(() => true);
  const clicks = [1, 2].map(() => ana.api.chat.regenerate.mutate({ key, model: "test/small" }));
  const outcomes = await Promise.allSettled(clicks);
  expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  await asked;

  t.model.script(({ model }) => `By ${model}`);
  await t.restart();
  const feed = await ana.watch("chat.events", { key, lastEventId: "0" });
  await feed.until(({ entry }) => entry?.message?.role === "assistant");
  feed.close();
  const [, reply] = await ana.entries(key);
  expect([textOf(reply.message), reply.siblings.length]).toEqual(["By small", 2]);
});

test("an export imports back as the same tree, and a fork copies the path alone", async () => {
  const { t, ana, key, idOf, edit, regenerate, select } = await thread();
  for (const text of ["one", "two"]) await ana.say(key, text);
  const [one, two] = [await idOf("one"), await idOf("two")];
  await regenerate();
  await edit(one, "uno");
  await edit(two, "dos");
  await select(two);

  const file = path.join(t.dir, "thread.jsonl");
  fs.writeFileSync(file, (await ana.api.sessions.export.query({ key, format: "jsonl" })).text);
  const request = { path: file, ownerId: ana.actor.personId, dryRun: false };
  const { result: report } = (await Readable.from(t.gateway.imports.run(request)).toArray()).at(-1);
  expect(report.problems).toEqual([]);
  const copy = report.sessions[0].key;
  const shape = async (key, through?) =>
    (await ana.api.chat.history.query({ key, through })).entries.map(
      ({ id, siblings, message }) => [id, siblings, textOf(message)],
    );
  expect(said(await ana.entries(copy))).toEqual(["one", "r1", "two", "r3"]);
  for (const through of [undefined, ...(await ana.entries(key)).flatMap((e) => e.siblings)]) {
    expect(await shape(copy, through)).toEqual(await shape(key, through));
  }
  await ana.say(copy, "three");
  expect(sent(t)).toEqual(["one", "r1", "two", "r3", "three"]);

  const fork = await ana.entries((await ana.api.sessions.fork.mutate({ key })).key);
  expect(fork.map(({ siblings }) => siblings.length)).toEqual([1, 1, 1, 1]);
  expect((await ana.api.sessions.export.query({ key, format: "md" })).text).not.toMatch(/uno|dos/);
});
