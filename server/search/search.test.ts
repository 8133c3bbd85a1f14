import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { messageEntry } from "../core/entries";
import { type Message, toolResult, userMessage } from "../core/messages";
import { PIECE_WORDS } from "../core/pieces";
import { IN_MEMORY } from "../store/database";
import { replaceEntry } from "../store/entry-rows";
import { unindexPieces } from "../store/indexing";
import { Prisma } from "../store/generated/client";
import { type Stores, openStores } from "../store/stores";
import { type SearchRequest, searchMessages } from "./search";

let stores: Stores;
beforeEach(async () => {
  stores = await openStores(IN_MEMORY);
});
afterEach(() => Promise.all([stores.durable.close(), stores.memory.close()]));

let threads = 0;
async function thread(messages: (string | Message)[], ownerId = "ana", at = 0) {
  const key = `agent:main:dashboard:${threads++}`;
  const entries = messages.map((m) => messageEntry(typeof m === "string" ? userMessage(m) : m, at));
  const staged = await stores.durable.staging.stage(entries, { startedAt: 0 });
  const fields = { ...staged, key, agentId: "main", kind: "dashboard", ownerId } as const;
  return { entries, session: await stores.durable.sessions.create(fields, 0) };
}

const search = (query: string, more?: Partial<SearchRequest>) =>
  searchMessages(stores.durable.index, [{ ownerId: "ana" }], { query, limit: 10, ...more });
const texts = async (query: string, more?: Partial<SearchRequest>) =>
  (await search(query, more)).map((hit) => hit.snippet);

describe("matching", () => {
  test.each([
    ["SIKIŞTIRMA", "Bugün sıkıştırma çalıştı"],
    ["sikistirma", "Bugün sıkıştırma çalıştı"],
    ["İSTANBUL", "ıstanbul is far"],
    ["istanbul", "İstanbul is far"],
    ["STRASSE", "die Straße"],
    ["cafe", "cafe\u0301 au lait"],
    ["deploying", "we deployed it"],
    ["压缩", "我们今天讨论了上下文压缩的问题"],
    ["猫", "我的猫很可爱"],
    ["データベース", "新しいデータベースを使います"],
    ["buy", "we bought it"],
    ["redis", "我们用Redis做缓存"],
    ["fatura", "Mart faturasını dün gönderdim"],
    ["faturalarımız", "Fatura geldi"],
    ["kedi", "Kediyi besledim"],
    ["Rechnungen", "Die Rechnung ist da"],
    ["договор", "Мы подписали договоры"],
    ["talossa", "Tuo talossakin"],
    ["학교", "오늘 학교에서 만났다"],
    ["ใบแจ้งหนี้", "ฉันส่งใบแจ้งหนี้เมื่อวานนี้"],
    ["ພາສາ", "ຂ້ອຍຮຽນພາສາລາວ"],
    ["warnings", "⚠\uFE0FWarning"],
    ["葛城", "葛\u{E0100}城に行く"],
    ["to be", "to be or not"],
    ["zebra crossing", "a zebra"],
  ])("%s finds %s", async (query, text) => {
    await thread(["something else", text, "问题上下"]);
    expect(await texts(query)).toEqual([text]);
  });

  test("every start of a word finds it while it is being typed, and only then", async () => {
    await thread(["some generalizations", "other words"]);
    for (let length = 3; length <= 15; length++) {
      const typed = "generalizations".slice(0, length);
      expect(await texts(typed, { prefix: true })).toEqual(["some generalizations"]);
    }
    expect(await texts("gen")).toEqual([]);
  });

  test("a quoted phrase is exact", async () => {
    await thread(["the red fox", "fox red", "red foxes", "red and fox"]);
    expect(await texts('"Red fox"')).toEqual(["the red fox"]);
    expect(await texts('"red fox" badger')).toEqual(["the red fox"]);
    expect(await texts("red fox")).toHaveLength(4);
  });

  test("tool output is searched only on request", async () => {
    const call = { type: "toolCall", id: "1", name: "read", arguments: {} } as const;
    await thread([toolResult(call, "quota exceeded", false)]);
    expect(await texts("quota")).toEqual([]);
    expect(await texts("quota", { includeTools: true })).toEqual(["quota exceeded"]);
  });

  test("no query is a syntax error", async () => {
    await thread(["near the end"]);
    const syntax = fc.constantFrom(
      ...'" * - ( ) : ^ { } + NEAR AND OR NOT \0 \ud800 speech'.split(" "),
    );
    const part = fc.oneof(syntax, fc.constant(" "), fc.string({ unit: "binary", maxLength: 3 }));
    await fc.assert(
      fc.asyncProperty(fc.array(part), fc.boolean(), async (parts, prefix) => {
        expect((await search(parts.join(""), { prefix })).length).toBeLessThan(2);
      }),
      { seed: 1, numRuns: 300 },
    );
    expect(await texts('NEAR( -"*')).toEqual(["near the end"]);
  });

  test("the snippet of a long message shows the match", async () => {
    const text = `${"filler ".repeat(500)}the Zürich office ${"filler ".repeat(500)}`;
    await thread([text]);
    const [hit] = await search("zurich");
    expect(hit?.snippet).toMatch(/^….*the Zürich office.*…$/);
    expect(text.slice(hit?.offset)).toMatch(/^(filler ){1,9}the Zürich/);
  });
});

