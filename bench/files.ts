// Real documents through the built gateway, and what a large file costs everyone else.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import sharp from "sharp";
import { install } from "../tests/support/installation";
import { textFile } from "../tests/support/uploads";
import { dataFile, median, timed } from "./measure";

const ROUNDS = 5;

const site = await install({ window: 16_000, model: { windows: { main: 16_000 } } });
const [other, person] = site.people;
const { chat, sessions, files } = person.api;
const load = (file: string) => textFile(path.basename(file), fs.readFileSync(file));

async function send(key: string, input: object): Promise<void> {
  const { error } = await chat.send.mutate({ key, message: "Read this.", wait: true, ...input });
  assert.equal(error, undefined);
}

async function attach(key: string, file): Promise<void> {
  await send(key, { uploads: [(await person.upload(file)).id] });
}

async function readAll(folder: string): Promise<void> {
  for (const name of fs.readdirSync(folder, { recursive: true, encoding: "utf8" }).sort()) {
    if (!path.extname(name)) continue;
    let outcome = "";
    const ms = await timed(() =>
      person.upload(load(path.join(folder, name))).then(
        ({ id, name, bytes, mimeType, ...found }) => (outcome = JSON.stringify(found)),
        ({ message }) => (outcome = message),
      ),
    );
    console.log(`${name} (${ms.toFixed(0)} ms): ${outcome}`);
  }
}

/** The query is each page's longest line, so nobody chose it. */
async function findPages(file: string): Promise<void> {
  const key = await person.thread();
  await attach(key, load(file));
  const [{ file: ref }] = (await files.list.query()).files;
  let text = "";
  for (let cursor = 1; cursor;) {
    const page = await files.text.query({ key, id: ref.id, cursor });
    [text, cursor] = [text + page.text, page.nextCursor];
  }
  const pages = text.split(/^\[Page \d+\]$/m).slice(1);
  const letters = (line: string) => line.match(/\p{L}/gu)?.length ?? 0;
  const facts = pages.map((page) => page.split("\n").sort((a, b) => letters(b) - letters(a))[0]);

  async function gives(fact: string, input: object): Promise<boolean> {
    let result = "";
    site.model.script(({ messages, tools }) => {
      if (!tools.includes("files")) return undefined;
      if (messages.at(-1).role === "user")
        return { toolCalls: [{ name: "files", arguments: input }] };
      result = messages.at(-1).text;
      return "Found.";
    });
    await send(key, {});
    return result.includes(fact.trim());
  }
  const [byPage, bySearch] = [await gives(facts[99], { page: 100 }), []];
  for (const fact of facts) bySearch.push(await gives(fact, { query: fact }));
  site.model.script(() => undefined);
  const { compactionCount } = await person.row(key);
  console.log(
    `At a 16k window, one call gives the longest line of page 100: by page ${byPage}, by search ${bySearch[99]}. By search it does for ${bySearch.filter(Boolean).length} of ${pages.length} pages, across ${compactionCount} compactions.`,
  );
}

/** The slowest of someone else's turns, taken one after another for as long as the work lasts. */
async function slowestTurn(work: () => Promise<unknown>): Promise<number> {
  const key = await other.thread();
  let isDone = false;
  const working = work().finally(() => (isDone = true));
  const times: number[] = [];
  do times.push(await timed(() => other.say(key, "Hi")));
  while (!isDone);
  await working;
  return Math.max(...times);
}

function csvFile() {
  const rows = ["id,customer,city,amount"];
  for (let i = 0, bytes = 0; bytes < 10 * 2 ** 20; bytes += rows[++i].length + 1) {
    rows.push(`${i},customer ${(i * 7919) % 50_021},city ${i % 81},${((i * 37) % 99_991) / 100}`);
  }
  return textFile("orders.csv", rows.join("\n"));
}

async function holdOthers(): Promise<void> {
  const csv = csvFile();
  const attachments = [{ name: csv.name, data: csv.buffer.toString("base64") }];
  const body = Buffer.from(JSON.stringify({ message: "Read this.", attachments, wait: true }));
  const slowest: Record<string, number[]> = {};
  const measure = async (name: string, work: () => Promise<unknown>) =>
    (slowest[name] ??= []).push(await slowestTurn(work));
  for (let i = 0; i < 100; i++) await other.say(await other.thread(), "Hi");

  for (let round = 0; round < ROUNDS; round++) {
    let fork;
    const key = await person.thread();
    await measure("nothing, for 3 s", () => new Promise((resolve) => setTimeout(resolve, 3000)));
    await measure("attaching a 10 MB CSV", () => attach(key, csv));
    await measure("forking", async () => (fork = await sessions.fork.mutate({ key })));
    await sessions.delete.mutate({ key });
    await measure("deleting its last thread", () => sessions.delete.mutate({ key: fork.key }));
    await measure("attaching it in Base64", async () => {
      const headers = { ...person.headers, "content-type": "application/json" };
      const response = await fetch(`${gateway.url}/api/trpc/chat.start`, {
        method: "POST",
        headers,
        body,
      });
      assert.equal((await response.json()).result.data.status, "ok");
    });
  }
  for (const [name, times] of Object.entries(slowest)) {
    console.log(
      `Slowest other turn during ${name}: ${median(times).toFixed(0)} ms (median of ${ROUNDS} rounds), at most ${Math.max(...times).toFixed(0)} ms.`,
    );
  }
}

async function pageOfPhotos(): Promise<void> {
  const noise = { type: "gaussian", mean: 128, sigma: 12 } as const;
  const create = { width: 4000, height: 3000, channels: 3, background: "grey", noise } as const;
  const photo = textFile("photo.jpg", await sharp({ create }).jpeg({ quality: 88 }).toBuffer());
  const key = await person.thread();
  for (let i = 0; i < 15; i++) await attach(key, photo);
  const times: number[] = [];
  for (let i = 0; i < 21; i++) {
    times.push(await timed(() => chat.history.query({ key, omitFiles: true })));
  }
  console.log(
    `A page of history with 15 photos of ${(photo.buffer.length / 2 ** 20).toFixed(1)} MB: ${median(times).toFixed(0)} ms.`,
  );
}

const gateway = await site.start();
try {
  const folder = dataFile("documents");
  if (folder) {
    await readAll(folder);
    await findPages(path.join(folder, "pypdf/GeoTopo-komprimiert.pdf"));
  }
  await holdOthers();
  await pageOfPhotos();
} finally {
  await site.remove();
}
