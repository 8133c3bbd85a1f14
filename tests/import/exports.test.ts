import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { LIMITS } from "../../server/core/limits";
import { commandLine } from "../support/command-line";
import {
  CHAT_START,
  chatgptChat,
  importAs,
  importEnded,
  node,
  postExport,
  turns,
  zipOf,
} from "../support/exports";
import { temporaryFolder } from "../support/folders";
import { testGateway } from "../support/gateway";
import { jsonl, sessionFiles } from "../support/openclaw";
import { pngFile } from "../support/uploads";

const DAY = 24 * 60 * 60_000;

const threadsOf = async (person) => (await person.api.sessions.list.query({})).sessions;
const textsOf = async (person, key: string) =>
  (await person.entries(key)).map(({ message }) => message.content[0]?.text);

async function withExport(content, options?) {
  const t = await testGateway(options);
  const ana = await t.person("ana");
  const status = await importAs(t, ana, content);
  return { t, ana, status, key: (await threadsOf(ana))[0]?.key };
}

test.each(["openai-completions", "anthropic-messages"])(
  "a zip's thread has its title, times, versions and files, is found, and goes on over %s",
  async (api) => {
    const picture = (id) => ({
      content_type: "multimodal_text",
      parts: [{ content_type: "image_asset_pointer", asset_pointer: `sediment://${id}` }],
    });
    const attachments = [
      { id: "file-N1", name: "notes.txt" },
      { id: "file-G2", name: "gone.pdf" },
    ];
    const chat = chatgptChat("c", [
      node("q", "user", "Plan the regatta", { metadata: { attachments } }),
      node("old", "assistant", "Saturday"),
      node("a", "assistant", "Sunday", { parent: "q" }),
      node("b", "assistant", "At noon"),
      node("made", "tool", picture("file_00ab")),
      node("shown", "user", picture("file_00ab")),
    ]);
    const zip = zipOf({
      "chats.zip": zipOf({ "conversations-000.json": [chat], "user.json": { id: "u" } }),
      "file-N1-notes.txt": "Twelve boats",
      "file_00ab.dat": pngFile("").buffer,
      "conversation_asset_file_names.json": { "file_00ab.dat": "poster.png" },
    });
    const config = { session: { reset: { mode: "daily", idleMinutes: 60 } } };
    const { t, ana, status, key } = await withExport(zip, { api, config });
    expect(status).toMatchObject({
      state: "done",
      summary: { created: 1, entries: 6, missingFiles: 1, problems: [] },
    });
    const updatedAt = (CHAT_START + 300.25) * 1000;
    expect(await ana.row(key)).toMatchObject({ label: "Chat c", updatedAt });
    const entries = await ana.entries(key);
    const stored = entries.flatMap(({ message }) => message.content.flatMap((b) => b.file ?? []));
    expect(stored.map(({ name }) => name)).toEqual(["notes.txt", "poster.png", "poster.png"]);
    expect(JSON.stringify(await ana.api.sessions.search.query({ query: "regatta" }))).toContain(
      key,
    );

    expect(await ana.say(key, "And then?")).toMatchObject({ status: "ok" });
    expect(t.model.rejected).toEqual([]);
    expect(t.model.requests[0].text).toMatch(/regatta.*Twelve boats.*gone.pdf.*Sunday.*At noon/s);
    expect(t.model.requests[0].text).not.toContain("Saturday");

    const tree = await t.gateway.tables.paths.tree((await ana.row(key)).sessionId);
    await ana.api.chat.selectVersion.mutate({ key, entryId: tree.siblingsOf(entries[1].id)[0] });
    expect(await textsOf(ana, key)).toEqual(["Plan the regatta", "Saturday"]);
  },
);

