import path from "node:path";
import { Readable } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { WriteGate } from "../../server/access/write-gate";
import { OPERATOR } from "../../server/core/actor";
import { messageEntry } from "../../server/core/entries";
import { userMessage } from "../../server/core/messages";
import { contentsOf } from "../../server/sessions/sessions";
import { readFiles, temporaryFolder } from "../support/folders";
import { testThread } from "../support/gateway";

const WORD = "kumquat";
const onDisk = (t) => Object.values(readFiles(t.dir)).join();
const erase = (t) => t.operator.api.users.erase.mutate({ username: "ana" });

function transcriptFile() {
  const message = { type: "message", id: "m1", parentId: null, message: userMessage(WORD) };
  const lines = [{ type: "session", version: 3, id: "s1" }, message];
  const dir = temporaryFolder({ "a.jsonl": lines.map((line) => JSON.stringify(line)).join("\n") });
  return path.join(dir, "a.jsonl");
}

const importFor = (t, ownerId: string) =>
  Readable.from(
    t.gateway.imports.run({ path: transcriptFile(), ownerId, dryRun: false }),
  ).toArray();

/** Each writes a transcript before any session of ana's holds it. */
const STAGED = {
  fork: ({ ana, key }) => ana.api.sessions.fork.mutate({ key }),
  restore: async ({ ana, key }) =>
    ana.api.sessions.restore.mutate({ key, entryId: (await ana.entries(key))[0].id }),
  "/v1 upload": ({ t, ana }) =>
    fetch(`${t.url}/v1/chat/completions`, {
      method: "POST",
      headers: { ...ana.headers, "content-type": "application/json" },
      body: JSON.stringify({
        model: "tacet",
        messages: ["user", "assistant", "user"].map((role) => ({ role, content: WORD })),
      }),
    }),
  "sub-agent": ({ t, ana, key }) => {
    const spawn = { name: "sessions_spawn", arguments: { task: WORD, fork: true } };
    t.model.script(({ messages }) =>
      messages.at(-1).role === "user" ? { toolCalls: [spawn] } : "Ok.",
    );
    return ana.say(key, "Go");
  },
  import: ({ t, ana }) => importFor(t, ana.actor.personId),
};

test.each(Object.entries(STAGED))(
  "an erasure waits for their %s, and removes it",
  async (_, write) => {
    const { t, ana, key } = await testThread();
    await ana.say(key, WORD);
    expect(onDisk(t)).toContain(WORD);

    // The write is held until the erasure waits for it, or has ended without doing so.
    const { staging, sessions } = t.gateway.stores.durable;
    const stage = staging.stage.bind(staging);
    const { drain } = WriteGate.prototype;
    onTestFinished(() => void vi.restoreAllMocks());
    const order = [];
    let erased;
    vi.spyOn(staging, "stage").mockImplementationOnce(async (...args) => {
      await new Promise((release) => {
        erased = erase(t).finally(release);
        vi.spyOn(WriteGate.prototype, "drain").mockImplementationOnce(function (id) {
          setImmediate(release);
          return drain.call(this, id).then(() => void order.push("drained"));
        });
      });
      return stage(...args).finally(() => order.push("staged"));
    });

    await write({ t, ana, key }).catch(String);
    await erased;

    expect(order).toEqual(["staged", "drained"]);
    expect(await sessions.anyOwnedBy(ana.actor.personId)).toBeNull();
    expect(await staging.abandoned()).toEqual([]);
    expect(onDisk(t)).not.toContain(WORD);
  },
);

test("a request that was let in before the erasure writes nothing after it", async () => {
  const { t, ana } = await testThread();
  const ben = await t.person("ben");
  const key = await ben.thread();
  await ben.api.sessions.patch.mutate({ key, visibility: "team" });
  const { sessions, copies, memory, chat } = t.gateway;
  const { actor } = ana;
  const direct = { key: "agent:main:direct:ana", agentId: "main", kind: "direct" };
  const unowned = await sessions.ensure({ ...direct, key: "agent:main:direct:other" });
  const history = contentsOf([messageEntry(userMessage(WORD), 0)]);
  await erase(t);

  for (const write of [
    () => sessions.create(actor, { label: WORD }),
    () => sessions.create(actor, { incognito: true }),
    () => sessions.ensure({ ...direct, ownerId: actor.personId }, history),
    () => sessions.update(unowned, { ownerId: actor.personId }),
    () => copies.fork(actor, key),
    () =>
      memory.write(actor, { agentId: "main", owner: "me" }, { path: "MEMORY.md", content: WORD }),
    () => chat.send(actor, key, userMessage(`/pin ${WORD}`)),
    () => importFor(t, actor.personId),
  ]) {
    await expect(write(), String(write)).rejects.toThrow("being erased");
  }
  expect(onDisk(t)).not.toContain(WORD);
  await importFor(t, ben.actor.personId);
  expect(onDisk(t)).toContain(WORD);
});

test.each(["running", "stopped"])(
  "their message that waits in a teammate's thread goes (gateway %s)",
  async (state) => {
    const { t, ana } = await testThread();
    const ben = await t.person("ben");
    const key = await ben.thread();
    await ben.api.sessions.patch.mutate({ key, visibility: "team" });
    let release;
    const held = new Promise((resolve) => (release = resolve));
    t.model.script(() => ({ text: "Ok.", hold: held }));
    const asked = t.model.nextRequest();
    await ben.api.chat.send.mutate({ key, message: "First" });
    await asked;
    await ana.api.chat.send.mutate({ key, message: WORD });
    await ben.api.chat.send.mutate({ key, message: "Second" });
    expect(onDisk(t)).toContain(WORD);

    if (state === "stopped") await t.gateway.inbox.drain(0);
    await t.gateway.erasure.erase(OPERATOR, "ana");
    t.model.script(() => "Ok.");
    release();
    if (state === "stopped") await t.restart();
    await ben.say(key, "Third");

    const texts = (await ben.entries(key)).map((entry) => entry.message?.content[0].text);
    expect(texts).toEqual(["First", "Ok.", "Second", "Ok.", "Third", "Ok."]);
    expect(onDisk(t)).not.toContain(WORD);
  },
);

test("an erasure that is refused leaves the person able to write", async () => {
  const { t } = await testThread();
  const root = await t.person("root", "admin");
  await expect(root.api.users.erase.mutate({ username: "root" })).rejects.toThrow("last admin");
  expect(await root.say(await root.thread(), "Hello")).toMatchObject({ status: "ok" });
});