describe("ranking", () => {
  test.each([
    ["0b9f3c1e-77aa-4d10-9c55-1f2e3d4c5b6a", "1f2e3d4c5b6a 9c55 4d10 77aa 0b9f3c1e"],
    ["/srv/app/config.yaml", "config yaml app srv"],
    ["https://example.com/a/b?id=7", "https://example.com/b/a?id=7"],
  ])("a pasted %s finds its message first", async (pasted, decoy) => {
    const { entries } = await thread([`${"Some other words. ".repeat(50)}See ${pasted}.`]);
    await thread([decoy, decoy, decoy]);
    expect((await search(pasted))[0]?.entryId).toBe(entries[0]?.id);
  });

  test("a word comes before its relatives, however many and new they are", async () => {
    await thread(["the internet is down"]);
    await thread(Array(1100).fill("interesting"));
    expect((await texts("internet")).slice(0, 2)).toEqual(["the internet is down", "interesting"]);
  });

  test("a language's common words weigh little, with no list of them", async () => {
    const chatter = Array.from({ length: 30 }, (_, i) => `Bu bir iş ve ${i} için değil`);
    await thread([...chatter, "Kira ödendi", ...Array(300).fill("English words")]);
    expect((await texts("bu bir kira için"))[0]).toBe("Kira ödendi");
  });

  test("a question also finds the answer beside it, and keywords do not", async () => {
    await thread(["Does anyone have the wifi password?", "hunter2"]);
    expect(await texts("What is the wifi password?")).toContain("hunter2");
    expect(await texts("wifi password")).not.toContain("hunter2");
  });

  test("the speaker and the date that a query names come first", async () => {
    const by = (name: string) => ({ ...userMessage("the budget"), author: { id: name, name } });
    const march = await thread([by("Ben")], "ana", new Date(2025, 2, 15).getTime());
    const cem = await thread([by("Cem")], "ana", new Date(2025, 5, 15).getTime());
    const newest = await thread([by("Ben")], "ana", new Date(2025, 7, 15).getTime());
    expect((await search("budget"))[0]?.sessionKey).toBe(newest.session.key);
    expect((await search("budget in March"))[0]?.sessionKey).toBe(march.session.key);
    expect((await search("Cem budget"))[0]?.sessionKey).toBe(cem.session.key);
  });

  test("pages follow each other without gap or repeat", async () => {
    await thread(Array.from({ length: 25 }, (_, i) => `apple ${"and so on ".repeat(i % 7)}`));
    const pages = await Promise.all([0, 10, 20].map((offset) => search("apple", { offset })));
    expect(pages.flat()).toEqual(await search("apple", { limit: 100 }));
    expect(pages.flat()).toHaveLength(25);
  });
});