test("importing again adds only what is new, and never undoes what was done in Tacet", async () => {
  const exported = (...texts) => [chatgptChat("c", turns(...texts))];
  const { t, ana, key } = await withExport(exported("Q1", "A1"));
  const again = async (...texts) => (await importAs(t, ana, exported(...texts))).summary;

  expect(await again("Q1", "A1")).toMatchObject({ unchanged: 1, entries: 0, foundNothing: false });
  expect(await again("Q1", "A1", "Q2", "A2")).toMatchObject({ extended: 1, entries: 2 });
  expect(await textsOf(ana, key)).toEqual(["Q1", "A1", "Q2", "A2"]);

  const entryId = (await ana.entries(key))[3].id;
  await ana.api.chat.regenerate.mutate({ key, entryId, wait: true });
  await ana.say(key, "Here");
  expect((await textsOf(ana, key))[3]).toBe("You said: Q2");
  const both = await again("Q1", "A1", "Q2", "A2", "There");
  expect(both.problems).toMatchObject([{ conversation: { title: "Chat c" } }]);
  expect((await textsOf(ana, key))[4]).toBe("Here");
  expect((await ana.api.sessions.export.query({ key, format: "jsonl" })).text).toContain("There");

  await ana.api.sessions.delete.mutate({ key, bin: true });
  expect(await again("Q1", "A1")).toMatchObject({ inBin: 1, created: 0 });
  expect(await threadsOf(ana)).toEqual([]);
});

test("what one person forgets stays forgotten for them, and is kept for another", async () => {
  const file = [chatgptChat("c", turns("The key is zq4417", "Noted"), { title: "Key zq4417" })];
  const { t, ana, key } = await withExport(file);
  const ben = await t.person("ben");
  expect((await importAs(t, ben, file)).summary.created).toBe(1);
  const [his] = await threadsOf(ben);

  await ana.api.chat.forget.mutate({ key, entryId: (await ana.entries(key))[0].id });
  await importAs(t, ana, file);
  expect(await textsOf(ana, key)).toEqual([undefined, "Noted"]);
  await ana.api.sessions.delete.mutate({ key });
  expect((await importAs(t, ana, file)).summary.created).toBe(1);
  expect(await textsOf(ana, key)).toEqual([undefined, "Noted"]);
  expect((await ana.row(key)).label).toBeNull();
  expect(await textsOf(ben, his.key)).toEqual(["The key is zq4417", "Noted"]);
});

test("a conversation that cannot be read is named, and the rest arrive", async () => {
  const records = [
    { title: "Torn", mapping: "?" },
    7,
    chatgptChat("c", turns("Hello")),
    { conversation_id: "blank" },
  ];
  const logical_files = { "conversations.json": { files: ["conversations-001.json"] } };
  const text = JSON.stringify([...records, records[2]]).slice(0, -9);
  const zip = zipOf({ "conversations-000.json": text, "export_manifest.json": { logical_files } });
  const { summary } = (await withExport(zip)).status;
  expect(summary).toMatchObject({ created: 1, emptyConversations: 1 });
  expect(summary.problems).toMatchObject([
    { file: "conversations-001.json" },
    { conversation: { number: 1, title: "Torn" } },
    { message: expect.stringContaining("ends too early") },
    { conversation: { number: 2 } },
  ]);
});

test("a conversation with too many files is named, and one with fewer arrives", async () => {
  const withFiles = (id: string, length: number) => {
    const attachments = Array.from({ length }, (_, at) => ({ id: `f${at}`, name: `${at}.pdf` }));
    return chatgptChat(id, [node("a", "user", "Read these", { metadata: { attachments } })]);
  };
  const { ana, status } = await withExport([withFiles("x", LIMITS.importParts), withFiles("y", 2)]);
  expect(status.summary.problems).toMatchObject([
    { conversation: { title: "Chat x" }, message: expect.stringContaining("too many files") },
  ]);
  expect(await threadsOf(ana)).toMatchObject([{ label: "Chat y" }]);
});

test("an import of nothing fails, and says why", async () => {
  const t = await testGateway();
  const ana = await t.person("ana");
  const whole = zipOf({ "conversations.json": [chatgptChat("c", turns("Hello"))] });
  const bomb = Buffer.from(whole);
  bomb.writeUInt32LE(3e9, bomb.indexOf("PK\x01\x02") + 24);
  const list = { data_files: [{ category: "conversations", filename: "conversations-007.zip" }] };
  for (const [content, cause] of [
    [[], '"foundNothing":true'],
    [list, "Download conversations-007.zip"],
    [{ uuid: "p", name: "Project", docs: [] }, "is a project"],
    [{ some: "thing" }, "not an export"],
    ["Dear diary", "not a transcript"],
    [jsonl("s", []), "holds no message"],
    [zipOf({ "a.txt": "a", "b.txt": "b" }), "holds no conversations"],
    [whole.subarray(0, 80), "zip file is damaged"],
    [bomb, "far more than its own size"],
  ]) {
    const status = await importAs(t, ana, content);
    expect(status.state, cause).toBe("failed");
    expect(JSON.stringify(status)).toContain(cause);
  }
  expect(await threadsOf(ana)).toEqual([]);
});

