import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { calling, nextApproval, obey, referenceServer } from "../support/approvals";
import { testBridge } from "../support/bridge";
import { refusal, testGateway } from "../support/gateway";
import type { HarnessOptions } from "../support/harness";

const BAD_KEY = { error: { status: 401, body: { error: { message: "Bad key quokka" } } } };
const call = (name: string, input: object) => ({ toolCalls: [{ name, arguments: input }] });
const PRICED = {
  models: {
    providers: {
      test: { models: [{ id: "main", cost: { input: 10, output: 100 } }, { id: "small" }] },
    },
  },
};

async function team(options?: HarnessOptions) {
  const t = await testGateway(options);
  const [ana, root] = [await t.person("ana"), await t.person("root", "admin")];
  const list = async (filter = {}) =>
    (await root.api.sessions.list.query({ everyone: true, ...filter })).sessions;
  return {
    ...{ t, ana, root, list },
    keys: async (filter = {}) => (await list(filter)).map(({ key }) => key),
    flagsOf: async (key: string) => (await root.api.review.get.query({ key })).flags,
    /** One turn in a new thread, in which the model gives these replies and then "Done". */
    async turn(replies: object[], thread = {}) {
      const key = await ana.thread(thread);
      t.model.script(() => replies.shift() ?? "Done.");
      await ana.say(key, "Go");
      return key;
    },
  };
}

const filesHolding = (dir: string, text: string) =>
  fs
    .readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter(
      (file) =>
        file.isFile() && fs.readFileSync(path.join(file.parentPath, file.name)).includes(text),
    );

test("each way in which a turn goes wrong has its flag, and a healthy turn has none", async () => {
  const { t, ana, root, turn, keys, flagsOf } = await team({
    config: { agents: { defaults: { maxSteps: 6 } } },
  });
  const recall = (query: string) => call("recall", { query });
  const broken = (n: number) => call("no_such_tool", { n });

  const healthy = await turn([recall("a"), broken(1), broken(2), recall("b"), broken(3)]);
  const failed = await turn([BAD_KEY]);
  const flagged = {
    [failed]: { failed: 1 },
    [await turn([recall("zz"), recall("zz"), recall("zz"), recall("zz")])]: { loop: 1 },
    [await turn([..."abcdef"].map(recall))]: { loop: 1, failed: 1 },
    [await turn([1, 2, 3, 4].map(broken))]: { tools: 1 },
    [await turn(Array(9).fill({ text: "No.", finish: "refusal" }))]: { refusal: 1 },
  };
  t.configure({
    agents: { defaults: { model: { primary: "test/main", fallbacks: ["test/small"] } } },
  });
  flagged[await turn([BAD_KEY])] = { fallback: 1 };

  expect(await flagsOf(healthy)).toEqual({});
  for (const [key, flags] of Object.entries(flagged)) expect(await flagsOf(key)).toEqual(flags);
  await ana.api.sessions.patch.mutate({ key: failed, archived: true });
  expect((await keys({ flagged: true })).sort()).toEqual(Object.keys(flagged).sort());
  expect(await keys({ flagged: false })).toEqual([healthy]);
  expect(await keys({ flag: "loop" })).toHaveLength(2);

  const review = await root.api.review.get.query({ key: failed });
  expect(review.allFlags[0].entryId).toBe((await ana.entries(failed)).at(-1).id);
  expect(JSON.stringify(review)).not.toContain("quokka");
  const search = { query: "quokka", everyone: true, includeTools: true };
  expect((await root.api.sessions.search.query(search)).results).toMatchObject([
    { sessionKey: failed, snippet: expect.stringContaining("Bad key quokka") },
  ]);
  await expect(ana.api.sessions.list.query({ flagged: true })).rejects.toMatchObject(
    refusal("FORBIDDEN"),
  );
});

test("an extract in place of a summary is flagged", async () => {
  const { t, ana, flagsOf } = await team({ window: 8192 });
  const key = await ana.thread();
  t.model.script(({ isSummary }) => (isSummary ? BAD_KEY : "Noted."));
  for (let i = 0; i < 12; i++) await ana.say(key, `Part ${i}. ${"Some words here. ".repeat(250)}`);
  const extracts = (await ana.entries(key)).filter(({ degraded }) => degraded);
  expect(extracts.length).toBeGreaterThan(0);
  expect((await flagsOf(key)).extract).toBeGreaterThanOrEqual(extracts.length);
});

