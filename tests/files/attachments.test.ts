import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { excelFile, pdfFile } from "../support/documents";
import { temporaryFolder } from "../support/folders";
import { refusal, testThread } from "../support/gateway";
import { importer } from "../support/importer";
import { callTool, callTools, toolsOf } from "../support/tool-calls";
import { pngFile, textFile } from "../support/uploads";
import { cardBlock } from "../../server/files/blocks";
import { readBytes, readPages } from "../../server/files/thread-files";

const MB = 1024 * 1024;

const attach = (person, key: string, ...files) =>
  person.api.chat.send.mutate({
    key,
    message: "",
    attachments: files.map(({ name, buffer }) => ({ name, data: buffer.toString("base64") })),
    wait: true,
  });

const filesOf = async (person, key: string) =>
  (await person.entries(key)).flatMap(({ message }) =>
    (message?.content ?? []).flatMap(({ file, fileName }) => (fileName ? file : [])),
  );

const download = (t, { headers }, key: string, id: string) =>
  fetch(`${t.url}/api/files?${new URLSearchParams({ key, id })}`, { headers });

async function rowsIn({ db }) {
  const sql = `SELECT (SELECT count(*) FROM File) + (SELECT count(*) FROM FileChunk)
    + (SELECT count(*) FROM FilePassage) AS count`;
  const [{ count }] = await db.raw.query({ sql, values: [] });
  return Number(count);
}

const manual = pdfFile(
  "manual.pdf",
  Array.from({ length: 117 }, (_, i) => [
    `#Chapter ${i + 1}`,
    ...Array(10).fill("The pump moves water from the lower tank to the upper one."),
    i === 99 ? "The spare valve is kept in locker 4471." : "Nothing else is to be said.",
  ]),
);

test("a text file goes to the model whole, and alone it names the thread", async () => {
  const { t, ana, key } = await testThread();
  const long = "bir iki üç\n".repeat(2000);
  await attach(ana, key, textFile("notes.txt", "\ufeffbir\r\niki ğ\r\n"));
  await attach(ana, key, textFile("long.txt", long));
  const sent = t.model.requests.map((request) => request.lastUserText);
  expect(sent).toContain("Attached file notes.txt:\n\nbir\niki ğ\n");
  expect(sent).toContain(`Attached file long.txt:\n\n${long}`);
  expect((await ana.entries(key)).at(-2).message.content[0].text).toContain(long);
  expect((await ana.row(key)).label).toBe("notes.txt");
});

test("a bad file is refused by name, and nothing of its message is stored", async () => {
  const { t, ana, key } = await testThread();
  const files = [textFile("fine.txt", "Fine"), pdfFile("pay.pdf", [[]], { locked: true })];
  await expect(attach(ana, key, ...files)).rejects.toThrow("pay.pdf is locked");
  expect(await ana.entries(key)).toEqual([]);
  expect(await rowsIn(t.gateway.stores.durable)).toBe(0);
});