test("an upload comes in pieces, one for each person, and leaves no file behind", async () => {
  const t = await testGateway();
  const people = await Promise.all(["a", "b", "c", "d", "e"].map((name) => t.person(name)));
  const [ana, ben] = people;
  const bytes = Buffer.from(JSON.stringify([chatgptChat("c", turns("Hello"))]));
  const post = (person, at: number, end: number, id = "", total = bytes.length) =>
    postExport(t.url, person, bytes.subarray(at, end), {
      query: `?id=${id}`,
      headers: { "content-range": `bytes ${at}-${end - 1}/${total}` },
    });
  const held = () =>
    fs
      .readdirSync("/proc/self/fd")
      .map((fd) => `/proc/self/fd/${fd}`)
      .filter((fd) => fs.existsSync(fd) && fs.readlinkSync(fd).startsWith(`${t.dir}/import-`));

  expect((await post(ana, 0, 9, "", 6e9)).code).toBe(413);
  const { id } = await post(ana, 0, 9);
  expect((await post(ana, 0, 9)).code).toBe(409);
  expect((await post(ben, 9, 20, id)).code).toBe(409);
  expect((await post(ana, 10, 20, id)).code).toBe(409);
  expect(await ben.api.imports.status.query()).toBeNull();
  for (const person of people.slice(1, 4)) await post(person, 0, 9);
  expect((await post(people[4], 0, 9)).code).toBe(429);
  expect(fs.readdirSync(t.dir).filter((name) => name.startsWith("import-"))).toEqual([]);
  if (process.platform === "linux") expect(held()).toHaveLength(4);

  await post(ana, 9, bytes.length, id);
  expect(await importEnded(ana)).toMatchObject({ state: "done", summary: { created: 1 } });
  await ben.api.imports.stop.mutate();
  expect(await ben.api.imports.status.query()).toMatchObject({ state: "stopped" });
  await t.gateway.erasure.erase(ana.actor, "c");
  await t.restart();
  if (process.platform === "linux") expect(held()).toEqual([]);
});

test("an import that is stopped keeps whole threads, and the next one adds the rest", async () => {
  const t = await testGateway();
  const ana = await t.person("ana");
  const file = Array.from({ length: 20 }, (_, at) => chatgptChat(`c${at}`, turns("Q", "A")));
  const stopped = new Promise((resolve) => {
    const off = t.gateway.events.sessions.on(
      () => (off(), resolve(t.gateway.ownImports.stop(ana.actor))),
    );
  });
  expect(await importAs(t, ana, file)).toMatchObject({ state: "stopped" });
  await stopped;
  expect((await importAs(t, ana, file)).summary).toMatchObject({ created: 19, unchanged: 1 });
});

test("retention counts from the import, however old the conversation", async () => {
  const config = { session: { retention: { kinds: { dashboard: "30d" } } } };
  const { t, ana } = await withExport([chatgptChat("c", turns("Hello"))], { config });
  t.clock.advance(29 * DAY);
  await t.gateway.maintenance.sweep();
  expect(await t.gateway.tables.sessions.keysOwnedBy(ana.actor.personId)).toHaveLength(1);
  t.clock.advance(2 * DAY);
  await t.gateway.maintenance.sweep();
  expect(await t.gateway.tables.sessions.keysOwnedBy(ana.actor.personId)).toEqual([]);
});

test("the command takes an unpacked export too, and fails where there is nothing", async () => {
  const { run, json, addUser } = commandLine();
  await addUser("ana", "member");
  const chats = JSON.stringify([chatgptChat("c", turns("Hello", "Hi"))]);
  const source = temporaryFolder({ "conversations.json": chats });
  const file = path.join(source, "conversations.json");
  const added = async (...args) =>
    (await json("import", ...args, "--owner", "ana")).sessions[0].added;
  expect([await added(file, "--dry-run"), await added(source), await added(file)]).toEqual([
    2, 2, 0,
  ]);

  const empty = sessionFiles({ "agent:main:main": { sessionId: "a" } }, { "a.jsonl": "" });
  const { code, stderr } = await run([
    "import",
    temporaryFolder({ ...empty, "openclaw.json": "" }),
  ]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining("Nothing was") });
}, 60_000);