describe("scope", () => {
  test("other people's messages change neither results nor scores", async () => {
    await thread(["the launch is on Friday"]);
    const alone = await search("launch friday");
    await thread(Array(1100).fill("launch"), "ben");
    expect(alone).toHaveLength(1);
    expect(await search("launch friday")).toEqual(alone);
  });

  test("copies of an entry make one result, and currentOnly leaves earlier transcripts out", async () => {
    const { session, entries } = await thread(["kept pear", "dropped pear"]);
    const change = await stores.durable.staging.stage(entries.slice(0, 1), { startedAt: 1 });
    await stores.durable.sessions.renew(session.key, { endReason: "restored", change }, 1);
    expect((await texts("pear")).sort()).toEqual(["dropped pear", "kept pear"]);
    const scope = [{ incognito: false, currentOnly: true }];
    const current = await searchMessages(stores.durable.index, scope, { query: "pear", limit: 9 });
    expect(current).toMatchObject([{ snippet: "kept pear", sessionId: change.sessionId }]);
  });

  test("a session that goes is forgotten, and its neighbours in the index are not", async () => {
    await thread(["plum one"]);
    const { session } = await thread(["plum two"]);
    await thread(["plum three"]);
    expect(await texts("two")).toHaveLength(1);
    await stores.durable.sessions.remove(session.key);
    expect(await texts("two")).toEqual([]);
    await stores.durable.staging.purge([session.sessionId]);
    expect((await texts("plum")).sort()).toEqual(["plum one", "plum three"]);
  });
});

test("a phrase is found once in each message, past many that only have its words", async () => {
  await thread(Array.from({ length: 900 }, (_, i) => `well ${i % 9 ? "done well" : "well"} ${i}`));
  expect(new Set(await texts('"well well"', { limit: 200 })).size).toBe(100);
});

