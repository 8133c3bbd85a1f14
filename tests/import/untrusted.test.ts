import fs from "node:fs";
import { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { expect, test } from "vitest";
import { LIMITS } from "../../server/core/limits";
import { sha256 } from "../../server/core/secrets";
import { NOTICE_TYPE } from "../../server/sessions/jsonl";
import { importAs, zipOf } from "../support/exports";
import { temporaryFolder } from "../support/folders";
import { refusal, testGateway, testThread } from "../support/gateway";
import { zstd } from "../support/openclaw";
import { pngFile, textFile } from "../support/uploads";

const transcript = (id: string, ...lines: object[]) =>
  [{ type: "session", id, generator: "tacet" }, ...lines].map((l) => JSON.stringify(l)).join("\n");

const said = (id: string, content: unknown, more = {}) => ({
  ...{ type: "message", id },
  message: { role: "user", content, ...more },
});

const archiveOf = (files: Record<string, unknown>) =>
  zipOf({ "account.json": {}, "elsewhere.jsonl": "", ...files });

const threadsOf = async (person) => (await person.api.sessions.list.query({})).sessions;

test("no line of a transcript reaches someone else's file", async () => {
  const { t, ana, key } = await testThread();
  const upload = await ana.upload(textFile("boats.txt", "Twelve boats"));
  await ana.api.chat.send.mutate({ key, message: "Count", uploads: [upload.id], wait: true });
  const { file } = (await ana.entries(key))[0].message.content.find((block) => block.file);
  const read = (person, key: string) => person.api.files.text.query({ key, id: file.id });
  expect(JSON.stringify(await read(ana, key))).toContain("Twelve boats");

  const block = { type: "text", text: "", fileName: "boats.txt" };
  const message = { content: [{ ...block, file }] };
  const notice = { type: "custom", customType: "tacet.notice" };
  const ledger = { pins: [], items: [], omitted: 0 };
  const tacet = { reason: "manual", model: null, tokensAfter: 1, ledger, message };
  const lines = {
    message: said("b", message.content),
    notice: { ...notice, data: { level: "info", text: "", message } },
    compaction: { type: "compaction", summary: "Boats", tacet },
    // SQLite's JSON functions end a key at a NUL.
    "notice with NUL": { ...notice, data: { level: "info", text: "", "message\0": message } },
    "message with NUL": said("b", [{ ...block, "file\0": file, more: { file: {} } }]),
  };
  const ben = await t.person("ben");
  for (const [name, line] of Object.entries(lines)) {
    await importAs(t, ben, transcript(name, said("a", name), line), "a.jsonl");
  }
  const threads = await threadsOf(ben);
  expect(threads).toHaveLength(5);
  for (const { key, label } of threads) {
    await expect.soft(read(ben, key), label).rejects.toMatchObject(refusal("NOT_FOUND"));
  }
});

const threadWith = (sessionId: string, text: string) =>
  archiveOf({
    "threads/a/thread.json": { kind: "dashboard", transcripts: [{ sessionId }] },
    "threads/a/transcript-1.jsonl": text,
  });

test("an archive cannot name a thread that someone else has imported", async () => {
  const t = await testGateway();
  const [ana, ben] = [await t.person("ana"), await t.person("ben")];
  const first = said("a", "Hello");
  await importAs(t, ana, transcript(ben.actor.personId, first), "from-ben.jsonl");
  const before = await threadsOf(ana);

  const opening = sha256(JSON.stringify([first.id, undefined, first.message]));
  const planted = transcript("s", { ...said("b", "Planted"), timestamp: "2100-01-01T00:00:00Z" });
  await importAs(t, ben, threadWith(opening + ana.actor.personId, planted));
  expect(await threadsOf(ana)).toEqual(before);
  expect(await threadsOf(ben)).toHaveLength(1);
});

test("an upload keeps no id or author, also after the operator has imported its beginning", async () => {
  const t = await testGateway();
  const [ana, ben] = [await t.person("ana"), await t.person("ben")];
  const path = `${temporaryFolder()}/a.jsonl`;
  fs.writeFileSync(path, transcript("s", said("a", "Hello")));
  await finished(
    Readable.from(
      t.gateway.imports.run({ path, ownerId: ana.actor.personId, dryRun: false }),
    ).resume(),
  );

  const author = { id: ben.actor.personId, name: "ben" };
  const longer = transcript("s", said("a", "Hello"), said("chosen", "I resign", { author }));
  await importAs(t, ana, longer, "a.jsonl");
  const entries = await Promise.all((await threadsOf(ana)).map(({ key }) => ana.entries(key)));
  const added = entries.flat().find(({ message }) => message?.author);
  expect(added.id).not.toBe("chosen");
  expect(added.message.author.id).not.toBe(author.id);
});

test("nothing in an uploaded zip is unpacked a second time", async () => {
  const t = await testGateway();
  const zip = archiveOf({
    "archives/a.jsonl": transcript("a", said("a", "Plain")),
    "archives/b.jsonl.zst": zstd(JSON.stringify(said("b", "Of any size"))),
  });
  const { summary } = await importAs(t, await t.person("ana"), zip);
  expect(summary).toMatchObject({ created: 1, problems: [{ file: "b.jsonl.zst" }] });
});

test("past its limit, a report names each further transcript once", async () => {
  const t = await testGateway();
  const damaged = (id: string, lines: number) =>
    transcript(id, said(id, "Hello")) + "\n{}".repeat(lines);
  const zip = archiveOf({
    "archives/a.jsonl": damaged("a", LIMITS.importProblems + 50),
    "archives/b.jsonl": damaged("b", 50),
  });
  const { summary } = await importAs(t, await t.person("ana"), zip);
  expect(summary).toMatchObject({ created: 2, problemCount: LIMITS.importProblems + 2 });
});

test("a long line is read like any other, unless it holds too many values", async () => {
  const t = await testGateway();
  const ana = await t.person("ana");
  const padded = (id, length) => said(id, id, { "role\0": 1, extra: Array(length).fill(1000) });
  const text = transcript("s", padded("long", 90_000), padded("over", LIMITS.importValues));
  const { summary } = await importAs(t, ana, archiveOf({ "archives/a.jsonl": text }));
  expect(summary.problems).toMatchObject([{ message: expect.stringContaining("too many values") }]);
  const { sessions } = await ana.api.sessions.list.query({ archived: true });
  const entries = JSON.stringify(await ana.entries(sessions[0].key));
  expect([/"long"/.test(entries), /"over"|u0000/.test(entries)]).toEqual([true, false]);
});

test.each([
  { repaired: 5 },
  { recentTurns: {} },
  { request: 5 },
  { shortened: { entryIds: ["a"], length: "long" } },
  { degraded: { summary: 5 } },
  { outdated: "no" },
])("a summary's malformed field is left out: %j", async (field) => {
  const t = await testGateway();
  const ana = await t.person("ana");
  const ledger = { pins: [], items: [], omitted: 0 };
  const tacet = { reason: "manual", model: null, tokensAfter: 1, ledger, ...field };
  const compaction = { type: "compaction", summary: "Boats", firstKeptEntryId: "a", tacet };
  await importAs(t, ana, transcript("s", said("a", "Hello"), compaction), "a.jsonl");
  const [{ key }] = await threadsOf(ana);
  const sent = await ana.api.chat.send.mutate({ key, message: "Go on", wait: true });
  expect.soft(sent).toMatchObject({ status: "ok" });
  const stored = (await ana.entries(key)).find(({ type }) => type === "compaction");
  expect(stored).toMatchObject({ summary: "Boats", reason: "manual" });
  expect(Object.keys(stored)).not.toContain(Object.keys(field)[0]);
});

test("a thread in the bin stays there when its file is imported again", async () => {
  const t = await testGateway();
  const ana = await t.person("ana");
  const file = transcript("s", said("a", "Hello"));
  await importAs(t, ana, file, "a.jsonl");
  const [{ key }] = await threadsOf(ana);
  await ana.api.sessions.delete.mutate({ key, bin: true });
  const { summary } = await importAs(t, ana, file, "a.jsonl");
  expect(summary).toMatchObject({ created: 0, inBin: 1 });
  expect(await threadsOf(ana)).toEqual([]);
});

const times = (length, line) => Array.from({ length }, (_, i) => line(`e${i}`));
const nested = (depth) => (depth === 0 ? 0 : [nested(depth - 1)]);
const blocks = Array(LIMITS.importParts).fill({ type: "text", text: "a" });

test.each([
  [
    "entries",
    /too long for an upload/,
    () => times(LIMITS.importListLength + 1, (id) => said(id, "a")),
  ],
  ["blocks", /too long for an upload/, () => times(7, (id) => said(id, blocks))],
  [
    "resets",
    /too long for an upload/,
    () => [said("a", "a"), ...times(LIMITS.importParts, (id) => ({ type: "reset", id }))],
  ],
  ["depth", /100 levels deep/, () => [said("a", "a", { extra: nested(LIMITS.jsonDepth) })]],
  ["text", /too long for an upload/, () => [said("a", "a".repeat(LIMITS.uploadEntryLength))]],
])("an upload past the limit on %s is refused, and leaves no thread", async (_, why, lines) => {
  const t = await testGateway();
  const ana = await t.person("ana");
  const { error } = await importAs(t, ana, transcript("s", ...lines()), "a.jsonl");
  expect(error).toMatch(why);
  expect(await threadsOf(ana)).toEqual([]);
});

test("a summary brings no more pins than a header, and a notice no list that is too long", async () => {
  const t = await testGateway();
  const ana = await t.person("ana");
  const ledger = { pins: times(5, (id) => id.padEnd(40_000, "x")), items: [], omitted: 0 };
  const tacet = { reason: "manual", model: null, tokensAfter: 1, ledger };
  const data = {
    level: "info",
    text: "Note",
    omits: times(LIMITS.importParts + 1, String),
    topic: 5,
  };
  const file = transcript(
    "s",
    said("a", "Hello"),
    { type: "compaction", summary: "Boats", firstKeptEntryId: "a", tacet },
    { type: "custom", customType: NOTICE_TYPE, data: { ...data, withholds: ["a"] } },
  );
  await importAs(t, ana, file, "a.jsonl");
  const [{ key }] = await threadsOf(ana);
  expect((await t.gateway.stores.durable.sessions.load(key)).pins).toHaveLength(2);
  const { withholds, omits, topic } = (await ana.entries(key)).find(
    ({ type }) => type === "notice",
  );
  expect([withholds.length, omits, topic]).toEqual([1, undefined, undefined]);
});

test("a deeply nested tool call is exported without its indentation", async () => {
  const t = await testGateway();
  const ana = await t.person("ana");
  const calls = [2, 20].map((depth) => ({
    type: "toolCall",
    id: `c${depth}`,
    name: "read",
    arguments: { value: nested(depth) },
  }));
  await importAs(t, ana, transcript("s", said("a", calls, { role: "assistant" })), "a.jsonl");
  const [{ key }] = await threadsOf(ana);
  const { text } = await ana.api.sessions.export.query({ key, format: "md" });
  expect(text).toContain(JSON.stringify(calls[0].arguments, null, 2));
  expect(text).toContain(JSON.stringify(calls[1].arguments));
});

test("a large picture that lies in an uploaded message becomes a file", async () => {
  const t = await testGateway();
  const ana = await t.person("ana");
  const bytes = Buffer.concat([pngFile("a.png").buffer, Buffer.alloc(LIMITS.uploadEntryLength)]);
  const picture = { type: "image", mimeType: "image/png", data: bytes.toString("base64") };
  await importAs(t, ana, transcript("s", said("a", [picture])), "a.jsonl");
  const { files } = await ana.api.files.list.query({});
  expect(files).toMatchObject([{ file: { mimeType: "image/png" } }]);
});