test("a call is flagged while it waits, and once it is denied", async () => {
  const { t, root, flagsOf } = await team();
  await root.api.mcp.add.mutate({ name: "files", ...referenceServer("filesystem", t.dir) });
  await root.api.mcp.test.mutate({ id: "files" });
  t.model.script(obey);
  const key = await root.thread();
  const done = root.say(key, calling(["files__write_file", { path: "x", content: "x" }]));
  const { id } = await nextApproval(root);
  expect(await flagsOf(key)).toEqual({ waiting: 1 });
  await root.api.approvals.decide.mutate({ id, allow: false });
  await done;
  expect(await flagsOf(key)).toEqual({ denied: 1 });
});

test("a reply is flagged until it is delivered, in a session that names its sender", async () => {
  const { t, admin, callback, dm } = await testBridge();
  const flagged = async () =>
    (await admin.api.sessions.list.query({ everyone: true, flagged: true })).sessions;
  callback.answer = (response) => void response.writeHead(400).end();
  await dm("42", "Hello", { senderName: "Dana" });
  const [{ key }] = (await admin.api.sessions.list.query({ everyone: true, kind: "direct" }))
    .sessions;
  const route = { channel: "bridge", accountId: "default", to: "42" };
  await t.gateway.channels.outbox.post({ id: "reply", key, route, text: "Hello" });
  await expect
    .poll(flagged, { timeout: 10_000 })
    .toMatchObject([{ owner: null, review: { sender: "Dana", flags: { undelivered: 1 } } }]);

  callback.answer = (response) => void response.end();
  await admin.api.channels.settle.mutate({ id: "reply", resend: true });
  await expect.poll(flagged, { timeout: 10_000 }).toEqual([]);
});

test("lists sort and page by figures across both stores, and filter", async () => {
  const { t, ana, root, turn, list, keys } = await team({ config: PRICED });
  const using = (output: number) => [{ text: "Ok.", usage: { input: 2000, output } }];
  const cheap = await turn(using(100));
  const hidden = await turn(using(300), { incognito: true });
  t.clock.advance(1000);
  const dear = await turn(using(9800));
  const usual = await turn(using(7800));
  const free = await ana.thread({ model: "test/small" });
  t.model.script(() => (t.clock.advance(5000), using(20_000)[0]));
  await ana.say(free, "Go");

  const pages = [];
  for (let cursor; cursor !== null;) {
    const query = { everyone: true, sort: "cost", limit: 2, cursor };
    const page = await root.api.sessions.list.query(query);
    pages.push(...page.sessions.map(({ key, review }) => [key, review.cost]));
    cursor = page.nextCursor;
  }
  expect(pages).toEqual([
    [dear, 1],
    [usual, 0.8],
    [hidden, 0.05],
    [cheap, 0.03],
    [free, 0],
  ]);
  expect(await keys({ sort: "tokens", owner: "ana" })).toEqual([free, dear, usual, hidden, cheap]);
  expect((await list({ sort: "time" }))[0].review).toMatchObject({ durationMs: 5000, turns: 1 });
  // By the time of the second dear turn, the average had risen.
  expect(await keys({ flagged: true, flag: "cost", sort: "cost" })).toEqual([dear]);

  await root.api.groups.create.mutate({ name: "Sales", members: ["ana"] });
  await root.thread();
  expect(await keys({ group: "sales" })).toHaveLength(5);
  expect(await keys({ model: "test/small" })).toEqual([free]);
  expect(await keys({ model: "test/main" })).toHaveLength(5);
  const since = t.clock.now() - 5000;
  expect((await keys({ since, until: since + 1 })).sort()).toEqual([dear, usual].sort());
  await expect(keys({ group: "Gone" })).rejects.toMatchObject(refusal("NOT_FOUND"));
});

test("reviewing closes the flags that were seen, and the owner can tell", async () => {
  const { t, ana, root, turn, list, keys } = await team();
  const key = await turn([BAD_KEY]);
  const through = (await list())[0].review.latestFlag;
  t.model.script(() => BAD_KEY);
  await ana.say(key, "Again");
  await root.api.review.mark.mutate({ sessions: [{ key, through }] });
  expect((await list({ flagged: true }))[0].review.flags).toEqual({ failed: 1 });

  const result = await root.api.review.mark.mutate({ sessions: [{ key }, { key: "none" }] });
  expect(result).toMatchObject({ done: [key], failed: [{ key: "none" }] });
  await root.api.review.addNote.mutate({ key, text: "The key had expired." });
  await t.restart();
  expect(await keys({ flagged: true })).toEqual([]);
  expect(await root.api.review.get.query({ key })).toMatchObject({ reviewer: "root" });
  const told = (await ana.api.sessions.reviews.query({ key })).map(({ action }) => action);
  expect(told).toEqual(expect.arrayContaining(["session.review", "session.note"]));

  await root.api.review.mark.mutate({ sessions: [{ key }], reviewed: false });
  expect(await keys({ flagged: true })).toEqual([key]);
});

