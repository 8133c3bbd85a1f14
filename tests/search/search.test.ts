import { expect, test } from "vitest";
import { refusal, testGateway, testThread } from "../support/gateway";
import { callTool } from "../support/tool-calls";

const found = async (who, input) =>
  (await who.api.sessions.search.query(input)).results.map(({ snippet }) => snippet).sort();

test("a message is found at once, after compaction and reset, and not after deletion", async () => {
  const config = {
    agents: { defaults: { compaction: { truncateAfterCompaction: true, keepRecentTokens: 200 } } },
  };
  const { t, ana, key } = await testThread({ config });
  t.model.script(({ isSummary }) => (isSummary ? undefined : "Ok."));
  for (const text of ["first walrus", "word ".repeat(900), "kept walrus"]) await ana.say(key, text);
  const [{ id, timestamp }] = await ana.entries(key);
  const { sessionId } = await ana.row(key);
  expect((await ana.api.sessions.search.query({ query: "first" })).results).toMatchObject([
    { sessionKey: key, sessionId, entryId: id, role: "user", timestamp, snippet: "first walrus" },
  ]);

  await ana.api.sessions.compact.mutate({ key });
  expect((await ana.row(key)).sessionId).not.toBe(sessionId);
  expect(await found(ana, { query: "walrus" })).toEqual(["first walrus", "kept walrus"]);
  expect(await callTool(t, key, "recall", { entryId: id })).toBe("first walrus");
  await ana.api.sessions.reset.mutate({ key });
  expect(await found(ana, { query: "walr", prefix: true })).toEqual([
    "first walrus",
    "kept walrus",
  ]);
  await ana.api.sessions.delete.mutate({ key });
  expect(await found(ana, { query: "walrus" })).toEqual([]);
});

test("others find only the current transcript of a shared thread", async () => {
  const { t, ana, key } = await testThread();
  t.model.script(() => "Ok.");
  const ben = await t.person("ben", "viewer");
  await ana.say(key, "old walrus");
  await ana.api.sessions.reset.mutate({ key });
  await ana.say(key, "new walrus");
  expect(await found(ben, { query: "walrus" })).toEqual([]);
  await expect(found(ben, { query: "walrus", key })).rejects.toMatchObject(refusal("NOT_FOUND"));
  await expect(found(ben, { query: "walrus", everyone: true })).rejects.toMatchObject(
    refusal("FORBIDDEN"),
  );

  await ana.api.sessions.patch.mutate({ key, visibility: "team-read" });

  for (const input of [{ query: "walrus" }, { query: "walrus", key }]) {
    expect(await found(ben, input)).toEqual(["new walrus"]);
    expect(await found(ana, input)).toEqual(["new walrus", "old walrus"]);
  }
});

test("an incognito thread is searched only by its own key", async () => {
  const { t, ana, key } = await testThread({ incognito: true });
  t.model.script(() => "Ok.");
  await ana.say(key, "hidden walrus");
  const cem = await t.person("cem", "admin");
  expect(await found(ana, { query: "walrus", key })).toEqual(["hidden walrus"]);
  expect(await found(ana, { query: "walrus" })).toEqual([]);
  expect(await found(cem, { query: "walrus", everyone: true })).toEqual([]);
  await expect(found(await ana.token(), { query: "walrus", key })).rejects.toMatchObject(
    refusal("NOT_FOUND"),
  );
});

test("an admin finds others' messages only on request, and their owner can see it", async () => {
  const { t, ana, key } = await testThread();
  t.model.script(() => "Ok.");
  await ana.say(key, "the walrus");
  const cem = await t.person("cem", "admin");
  expect(await found(cem, { query: "walrus" })).toEqual([]);
  expect(await ana.api.sessions.reviews.query({ key })).toEqual([]);

  expect(await found(cem, { query: "walrus", everyone: true })).toEqual(["the walrus"]);
  await found(cem, { query: "nothing", key });

  const look = { actor: "cem", action: "session.search" };
  expect(await ana.api.sessions.reviews.query({ key })).toMatchObject([look, look]);
  expect(JSON.stringify([await t.gateway.audit.list({ limit: 50 }), t.logs])).not.toContain(
    "walrus",
  );
});

test("an empty query finds nothing, and one past the limit is refused with it", async () => {
  const ana = await (await testGateway()).person("ana");
  expect(await found(ana, { query: " " })).toEqual([]);
  expect(await found(ana, { query: "a/b ".repeat(1024) })).toEqual([]);
  await expect(found(ana, { query: "x".repeat(4097) })).rejects.toThrow("4,096 characters");
});
