import assert from "node:assert/strict";
import { TITLE_PROMPT } from "../../server/sessions/title-writer";
import { pdfFile, photoFile } from "./documents";
import type { Installation } from "./installation";
import { failure, isTurn, prose, summaryWith } from "./long-chat";
import type { Handler } from "./scripted-model";
import { salesChart } from "./shell";
import { pngFile, textFile } from "./uploads";

/** What the installation of a tour needs in its configuration. */
export const TOUR_CONFIG = { agents: { defaults: { titles: { enabled: true } } } };

const upload = ({ name, buffer }) => ({ name, data: buffer.toString("base64") });

/** Leaves out the tools that write, since what they write is meant to outlive the thread. */
const toolCalls = (word: string, sessionKey: string) =>
  Object.entries({
    recall: { query: word },
    files: { query: word },
    read: { path: `notes.md` },
    list: {},
    memory_search: { query: word },
    sessions_list: {},
    sessions_search: { query: word },
    sessions_history: { sessionKey },
    session_status: {},
    reminder: { text: word, when: "PT1H" },
    sessions_spawn: { task: `Look into ${word}`, fork: true },
  }).map(([name, input]) => ({ name, arguments: input }));

const script =
  (word: string, key: string): Handler =>
  (request) => {
    const { isSummary, lastUserText, messages } = request;
    if (request.system === TITLE_PROMPT) return `Title ${word}`;
    if (isSummary) return summaryWith(`- ${word}`);
    if (!isTurn(request)) return undefined;
    if (lastUserText.includes("Refuse")) return failure(400, `Cannot take ${word}`);
    if (lastUserText.includes("Stall"))
      return { text: `${word} `.repeat(4), hold: new Promise(() => {}) };
    const wantsTools = lastUserText.includes("Use your tools") && messages.at(-1).role === "user";
    return wantsTools
      ? { toolCalls: toolCalls(word, key) }
      : { thinking: word, text: `On ${word}` };
  };

/** Has the agent add up a column of a workbook and draw it, and returns the sum. */
export async function compute(site: Installation, word: string, incognito: boolean) {
  const [, person] = site.people;
  const { file, command } = salesChart(word, [731_904_417.25, 58_213_360.5]);
  const sum = "790117777.75";
  site.model.script(({ messages, tools }) =>
    tools.includes("shell") && messages.at(-1).role === "user"
      ? { toolCalls: [{ name: "shell", arguments: { command } }] }
      : messages.at(-1).text,
  );
  const [key, uploads] = [await person.thread({ incognito }), [(await person.upload(file)).id]];
  await person.api.chat.send.mutate({ key, message: "Add it up.", uploads, wait: true });
  const [printed, chart] = (await person.entries(key)).at(-2).message.content;
  assert.equal(printed.text, sum);
  assert.ok((await person.api.files.text.query({ key, id: chart.file.id })).text.includes(word));
  return sum;
}

/** Takes a word through all that can be done in a thread, and returns the thread's key. */
export async function converse(site: Installation, word: string, incognito: boolean) {
  const [admin, person] = site.people;
  const { chat, sessions } = person.api;
  // As on the New thread screen, these go up before it is known what kind of thread will get them.
  const early = [
    pdfFile(`${word}.pdf`, [Array(20).fill(`${word} is on each line of this page`), "scan"]),
    await photoFile(`${word}.jpg`, { width: 8000, height: 6000, place: word }),
  ];
  const uploads = await Promise.all(early.map(async (file) => (await person.upload(file)).id));
  const key = await person.thread({ incognito });
  const feed = await person.watch("chat.events", { key });
  const say = async (text: string, status = "ok") =>
    assert.equal((await person.say(key, text)).status, status, text.slice(0, 40));
  site.model.script(script(word, key));

  await say(`${word} is the secret`);
  await feed.until(({ session }) => session?.label === `Title ${word}`);
  const folder = await person.api.folders.create.mutate({ name: incognito ? "One" : "Two" });
  await person.api.folders.move.mutate({ keys: [key], folderId: folder.id });
  await sessions.patch.mutate({ key, label: `About ${word}`, pinned: true });
  const files = [textFile(`${word}.txt`, word), pngFile(`${word}.png`, { comment: word })];
  const attachments = files.map(upload);
  await chat.send.mutate({ key, message: word, attachments, idempotencyKey: word, wait: true });
  await chat.send.mutate({ key, message: word, uploads, wait: true });
  const sent = (await person.entries(key)).findLast(({ message }) => message?.role === "user");
  const { id } = sent.message.content[1].file;
  assert.ok((await person.api.files.text.query({ key, id })).text.includes(word));
  for (const command of [`/pin ${word}`, "/status", "/context list"]) await say(command);

  await say(`Use your tools on ${word}`);
  await feed.until(({ entry }) => entry?.message?.synthetic);
  await say(`Refuse ${word}`, "error");
  await chat.retry.mutate({ key, wait: true });
  await Promise.all([
    site.model.nextRequest(({ lastUserText }) => lastUserText.includes("Stall")),
    chat.send.mutate({ key, message: `Stall on ${word}` }),
  ]);
  await chat.send.mutate({ key, message: `Queue ${word}` });
  await chat.abort.mutate({ key });

  for (let i = 0; i < 12; i++) await say(`${word} ${prose(1200, i)}`);
  await say(`/compact Keep ${word}`);
  const checkpoint = (await admin.entries(key)).find(({ type }) => type === "compaction");
  assert.ok(checkpoint, "The thread was not compacted.");
  assert.notEqual((await sessions.search.query({ key, query: word })).results.length, 0);
  for (const format of ["jsonl", "md"] as const) {
    assert.ok(JSON.stringify(await sessions.export.query({ key, format })).includes(word));
  }
  const [asked] = await person.entries(key);
  await chat.edit.mutate({ key, entryId: asked.id, message: `${word} edited`, wait: true });
  await chat.regenerate.mutate({ key, wait: true });
  await chat.selectVersion.mutate({ key, entryId: checkpoint.id });
  await sessions.context.query({ key });
  await chat.markRead.mutate({ key });

  const fork = await sessions.fork.mutate({ key });
  await sessions.restore.mutate({ key, entryId: checkpoint.id });
  await admin.api.maintenance.cleanup.mutate({ enforce: true });
  await say(`/new ${word} again`);
  await sessions.delete.mutate({ key });
  await person.say(fork.key, `${word} is left open as the gateway stops`);
  feed.close();
  return key;
}