test("a long file goes as an outline, and page 100 is one call away, also after a compaction", async () => {
  const { t, ana, key } = await testThread({ window: 16_000 });
  const offered = async () => (await toolsOf(t, key)).map(({ name }) => name);
  expect(await offered()).not.toContain("files");
  await attach(ana, key, manual);
  const { lastUserText } = t.model.requests.find(({ tools }) => tools.includes("files"));
  expect(lastUserText).toMatch(/outline[^]*117 page[^]*# Chapter 1\d\d \(page 1\d\d\)/);
  expect(lastUserText).not.toContain("4471");

  await ana.say(key, "/compact");
  expect((await ana.entries(key)).map(({ type }) => type)).toContain("compaction");
  const [found, page, listed, missing] = await callTools(
    t,
    key,
    ["files", { query: "Where are spare valves kept?" }],
    ["files", { name: "Manual.pdf", page: 100 }],
    ["files"],
    ["files", { page: 118 }],
  );
  expect(found).toMatch(/^\[manual.pdf, page 100, part \d+\][^]*locker 4471/);
  expect(page).toMatch(/\[Page 100\][^]*locker 4471[^]*\[Continue with part \d+\]$/);
  expect(listed).toBe("manual.pdf: 117 page(s)");
  expect(missing).toContain("There is no such page");

  await ana.say(key, "/new");
  expect(await offered()).not.toContain("files");
  await attach(ana, key, textFile("other.txt", "Other"));
  expect(await callTool(t, key, "files")).toBe("other.txt: 5B");
});

test("an edit keeps its message's file, and the tool reaches none of an abandoned version", async () => {
  const { t, ana, key } = await testThread();
  await attach(ana, key, textFile("kept.txt", "puffin"));
  await attach(ana, key, textFile("left.txt", "walrus"));
  const search = () => callTool(t, key, "files", { query: "puffin walrus" });
  expect(await search()).toContain("walrus");
  const [{ id: entryId }] = await ana.entries(key);
  await ana.api.chat.edit.mutate({ key, entryId, message: "Again", wait: true });
  expect(await search()).toBe("[kept.txt, part 1]\npuffin\n");
});

test("the tool is offered only while the path has a file", async () => {
  const { t, ana, key } = await testThread();
  const isOffered = async () => (await toolsOf(t, key)).some(({ name }) => name === "files");
  await ana.say(key, "Hello");
  await attach(ana, key, textFile("left.txt", "walrus"));
  const [{ id: entryId }] = await ana.entries(key);
  await ana.api.chat.edit.mutate({ key, entryId, message: "Again", wait: true });
  expect(await isOffered()).toBe(false);
  await ana.api.chat.selectVersion.mutate({ key, entryId });
  expect(await isOffered()).toBe(true);
});

test("a model without tools is sent the start of a long file, and the chat says so", async () => {
  const { t, ana, key } = await testThread({ window: 16_000 });
  await t.gateway.models.learnForms(t.gateway.models.get("test/main"), ["no-tools"]);
  await attach(ana, key, manual);
  expect(t.model.requests[0].lastUserText).toMatch(/\[Page 10\][^]*rest of the file is left out/);
  expect(JSON.stringify(await ana.entries(key))).toContain("only the start of manual.pdf");
});

test("a scan goes as pictures, as many as fit, and the tool shows the others", async () => {
  const { t, ana, key } = await testThread({ window: 16_000 });
  const pictures = ({ body }) =>
    JSON.stringify(body).split("data:image/jpeg;base64,/9j/").length - 1;
  await attach(ana, key, pdfFile("scan.pdf", Array(4).fill("scan")));
  expect(await filesOf(ana, key)).toMatchObject([{ pages: 4, scannedPages: 4 }]);
  expect(pictures(t.model.requests[0])).toBe(2);
  await callTool(t, key, "files", { page: 4 });
  expect(pictures(t.model.requests.at(-1))).toBe(3);
});

test("a tool is given a file's bytes, and each sheet as CSV", async () => {
  const { t, ana, key } = await testThread();
  const book = excelFile("book.xlsx", { A: [["x", 1]], B: [["y, z"], [2]] });
  await attach(ana, key, book);
  const [{ id }] = await filesOf(ana, key);
  const file = await t.gateway.sessionFiles.open(ana.actor, key, id);
  expect(await readBytes(file)).toEqual(book.buffer);
  expect(await readPages(file)).toEqual(["x,1\n", '"y, z"\n2\n']);
});

test("an upload is its person's, waits in memory, is sent once, and expires", async () => {
  const { t, ana, key } = await testThread();
  const ben = await t.person("ben");
  const send = async (person, key, id, idempotencyKey?) =>
    person.api.chat.send.mutate({ key, message: "", uploads: [id], idempotencyKey, wait: true });
  const { id, name } = await ana.upload(textFile("şehir + 100%.csv", "a;b"));
  expect(name).toBe("şehir + 100%.csv");
  expect(await rowsIn(t.gateway.stores.durable)).toBe(0);
  await expect(send(ben, await ben.thread(), id)).rejects.toThrow("expired");

  const first = await send(ana, key, id, "once");
  expect(await send(ana, key, id, "once")).toEqual(first);
  await expect(send(ana, key, id)).rejects.toThrow("expired");

  const late = await ana.upload(textFile("late.txt", "Late"));
  t.clock.advance(60 * 60_000);
  await expect(send(ana, key, late.id)).rejects.toThrow("expired");
  await expect(ana.upload(pdfFile("a.pdf", [[]], { locked: true }))).rejects.toThrow("locked");
});

test("a file counts towards incognito's limit once, until its last thread lets go of it", async () => {
  const config = { session: { incognito: { maxBytesPerUser: "4mb" } } };
  const { t, ana, key } = await testThread({ incognito: true, config });
  const file = textFile("big.txt", "some words ".repeat(MB / 11));
  expect(await attach(ana, key, file)).toMatchObject({ status: "ok" });
  const fork = await ana.api.sessions.fork.mutate({ key });
  await ana.api.sessions.delete.mutate({ key });
  await expect(attach(ana, fork.key, file)).rejects.toThrow("maxBytesPerUser");
  await ana.say(fork.key, "/new");
  expect(await attach(ana, fork.key, file)).toMatchObject({ status: "ok" });
  expect(await rowsIn(t.gateway.stores.durable)).toBe(0);
  expect((await ana.api.files.list.query()).files).toEqual([]);
});

test("only those who may read a transcript can fetch its files", async () => {
  const { t, ana, key } = await testThread();
  const ben = await t.person("ben");
  const photo = pngFile("photo.jpg");
  await attach(ana, key, photo);
  const { entries, transcript } = await ana.api.chat.history.query({ key, omitFiles: true });
  const block = { type: "image", mimeType: "image/png", fileName: "photo.jpg" };
  expect(entries[0].message.content).toMatchObject([{ ...block, data: "" }]);
  const [{ id }] = await filesOf(ana, key);

  const address = { sessionId: transcript.sessionId, entryId: entries[0].id, index: 0 };
  const fetch = (person, key) => person.api.chat.attachment.query({ ...address, key });
  async function expectHidden(person, key) {
    await expect(fetch(person, key)).rejects.toMatchObject(refusal("NOT_FOUND"));
    await expect(person.api.files.text.query({ key, id })).rejects.toThrow("no such");
    expect((await download(t, person, key, id)).status).toBe(404);
  }
  await expectHidden(ben, key);
  await expectHidden(ben, await ben.thread());
  await ana.api.sessions.patch.mutate({ key, visibility: "team-read" });
  expect(await fetch(ben, key)).toMatchObject({ ...block, data: photo.buffer.toString("base64") });
  expect(Buffer.from(await (await download(t, ben, key, id)).arrayBuffer())).toEqual(photo.buffer);
  expect((await ben.api.files.list.query()).files).toEqual([]);

  await ana.api.sessions.reset.mutate({ key });
  await expectHidden(ben, key);
  expect(await fetch(ana, key)).toMatchObject(block);
  expect((await ana.api.files.list.query()).files).toMatchObject([{ key, file: { id } }]);
});

test("what the agent writes becomes a card, unless it is a memory, and is never served as a page", async () => {
  const { t, ana, key } = await testThread();
  const content = "<script>alert(1)</script>";
  const paths = ["out/page.html", "chart.svg", "./MEMORY.md"];
  await callTools(t, key, ...paths.map((path) => ["write", { path, content }]));
  const served = [];
  for (const { id } of await filesOf(ana, key)) {
    const response = await download(t, ana, key, id);
    expect(await response.text()).toBe(content);
    expect(response.headers.get("content-security-policy")).toMatch(/^sandbox; default-src 'none'/);
    served.push(["content-type", "content-disposition"].map((name) => response.headers.get(name)));
  }
  expect(served).toEqual([
    ["application/octet-stream", expect.stringMatching(/^attachment; filename="?page.html/)],
    ["image/svg+xml", expect.stringMatching(/^attachment; filename="?chart.svg/)],
  ]);
});

test("a large file's card takes no room from the pictures in a page of history", async () => {
  const { t, ana, key } = await testThread();
  const picture = pngFile("dot.png");
  await attach(ana, key, picture);
  const [entry] = (await ana.api.chat.history.query({ key, omitFiles: true })).entries;
  const file = { id: "large", name: "rows.csv", kind: "text", bytes: 20 * MB, tokens: 5 * MB };
  const card = { type: "message", message: { role: "toolResult", content: [cardBlock(file)] } };
  const [filled] = await t.gateway.sessionFiles.fillEntries(key, [entry, card]);
  expect(filled.message.content[0].data).toBe(picture.buffer.toString("base64"));
});

test("a fork keeps a file, and it leaves the disk with the last thread or with its person", async () => {
  const { t, ana, key } = await testThread();
  const isOnDisk = () =>
    ["", "-wal"].some((end) => fs.readFileSync(t.gateway.state.database + end).includes("locker"));
  await attach(ana, key, manual);
  const fork = await ana.api.sessions.fork.mutate({ key });
  await ana.api.sessions.delete.mutate({ key });
  await t.restart();
  expect(await callTool(t, fork.key, "files", { query: "valve" })).toContain("4471");
  await ana.api.sessions.delete.mutate({ key: fork.key });
  expect(await rowsIn(t.gateway.stores.durable)).toBe(0);

  await attach(ana, await ana.thread(), manual);
  expect(isOnDisk()).toBe(true);
  await t.operator.api.users.erase.mutate({ username: "ana" });
  expect(isOnDisk()).toBe(false);
});

test("the files of a waiting message outlast a restart, and go if it is removed", async () => {
  const { t, ana, key } = await testThread();
  const { durable } = t.gateway.stores;
  t.model.script(() => ({ text: "One two", hold: new Promise(() => {}) }));
  await ana.api.chat.send.mutate({ key, message: "Wait" });
  const queue = async () => {
    const { id } = await ana.upload(textFile("a.txt", "word ".repeat(2000) + "puffin"));
    return ana.api.chat.send.mutate({ key, message: "", uploads: [id] });
  };
  await queue();
  await ana.api.chat.abort.mutate({ key });
  await expect.poll(() => durable.removeUnusedFiles().then(() => rowsIn(durable))).toBe(0);

  await ana.api.chat.send.mutate({ key, message: "Wait" });
  await queue();
  const asked = t.model.nextRequest(({ lastUserText }) => lastUserText.includes("puffin"));
  t.model.script(() => "Done.");
  await t.restart();
  await asked;
});

test("an export and an archive carry the files, and an import brings them back", async () => {
  const { t, ana, key } = await testThread();
  const files = [manual, pngFile("dot.png"), pdfFile("scan.pdf", ["scan"])];
  await attach(ana, key, ...files);
  const { text } = await ana.api.sessions.export.query({ key, format: "jsonl" });
  await ana.api.sessions.delete.mutate({ key });
  const folder = t.gateway.state.archives("main");
  const archive = fs.readFileSync(path.join(folder, fs.readdirSync(folder)[0]), "utf8");
  expect(archive.split("\n").slice(1)).toEqual(text.split("\n").slice(1));

  const target = await importer();
  const { sessions, problems } = await target.run(
    path.join(temporaryFolder({ "thread.jsonl": text }), "thread.jsonl"),
  );
  expect(problems).toEqual([]);
  const { transcripts, files: table } = target.store;
  const [{ message }] = await transcripts.page(sessions[0].sessionId, 9);
  expect(message.content.map(({ type }) => type)).toEqual(["text", "image", "text", "image"]);
  for (const [i, { buffer }] of files.entries()) {
    expect(await table.base64(message.content[i].file.id)).toBe(buffer.toString("base64"));
  }
});
