import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { agentWorkspace } from "../../server/memory/workspaces";
import { readFiles } from "../support/folders";
import { refusal, testGateway, testThread } from "../support/gateway";
import {
  compaction,
  compactionsOf,
  exchanges,
  failure,
  isTurn,
  prose,
  seed,
  settled,
} from "../support/long-chat";
import { merge } from "../support/harness";

const RECALL = { memory: { search: { rememberAcrossConversations: true } } };

const lastReply = async (client, key: string) => ({
  key,
  entryId: (await client.entries(key)).findLast(({ message }) => message?.role === "assistant").id,
});

const remember = (client, content: string) =>
  client.api.memory.write.mutate({ path: "MEMORY.md", content });

const onDisk = (t, text: string) =>
  Object.values(readFiles(t.dir)).some((content) => content.includes(text));

/** A shown request, in the terms in which the scripted model reports what it received. */
function asReceived({ system, tools, messages, settings }) {
  const all = (content, type: string) => content.filter((block) => block.type === type);
  return {
    system,
    maxTokens: settings.maxTokens,
    tools: tools.map(({ name, description, parameters }) => ({ name, description, parameters })),
    messages: messages.map(({ role, content, toolCallId }) => ({
      role: role === "toolResult" ? "tool" : role,
      text: all(content, "text").reduce((whole, { text }) => whole + text, ""),
      thinking: all(content, "thinking")[0]?.thinking,
      toolCallId,
      toolCalls: all(content, "toolCall").map(({ type: _, ...call }) => call),
    })),
  };
}

const received = ({ system, maxTokens, body, messages }) => ({
  system,
  maxTokens,
  tools: (body.tools ?? []).map((tool) => tool.function),
  messages: messages.map((message) => ({ ...message, toolCalls: message.toolCalls ?? [] })),
});

test.each([
  { truncateAfterCompaction: false, incognito: false },
  { truncateAfterCompaction: true, incognito: false },
  { truncateAfterCompaction: false, incognito: true },
])("every request of a long chat is shown as the model received it: %o", async (variant) => {
  const { truncateAfterCompaction, incognito } = variant;
  const pruning = { agents: { defaults: { contextPruning: { mode: "batch" } } } };
  const config = [RECALL, pruning, compaction({ truncateAfterCompaction })].reduce(merge);
  const { t, ana, key } = await testThread({ config, incognito, window: 16_000 });
  await ana.say(await ana.thread(), `${prose(100)} The lighthouse keeper is called Ingrid.`);
  const workspace = agentWorkspace(t.gateway.state, "main").root;
  fs.mkdirSync(workspace, { recursive: true });
  const notes = { path: "memory/notes.md", content: prose(1200) };
  await ana.api.memory.write.mutate(notes);
  t.model.script((request) => {
    if (!isTurn(request)) return undefined;
    const toolCalls = [{ name: "read", arguments: { path: notes.path } }];
    const asks = request.messages.at(-1).role === "user" && request.lastUserText.includes("Read");
    return asks ? { thinking: "The notes will say.", toolCalls } : prose(250, request.tokens);
  });

  const turns = [];
  async function take(act: () => Promise<{ status?: string }>) {
    const before = t.model.requests.length;
    expect(await act()).toMatchObject({ status: "ok" });
    const sent = t.model.requests.slice(before).filter(isTurn);
    turns.push({ address: await lastReply(ana, key), sent });
  }
  const file = { name: "long.txt", data: Buffer.from(prose(3000, 5)).toString("base64") };
  const { chat } = ana.api;
  for (let i = 0; i < 24; i++) {
    if (i === 3) await ana.say(key, "/pin Deploys are on Fridays");
    if (i === 5) await remember(ana, "Ana likes tea.");
    if (i === 9) fs.writeFileSync(path.join(workspace, "AGENTS.md"), "Answer in verse.");
    if (i === 13) await ana.say(key, "/unpin 1");
    if (i === 15) t.clock.advance(13 * 3_600_000);
    if (i === 20) t.configure({ agents: { defaults: { contextPruning: { mode: "off" } } } });
    const asked = i % 2 ? "Read the notes." : "Who is the lighthouse keeper?";
    const message = `${asked} ${prose(400, i)}`;
    await take(() =>
      chat.send.mutate({ key, message, attachments: i === 10 ? [file] : [], wait: true }),
    );
    if (i % 7 === 6) await take(() => chat.regenerate.mutate({ key, wait: true }));
    if (i === 16) {
      const { id } = (await ana.entries(key)).findLast(({ message }) => message?.role === "user");
      await take(() => chat.edit.mutate({ key, entryId: id, message: "Read them.", wait: true }));
      await settled(t, key);
      await chat.selectVersion.mutate({ key, entryId: id });
    }
  }
  await settled(t, key);

  for (const { address, sent } of turns) {
    const { spans } = await chat.turn.query(address);
    expect(spans.filter(({ type }) => type === "model")).toHaveLength(sent.length);
    for (const [call, request] of sent.entries()) {
      const shown = await chat.request.query({ ...address, call });
      expect(asReceived(shown)).toEqual(received(request));
      expect(shown).toMatchObject({ accuracy: "exact", withheld: [] });
    }
  }
  // The chat had all that it was meant to have.
  const requests = turns.flatMap(({ sent }) => sent);
  const anyHas = (text: string) => requests.some((request) => request.text.includes(text));
  expect((await ana.row(key)).compactionCount).toBeGreaterThan(1);
  for (const text of [
    "Pinned facts",
    "likes tea",
    "in verse",
    "condensed",
    "cleared",
    "long.txt",
  ]) {
    expect(anyHas(text), text).toBe(true);
  }
  expect(anyHas("Ingrid")).toBe(!incognito);
  expect(onDisk(t, "Deploys are on Fridays")).toBe(!incognito);
});

