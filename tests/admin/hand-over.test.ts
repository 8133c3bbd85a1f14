import { expect, test } from "vitest";
import { commandLine } from "../support/command-line";
import { connect } from "../support/client";
import { readFiles } from "../support/folders";
import { refusal, testThread } from "../support/gateway";
import { callTool, seedSession } from "../support/tool-calls";

async function teamThread() {
  const { t, ana, key } = await testThread();
  const [root, ben] = [await t.person("root", "admin"), await t.person("ben")];
  const message = "earlierword";
  await ana.api.chat.send.mutate({ key, message, idempotencyKey: "1", wait: true });
  await ana.say(key, "/new");
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  await ana.say(key, "currentword");
  for (const text of ["One", "Two"]) await ben.say(key, text);
  return { t, ana, ben, root, key };
}

test("a handed-over thread brings its current transcript and its workspace only", async () => {
  const { t, ana, ben, root, key } = await teamThread();
  await callTool(t, key, "write", { path: "MEMORY.md", content: "roomword" });
  await callTool(t, key, "sessions_spawn", { task: "Count" });
  const [{ childKey }] = await ana.api.tasks.list.query();
  await ana.say(childKey, "childword");
  await ana.say(await ana.thread(), "privateword");
  const direct = { kind: "direct", ownerId: ana.actor.personId, visibility: "team-read" };
  await seedSession(t, "direct:ana", direct, "directword");
  const PLACES = ["current", "room", "earlier", "child", "private", "direct"];
  const traces = () => {
    const disk = Object.values(readFiles(t.dir)).join();
    return PLACES.filter((place) => disk.includes(`${place}word`));
  };
  expect(traces()).toEqual(PLACES);
  expect(await root.api.users.previewErase.query({ username: "ana" })).toEqual({
    sharedThreads: 1,
    teammateMessages: 2,
    otherSharedSessions: 1,
  });

  expect(await root.api.users.erase.mutate({ username: "ana", handOverTo: "Ben" })).toEqual({
    username: "ana",
    sessions: 3,
    archives: 1,
    handedOver: { to: "ben", threads: 1 },
  });

  expect(traces()).toEqual(["current", "room"]);
  expect(await ben.row(key)).toMatchObject({ owner: "ben", visibility: "team" });
  expect(await ben.api.sessions.transcripts.query({ key })).toHaveLength(1);
  expect(await callTool(t, key, "read", { path: "MEMORY.md" })).toContain("roomword");
  const { events } = await root.api.audit.list.query({ action: "session.handover" });
  expect(events).toMatchObject([{ actor: "root", owner: "(erased)" }]);
});

test("a teammate's turn goes on through a hand-over", async () => {
  const { t, ben, root, key } = await teamThread();
  let release;
  t.model.script(() => ({ text: "Late.", hold: new Promise((resolve) => (release = resolve)) }));
  const asked = t.model.nextRequest();
  const answered = ben.say(key, "Three");
  await asked;
  await root.api.users.erase.mutate({ username: "ana", handOverTo: "root" });
  release();
  expect(await answered).toMatchObject({ status: "ok", reply: "Late." });
});

test("nothing is erased if the threads cannot go to the person named", async () => {
  const { t, ana, ben, root, key } = await teamThread();
  await t.person("vera", "viewer");
  await root.api.users.update.mutate({ username: ben.username, disabled: true });
  const erase = (handOverTo: string) =>
    root.api.users.erase.mutate({ username: "ana", handOverTo });
  for (const name of ["ana", "ben", "vera"])
    await expect(erase(name)).rejects.toThrow(`${name} cannot take the threads`);
  await expect(erase("nobody")).rejects.toMatchObject(refusal("NOT_FOUND"));
  expect(await ana.say(key, "Still here")).toMatchObject({ status: "ok" });
});

test("the command line says what became of the shared threads", { timeout: 60_000 }, async () => {
  const tacet = commandLine();
  const { url } = await tacet.start();
  const person = async (username: string) =>
    connect(() => url, { authorization: `Bearer ${await tacet.addUser(username, "member")}` });
  const [ana, ben] = [await person("ana"), await person("ben")];
  const key = await ana.thread();
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  for (const each of [ana, ben, ben]) await each.say(key, "Hello");

  expect(await tacet.output(["users", "erase", "ana", "--hand-over-to", "ben"])).toBe(
    "Erased ana, with 0 sessions and 0 archives.\nHanded 1 shared thread with 2 messages by teammates to ben.",
  );
  expect(await tacet.output(["users", "erase", "ben"])).toBe(
    "Erased ben, with 1 session and 0 archives.\nRemoved 1 shared thread with 1 message by teammates.",
  );
});
