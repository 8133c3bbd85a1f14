import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../../tests/support/folders";
import { type Actor, OPERATOR } from "../core/actor";
import { type CompactionEntry, type Stored, messageEntry } from "../core/entries";
import { newThreadKey } from "../core/keys";
import { userMessage } from "../core/messages";
import type { SessionChange } from "./rows";
import { openStores } from "./stores";
import { visibleTo } from "../access/visibility";
import { newRun } from "../runs/submission";

const ASKED = { origin: "message", principals: [{ kind: "operator" }] };
const NOW = 1_800_000_000_000;

const said = (text: string) => messageEntry(userMessage(text), NOW);
const many = (count: number) => Array.from({ length: count }, (_, i) => said(`number ${i}`));
const member = (personId: string): Actor => ({
  personId,
  name: personId,
  scope: "operator.write",
  mayGoIncognito: true,
  groups: [],
  hiddenAgents: [],
});
const compaction = (id: string, firstKeptEntryId: string): CompactionEntry => ({
  type: "compaction",
  id,
  timestamp: NOW,
  summary: "So far",
  firstKeptEntryId,
  reason: "manual",
  model: null,
  tokensBefore: 900,
  tokensAfter: 90,
  ledger: { pins: [], items: [], omitted: 0 },
});

describe.each([
  ["the file", false],
  ["memory", true],
])("the store in %s", (_, incognito) => {
  async function open() {
    const stores = await openStores(path.join(temporaryFolder(), "tacet.sqlite"));
    onTestFinished(
      async () => void (await Promise.all([stores.durable.close(), stores.memory.close()])),
    );
    const store = stores.of(newThreadKey("main", incognito));
    const create = (fields: SessionChange = {}, key = newThreadKey("main", incognito)) =>
      store.sessions.create({ key, agentId: "main", kind: "dashboard", ...fields }, NOW);
    const read = async (sessionId: string, seq?: number) => {
      const entries: Stored[] = [];
      for await (const batch of store.transcripts.read(sessionId, seq)) entries.push(...batch);
      return entries;
    };
    return { ...store, stores, create, read };
  }

  test("gives a session back as it was made, and only from its own store", async () => {
    const { stores, sessions, create } = await open();
    const route = { channel: "slack", accountId: "default", to: "C1", threadId: "17.50" };
    const session = await create({ label: "Alışveriş 购物", route, pins: ["a"] });

    expect(session).toMatchObject({ incognito, route, pins: ["a"], updatedAt: NOW });
    expect(await sessions.load(session.key)).toEqual(session);
    expect(
      await (incognito ? stores.durable : stores.memory).sessions.load(session.key),
    ).toBeNull();
    expect((await sessions.update(session.key, { route: null }, NOW)).route).toBeNull();
  });

  test("refuses a key that belongs in the other store", async () => {
    const { create } = await open();
    await expect(create({}, newThreadKey("main", !incognito))).rejects.toThrow("reserved");
  });

  test("shows a session to its owner and to admins alone", async () => {
    const { sessions, create } = await open();
    const { key } = await create({ ownerId: "ana" });
    const sees = async (actor: Actor) => [
      (await sessions.find(visibleTo(actor), key)) !== null,
      (await sessions.list(visibleTo(actor), { match: {}, archived: false, limit: 9 })).length ===
        1,
      (await sessions.count(visibleTo(actor))) === 1,
    ];

    expect(await sees(member("ana"))).toEqual([true, true, true]);
    expect(await sees(OPERATOR)).toEqual([true, true, true]);
    expect(await sees(member("bo"))).toEqual([false, false, false]);
    expect(await sees({ ...member("bo"), personId: null })).toEqual([false, false, false]);
    await sessions.update(key, { visibility: "team" }, NOW);
    expect(await sees(member("bo"))).toEqual([!incognito, !incognito, !incognito]);
  });

  test("pages through sessions that share a time without a gap or a repeat", async () => {
    const { sessions, create } = await open();
    const made = await Promise.all([1, 2, 2, 2, 3].map((updatedAt) => create({ updatedAt })));
    const query = { match: {}, archived: false, limit: 2 };
    const seen = [];
    for (let page = await sessions.list(visibleTo(OPERATOR), query); page.length > 0;) {
      seen.push(...page);
      const { updatedAt: rank, key } = page.at(-1);
      page = await sessions.list(visibleTo(OPERATOR), { ...query, before: { rank, key } });
    }

    expect(seen.map((s) => s.updatedAt)).toEqual([3, 2, 2, 2, 1]);
    expect(seen.map((s) => s.key).sort()).toEqual(made.map((s) => s.key).sort());
  });

  test("keeps entries in the order of their appending and counts their bytes", async () => {
    const { transcripts, sessions, create, read } = await open();
    const session = await create();
    const entries = [said("bir"), said("二"), said("a \0 and a lone \ud83d")];
    for (const entry of entries) await transcripts.append(session, entry);

    expect(await read(session.sessionId)).toMatchObject(entries);
    const bytes = Buffer.byteLength(entries.map((entry) => JSON.stringify(entry)).join(""));
    expect(await sessions.usage()).toEqual({ sessions: 1, bytes: bytes + "[]".length });
  });

  test("plain SQL and Prisma give the same rows", async () => {
    const { transcripts, sessions, runs, create } = await open();
    const odd = "a \0 and a lone \ud83d";
    const route = { channel: "slack", accountId: "default", to: "1" };
    const change = { route, pins: [odd], readBy: [], pinned: true, verbose: false, label: "12" };
    const { session } = await transcripts.append(await create(), said("hi"), change);
    const { key } = session;

    expect(session).toMatchObject(change);
    const listed = await sessions.list(visibleTo(OPERATOR), {
      match: {},
      archived: false,
      limit: 1,
    });
    for (const row of [
      session,
      await sessions.load(key),
      await sessions.find(visibleTo(OPERATOR), key),
    ]) {
      expect([row]).toEqual(listed);
    }

    const { abort, caller, ...run } = newRun(
      key,
      { ...ASKED, message: userMessage(odd), route },
      NOW,
    );
    await runs.add(run);
    expect(await runs.unfinished()).toMatchObject([run]);
  });

  test.each([0, 200, 401])("stages, reads, pages and purges %i entries", async (count) => {
    const { transcripts, staging, create, read } = await open();
    const entries = many(count);
    const staged = await staging.stage(entries, { startedAt: NOW });
    expect(await staging.abandoned()).toEqual([staged.sessionId]);
    const { key, sessionId } = await create(staged);

    expect(await staging.abandoned()).toEqual([]);
    expect(await read(sessionId)).toMatchObject(entries);
    const page = await transcripts.page(sessionId, 2);
    expect(page).toMatchObject(entries.slice(-2));
    expect(await transcripts.page(sessionId, 2, page[0]?.seq)).toMatchObject(entries.slice(-4, -2));

    await staging.purge([sessionId]);
    expect([await read(sessionId), await transcripts.list(key)]).toEqual([[], []]);
  });

  test("starts a staged transcript's context at what its last compaction kept", async () => {
    const { staging, read } = await open();
    const [old, kept] = [said("old"), said("kept")];
    const entries = [old, compaction("c1", old.id), kept, compaction("c2", kept.id)];
    const staged = await staging.stage(entries, { startedAt: NOW });

    expect(staged).toMatchObject({ boundaryId: "c2", compactionCount: 2 });
    expect(await read(staged.sessionId, staged.contextFrom)).toMatchObject(entries.slice(2));
  });

  test("leaves nothing of a transcript whose source fails while it is staged", async () => {
    const { staging, read } = await open();
    function* failing() {
      yield* many(100);
      throw new Error("torn");
    }
    const failed = staging.stage(failing(), { sessionId: "s", startedAt: NOW });

    await expect(failed).rejects.toThrow("torn");
    expect([await read("s"), await staging.abandoned()]).toEqual([[], []]);
  });

  test("refuses a late write after a reset or a removal", async () => {
    const { transcripts, staging, sessions, create } = await open();
    const before = await create({ label: "Kept", totalTokens: 5 });
    const after = await sessions.renew(before.key, { endReason: "idle" }, NOW + 1);

    expect(after).toMatchObject({ label: "Kept", totalTokens: 0, sessionStartedAt: NOW + 1 });
    expect(await transcripts.list(before.key)).toMatchObject([
      { sessionId: before.sessionId, endedAt: NOW + 1, endReason: "idle" },
      { sessionId: after.sessionId, endedAt: null },
    ]);
    await expect(transcripts.append(before, said("late"))).rejects.toThrow("no such session");
    await transcripts.append(after, said("in time"));
    await sessions.remove(after.key);
    await expect(transcripts.append(after, said("late"))).rejects.toThrow("no such session");
    expect(await staging.abandoned()).toHaveLength(2);
  });

  test("commits one of two compactions that started from the same boundary", async () => {
    const { transcripts, boundaries, create } = await open();
    const { session, entry } = await transcripts.append(await create(), said("kept"));
    const commit = (id: string) =>
      boundaries.commit(session, { keepFrom: entry.seq, complete: () => compaction(id, entry.id) });

    expect(await Promise.all([commit("c1"), commit("c2")])).toMatchObject([
      { session: { boundaryId: "c1", contextFrom: entry.seq, totalTokens: 90, activeBytes: 0 } },
      null,
    ]);
  });

  test("carries kept entries into a successor, where a run's next entry lands", async () => {
    const { transcripts, boundaries, create, read } = await open();
    const first = await create();
    await transcripts.append(first, said("old"));
    const { entry } = await transcripts.append(first, said("kept"));
    await boundaries.commit(first, {
      keepFrom: entry.seq,
      complete: () => compaction("c", entry.id),
      carryOver: (kept) => kept,
    });
    const { session, entry: next } = await transcripts.append(first, said("next"));

    const lineage = await transcripts.lineage(session);
    expect(lineage).toEqual([session.sessionId, first.sessionId]);
    expect((await read(session.sessionId)).map((e) => e.id)).toEqual([entry.id, "c", next.id]);
    expect((await transcripts.find(lineage, entry.id))?.sessionId).toBe(session.sessionId);
  });

  test("finds a word only in the given session, and not once it is purged", async () => {
    const { transcripts, staging, index, create } = await open();
    const [mine, other] = [await create(), await create()];
    const { entry } = await transcripts.append(mine, said("İstanbul"));
    await transcripts.append(other, said("istanbul"));
    const options = { includeTools: false, limit: 9 };
    const search = () => index.holders([{ key: mine.key }], [[{ stems: ["istanbul"] }]], options);

    expect(await search()).toEqual([[{ seq: entry.seq, entry: entry.seq }]]);
    await staging.purge([mine.sessionId]);
    expect(await search()).toEqual([[]]);
  });

  test("moves a queued message and the newest system events into the transcript", async () => {
    const { runs, systemEvents, create } = await open();
    const session = await create();
    const { key } = session;
    const message = userMessage("hello");
    const run = newRun(key, { ...ASKED, message, idempotencyKey: "once" }, NOW);
    await runs.add(run);
    for (let i = 0; i < 22; i++) await systemEvents.add(key, { text: `event ${i}`, at: 0 });
    expect(await runs.unfinished()).toMatchObject([{ state: "queued", message }]);

    const { entry } = await runs.start([run], {
      session,
      entry: messageEntry(message, NOW),
      change: {},
    });
    expect(await runs.unfinished()).toMatchObject([
      { state: "running", message: null, entryId: entry.id },
    ]);
    const systemLines = Array.from(
      { length: 20 },
      (_, i) => `System: [1970-01-01T00:00:00.000Z] event ${i + 2}`,
    );
    expect(entry).toMatchObject({ message: { ...message, systemLines } });

    const result = { status: "ok", reply: "hi" } as const;
    await runs.end({ runs: [{ ...run, state: "succeeded", result, endedAt: NOW }] });
    expect(await runs.unfinished()).toEqual([]);
    expect(await runs.findRepeat({ key, idempotencyKey: "once" })).toMatchObject({
      message: null,
      result,
    });
  });
});