test("a rating is its author's and the admins', and goes with its author", async () => {
  const { t, ana, root, turn, flagsOf } = await team();
  const ben = await t.person("ben");
  const key = await turn([]);
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  const [question, { id: entryId }] = await ana.entries(key);
  const rate = (who, rating, comment?) =>
    who.api.ratings.set.mutate({ key, entryId, rating, comment });

  await rate(ana, "down");
  await rate(ana, "down");
  expect(await flagsOf(key)).toEqual({ thumbsDown: 1 });
  await rate(ana, "up", "Right after all");
  expect(await flagsOf(key)).toEqual({});
  await rate(ben, "down", "Wrong wombat");
  expect(await ana.api.ratings.mine.query({ key })).toEqual([
    { entryId, rating: "up", comment: "Right after all" },
  ]);
  expect((await root.api.review.feedback.query({ key })).ratings).toMatchObject([
    { author: "ben", rating: "down", comment: "Wrong wombat" },
    { author: "ana" },
  ]);
  expect(await ana.api.sessions.reviews.query({ key })).toContainEqual(
    expect.objectContaining({ action: "session.read" }),
  );
  await expect(
    ana.api.ratings.set.mutate({ key, entryId: question.id, rating: "up" }),
  ).rejects.toMatchObject(refusal("NOT_FOUND"));

  expect(filesHolding(t.dir, "wombat")).not.toEqual([]);
  await root.api.users.erase.mutate({ username: "ben" });
  expect(filesHolding(t.dir, "wombat")).toEqual([]);
  expect(await flagsOf(key)).toEqual({});
});

test("comments and notes are content: review.access locks them, and forgetting reaches them", async () => {
  const { t, ana, root, list } = await team();
  const key = await ana.thread();
  await ana.say(key, "My key is sk9f3k2m1x");
  const [question, { id: entryId }] = await ana.entries(key);
  await ana.api.ratings.set.mutate({ key, entryId, rating: "down", comment: "It said sk9f3k2m1x" });
  for (const text of ["Revoke sk9f3k2m1x", "Told her"]) {
    await root.api.review.addNote.mutate({ key, text });
  }
  const feedback = () => root.api.review.feedback.query({ key });
  expect(JSON.stringify(await feedback()).match(/sk9f3k2m1x/g)).toHaveLength(2);

  await ana.api.chat.forget.mutate({ key, entryId: question.id });
  expect(await feedback()).toMatchObject({
    ratings: [{ rating: "down", comment: "" }],
    notes: [{ text: "Told her" }],
  });

  t.configure({ review: { access: "off" } });
  await expect(feedback()).rejects.toMatchObject(refusal("FORBIDDEN"));
  expect(await list({ flagged: true })).toMatchObject([
    { label: null, review: { flags: { thumbsDown: 1 }, turns: 1 } },
  ]);
  await root.api.review.mark.mutate({ sessions: [{ key }] });
  expect(await list({ flagged: true })).toEqual([]);
});

test("in incognito, flags, comments and notes stay in memory and count towards its quota", async () => {
  const { t, ana, root, turn, keys } = await team();
  const write = async (key: string, word: string) => {
    const { id: entryId } = (await ana.entries(key)).at(-1);
    await ana.api.ratings.set.mutate({ key, entryId, rating: "down", comment: word });
    await root.api.review.addNote.mutate({ key, text: word });
  };
  const key = await turn([BAD_KEY], { incognito: true });
  const used = async () => (await t.gateway.stores.memory.sessions.usage()).bytes;
  const before = await used();
  await write(key, "numbat");
  expect((await used()) - before).toBe(12);
  expect(await keys({ flagged: true })).toEqual([key]);

  await write(await turn([]), "bilby");
  expect(filesHolding(t.dir, "bilby")).not.toEqual([]);
  for (const text of ["numbat", key]) expect(filesHolding(t.dir, text)).toEqual([]);
  await ana.api.sessions.delete.mutate({ key });
  expect(await t.gateway.stores.memory.feedback.notes(key)).toEqual([]);
  expect(await t.gateway.stores.memory.flags.list(key)).toEqual([]);
});