test("a timeline has the queue, a retry, tools, a compaction, tokens and cost", async () => {
  const cost = { input: 1, output: 2, cacheRead: 0.5 };
  const models = [{ id: "main", contextWindow: 16_000, cost }];
  const config = { models: { providers: { test: { models } } } };
  const { t, ana, key } = await testThread({ config });
  await seed(t, key, exchanges(30, 600));
  const toolCalls = ["list", "invented-by-the-model"].map((name) => ({ name, arguments: {} }));
  const usage = { input: 9000, cached: 8000, output: 100 };
  const replies = [failure(500, "Oops"), { toolCalls }, { text: "Done.", usage }];
  t.model.script((request) => (isTurn(request) ? replies.shift() : undefined));
  t.gateway.events.runs.on(({ type }) => void (type === "run.queued" && t.clock.advance(1500)));

  await ana.say(key, "Go");

  const turn = await ana.api.chat.turn.query(await lastReply(ana, key));
  expect(await compactionsOf(ana, key)).toHaveLength(1);
  expect(turn).toMatchObject({
    queuedMs: 1500,
    spans: [
      { type: "compaction", outcome: "done" },
      { type: "model", model: "test/main", failure: "server" },
      { type: "model", stopReason: "toolUse" },
      { type: "tool", name: "list", failed: false },
      { type: "tool", name: "unknown", failed: true },
      {
        firstTokenMs: expect.any(Number),
        usage: { input: 1000, cacheRead: 8000, output: 100 },
        cost: 0.0052,
      },
    ],
  });
});

test("a failed turn shows its request, and a model's plainer forms are kept", async () => {
  const { t, ana, key } = await testThread();
  t.model.script(({ system }) => (system ? failure(400, "System role not supported") : "Hi."));
  await ana.say(key, "Hello");
  const plain = await ana.api.chat.request.query(await lastReply(ana, key));
  expect(plain.system).toBe("");
  expect(asReceived(plain)).toEqual(received(t.model.requests.at(-1)));

  t.model.script(() => failure(401, "Invalid API key"));
  await ana.say(key, "Again");
  const failed = await ana.api.chat.request.query(await lastReply(ana, key));
  expect(asReceived(failed)).toEqual(received(t.model.requests.at(-1)));
});