describe("a long message", () => {
  const filler = (length: number) => "word ".repeat(length / 5);
  const indexed = async (word: string) =>
    (await stores.durable.db.raw.query(Prisma.sql`SELECT 1 FROM EntryIndex(${word})`)).length;

  test("is one result, wherever the words are, and also across a cut", async () => {
    const lead = "word ".repeat(2 * PIECE_WORDS - 2);
    await thread([`${lead}quick brown fox jumps ${filler(30_000)}heron ${filler(9000)}heron`]);
    for (const query of ['"quick brown fox jumps"', "heron", "fox heron"]) {
      expect(await texts(query)).toEqual([expect.stringMatching(/fox|heron/)]);
    }
    expect(await texts('"fox brown"')).toEqual([]);
    expect(
      await searchMessages(stores.durable.index, [{ ownerId: "bo" }], { query: "heron", limit: 9 }),
    ).toEqual([]);
  });

  test("is found by phrases that stand far apart, and by a long one across a cut", async () => {
    const long = Array.from({ length: 200 }, (_, i) => `w${i}`).join(" ");
    await thread([
      `grey heron ${"word ".repeat(PIECE_WORDS - 10)}${long} ${filler(9000)}white stork`,
      "grey heron",
      "white stork",
    ]);
    expect(await texts('"grey heron" "white stork"')).toEqual([
      expect.stringMatching(/heron word/),
    ]);
    expect(await texts(`"${long}"`)).toHaveLength(1);
    expect(await texts(`"${long} heron"`)).toEqual([]);
  });

  test("is found by two phrases that hundreds of newer messages each hold alone", async () => {
    await thread([`grey heron ${"word ".repeat(2 * PIECE_WORDS)}white stork`]);
    await thread(Array.from({ length: 600 }, (_, i) => (i % 2 ? "grey heron" : "white stork")));
    expect(await texts('"grey heron" "white stork"')).toHaveLength(1);
  });

  test("is among the newest by a late word, and its pieces crowd out no other message", async () => {
    await thread(Array(300).fill("a heron"));
    await thread([`${"word ".repeat(2 * PIECE_WORDS)}${"heron ".repeat(300 * PIECE_WORDS)}`]);
    const found = await texts("heron", { limit: 300 });
    expect(found.filter((text) => text.includes("heron heron"))).toHaveLength(1);
    expect(found.length).toBeGreaterThanOrEqual(250);
  });

  test("is found by a Thai phrase of long words across a cut", async () => {
    const phrase = "มหาวิทยาลัยเทคโนโลยีอุตสาหกรรมวิทยาศาสตร์คอมพิวเตอร์".repeat(4);
    await thread([`${"word ".repeat(PIECE_WORDS - 2)}${phrase} ${"word ".repeat(100)}`]);
    expect(await texts(`"${phrase}"`)).toHaveLength(1);
  });

  test("is found by a quoted word that is longer than the overlap of pieces", async () => {
    const number = "๑".repeat(200);
    await thread([`${number} ${filler(9000)}`]);
    expect(await texts(`"${number}"`)).toHaveLength(1);
  });

  test("is indexed a piece at a time, and all its pieces go when it is rewritten or removed", async () => {
    const { transcripts, staging, forgetting } = stores.durable;
    const { session } = await thread([]);
    const long = (word: string) => messageEntry(userMessage(filler(14_000) + word), 0);
    const { entry } = await transcripts.append(session, long("heron"));
    await transcripts.append(session, long("stork"));
    expect(await indexed("heron")).toBe(0);
    expect(await texts("heron stork")).toHaveLength(2);
    expect([await indexed("heron"), await indexed("stork")]).toEqual([1, 1]);

    await forgetting.rewrite(session.key, [{ ...entry, message: userMessage("") }], false);
    expect([await indexed("heron"), await indexed("stork")]).toEqual([0, 1]);
    await staging.purge([session.sessionId]);
    expect(await indexed("word")).toBe(0);
  });

  test("is found whole again if its forgetting was cut short", async () => {
    const { transcripts, db } = stores.durable;
    const { session } = await thread([]);
    const long = messageEntry(userMessage(`${filler(30_000)}heron`), 0);
    const { entry } = await transcripts.append(session, long);
    expect(await texts("heron")).toHaveLength(1);
    await unindexPieces(db.raw, [entry.seq]);
    expect([await texts("heron"), await indexed("heron")]).toEqual([[], 0]);
    await stores.durable.indexRebuild.restore();
    expect(await texts("heron")).toHaveLength(1);
  });

  test("is not indexed further once it is forgotten", async () => {
    const { transcripts, db } = stores.durable;
    const { session } = await thread([]);
    const long = messageEntry(userMessage(`${filler(90_000)}heron`), 0);
    const { entry } = await transcripts.append(session, long);
    const searching = texts("heron");
    while ((await indexed("word")) < 3) await setImmediate();
    await db.raw.transaction(() => replaceEntry(db.raw, { ...entry, message: userMessage("") }));
    expect([await searching, await indexed("heron")]).toEqual([[], 0]);
  });

  test("of one word over and over is searched for phrases of it without asking the index for each", async () => {
    const zeros = (count: number) => `${"0,".repeat(count)}1`;
    await thread([zeros(20_000), zeros(70)]);
    const asked = vi.spyOn(stores.durable.db.raw, "query");
    const phrases = Array.from({ length: 24 }, (_, i) => `"${zeros(60 + i)}"`);
    expect(await search(phrases.join(" "))).toMatchObject([{ offset: expect.any(Number) }]);
    const matches = asked.mock.calls.flatMap(([{ values }]) => values.filter((v) => /:"0/.test(v)));
    expect(Math.max(...matches.map((match) => match.match(/0/g).length))).toBe(1);
  });
});