test("nobody else is shown a person's memory, or excerpts of threads that they cannot open", async () => {
  const { t, ana, key } = await testThread({ config: RECALL });
  const [ben, root] = [await t.person("ben"), await t.person("root", "admin")];
  const source = await ana.thread();
  await ana.say(source, "The lighthouse keeper is called Ingrid.");
  await remember(ana, "Ana likes oolong.");
  t.model.script(() => "Hard to say.");
  await ana.say(key, "Who is the lighthouse keeper?");
  const address = await lastReply(ana, key);
  await expect(ben.api.chat.request.query(address)).rejects.toMatchObject(refusal("NOT_FOUND"));
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });

  const seenBy = async ({ api }) => {
    const shown = await api.chat.request.query(address);
    const words = ["oolong", "Ingrid"].filter((word) => JSON.stringify(shown).includes(word));
    return [shown.accuracy, words, shown.withheld];
  };
  expect(await seenBy(ana)).toEqual(["exact", ["oolong", "Ingrid"], []]);
  expect(await seenBy(root)).toEqual(["exact", ["Ingrid"], ["MEMORY.md"]]);
  expect(await seenBy(ben)).toEqual(["exact", [], ["MEMORY.md", "Tools", "Recalled messages"]]);

  await t.gateway.controls.remove(await t.gateway.sessions.load(source), { archive: false });
  expect(await seenBy(ana)).toEqual(["changed", ["oolong"], []]);
});

test("a copied turn says that its request is only a likeness", async () => {
  const { ana, key } = await testThread();
  await ana.say(key, "Hello");
  const fork = await ana.api.sessions.fork.mutate({ key });
  const address = await lastReply(ana, fork.key);
  expect(await ana.api.chat.turn.query(address)).toBeNull();
  expect(await ana.api.chat.request.query(address)).toMatchObject({
    accuracy: "unrecorded",
    system: "",
    messages: [{ role: "user", content: [{ text: "Hello" }] }],
  });
});

test("prompts are stored once, count towards incognito's room, and go with their last thread", async () => {
  const { t, ana, key } = await testThread({ incognito: true });
  const { turns } = t.gateway.stores.memory;
  await remember(ana, prose(5000));
  await ana.say(key, "Hello");
  const first = await turns.usage(ana.actor.personId);
  const other = await ana.thread({ incognito: true });
  await ana.say(other, "Hello");
  await ana.say(other, "Again");
  expect(first).toBeGreaterThan(20_000);
  expect(await turns.usage()).toBe(first);

  t.configure({ session: { incognito: { maxBytesPerUser: 20_000 } } });
  await expect(ana.say(key, "More")).rejects.toThrow("maxBytesPerUser");
  const prompts = () => t.gateway.stores.memory["db"].prompt.count();
  await ana.api.sessions.delete.mutate({ key });
  expect(await prompts()).toBeGreaterThan(0);
  await ana.api.sessions.delete.mutate({ key: other });
  expect(await prompts()).toBe(0);
});

test("erasing a person removes their memory from a thread that is handed over", async () => {
  const t = await testGateway();
  const [ana, root] = [await t.person("ana"), await t.person("root", "admin")];
  const key = await ana.thread();
  await remember(ana, "zq7memory4417x");
  await ana.say(key, "Hello");
  await remember(ana, "");
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  expect(onDisk(t, "zq7memory4417x")).toBe(true);

  await root.api.users.erase.mutate({ username: "ana", handOverTo: "root" });

  expect(onDisk(t, "zq7memory4417x")).toBe(false);
  const shown = await root.api.chat.request.query(await lastReply(root, key));
  expect(shown).toMatchObject({ accuracy: "changed", system: "" });
});

test("a forgotten message leaves past requests, and the memory and pins stored for them", async () => {
  const { t, ana, key } = await testThread();
  const [canary, other] = ["zq7canary4417x", await ana.thread()];
  t.model.script(() => "Noted.");
  await remember(ana, `The key is ${canary}`);
  await ana.say(key, `The key is ${canary}`);
  const [{ id: entryId }] = await ana.entries(key);
  await ana.say(key, `/pin ${canary}`);
  await ana.say(other, "Hello");
  await ana.say(key, "Thanks");
  await remember(ana, "");
  await ana.say(key, "/unpin 1");
  const addresses = [await lastReply(ana, key), await lastReply(ana, other)];
  const shown = () => Promise.all(addresses.map((each) => ana.api.chat.request.query(each)));
  for (const request of await shown()) expect(request.system).toContain(canary);

  await ana.api.chat.forget.mutate({ key, entryId });

  expect(await shown()).toMatchObject([{ accuracy: "changed" }, { accuracy: "changed" }]);
  expect(JSON.stringify(await shown())).not.toContain(canary);
  expect(onDisk(t, canary)).toBe(false);
});
