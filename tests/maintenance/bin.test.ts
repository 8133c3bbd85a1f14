import { expect, test } from "vitest";
import { DAY, testBridge } from "../support/bridge";
import { readFiles } from "../support/folders";
import { refusal, testThread } from "../support/gateway";
import { callTool, workspaceOf } from "../support/tool-calls";
import { textFile } from "../support/uploads";

const bin = (who, key: string) => who.api.sessions.delete.mutate({ key, bin: true });
const binned = async (who, input = {}) => (await who.api.bin.list.query(input)).items;
const onDisk = (t, word: string) => JSON.stringify(readFiles(t.dir)).includes(word);

test("a thread in the bin is out of every list, search, tool and stream, and comes back whole", async () => {
  const config = { tools: { sessions: { visibility: "agent" } } };
  const { t, ana, key } = await testThread({ config });
  const [ben, root] = [await t.person("ben"), await t.person("root", "admin")];
  const { id } = await ana.upload(textFile("notes.txt", "tusks"));
  await ana.api.chat.send.mutate({ key, message: "walrus", uploads: [id], wait: true });
  await ana.api.sessions.patch.mutate({ key, label: "Walrus", visibility: "team" });
  await callTool(t, key, "write", { path: "MEMORY.md", content: "shared note" });
  const room = workspaceOf(t, await t.gateway.sessions.load(key));
  const [entries, other] = [await ana.entries(key), await ana.thread()];
  const query = "walrus";
  const traces = async () => {
    const answers = [
      await ben.api.sessions.list.query(),
      await ben.api.sessions.searchTitles.query({ query }),
      await root.api.sessions.list.query({ everyone: true }),
      await root.api.sessions.search.query({ query, everyone: true }),
      await ana.api.files.list.query({}),
      await callTool(t, other, "sessions_list", {}),
    ];
    return [
      ...answers.map((each) => /Walrus/.test(JSON.stringify(each))),
      !!room.read("MEMORY.md"),
    ];
  };
  expect(await traces()).toEqual(Array(7).fill(true));
  const stream = await ben.watch("sessions.events", {});

  await bin(ana, key);

  expect(await traces()).toEqual(Array(7).fill(false));
  await expect.poll(() => JSON.stringify(stream.events)).toContain("session.removed");
  stream.close();
  const [item] = await binned(ana);
  expect(item).toMatchObject({ binnedBy: "ana", session: { key, label: "Walrus" } });
  for (const each of [key, item.key])
    await expect(root.row(each)).rejects.toMatchObject(refusal("NOT_FOUND"));
  expect([await binned(ben), await binned(root)]).toEqual([[], []]);
  expect(await binned(root, { everyone: true })).toHaveLength(1);
  const reader = await ana.token("operator.read");
  for (const who of [ben, reader])
    for (const act of ["restore", "purge"])
      expect((await who.api.bin[act].mutate({ keys: [item.key] })).done).toEqual([]);

  await t.restart();
  expect((await ana.api.bin.restore.mutate({ keys: [key] })).done).toEqual([key]);
  expect(await traces()).toEqual(Array(7).fill(true));
  expect(await ben.entries(key)).toEqual(entries);
  expect(await ana.say(key, "Back")).toMatchObject({ status: "ok" });
});

test.each(["by hand", "after 30 days"])(
  "deleted for good %s, nothing is left of a thread, its archives or its sub-agent",
  async (how) => {
    const { t, ana, key } = await testThread();
    await ana.say(key, "marmalade");
    await ana.say(key, "/new");
    await ana.say(key, "more marmalade");
    await callTool(t, key, "sessions_spawn", { task: "Taste the marmalade", fork: true });
    await bin(ana, key);
    await ana.api.bin.restore.mutate({ keys: [key] });
    expect(await ana.api.tasks.list.query()).toMatchObject([{ requesterKey: key }]);
    await bin(ana, key);
    expect([await ana.api.tasks.list.query(), (await binned(ana)).length]).toEqual([[], 1]);

    t.clock.advance(29 * DAY);
    await t.gateway.maintenance.sweep();
    expect(onDisk(t, "marmalade")).toBe(true);
    if (how === "by hand") await t.operator.api.bin.purge.mutate({ keys: [key] });
    else {
      t.clock.advance(DAY);
      await t.gateway.maintenance.sweep();
    }
    expect(onDisk(t, "marmalade")).toBe(false);
  },
);

test("a chat in the bin begins afresh, and is restored only once its key is free", async () => {
  const { admin, dm, prompt } = await testBridge();
  const { sessionKey: key } = await dm("1", "kumquat");
  await bin(admin, key);
  const [old] = await binned(admin);
  expect((await dm("1", "quince")).sessionKey).toBe(key);
  expect(prompt()).not.toContain("kumquat");

  const restore = () => admin.api.bin.restore.mutate({ keys: [old.key] });
  expect((await restore()).failed).toMatchObject([{ message: expect.stringContaining("again") }]);
  await bin(admin, key);
  await restore();
  await dm("1", "and now");
  expect(prompt()).toContain("kumquat");
});

test("an incognito thread ends instead, and erasing a person empties their bin", async () => {
  const { t, ana, key } = await testThread();
  await ana.say(key, "marmalade");
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  await t.person("ben");
  for (const each of [key, await ana.thread({ incognito: true })]) await bin(ana, each);
  expect([(await binned(ana)).length, onDisk(t, "marmalade")]).toEqual([1, true]);
  await t.operator.api.users.erase.mutate({ username: "ana", handOverTo: "ben" });
  expect(onDisk(t, "marmalade")).toBe(false);
});

test.each(["person", "thread"])("a hold on a %s stops deleting and erasing", async (what) => {
  const { t, ana, key } = await testThread();
  const { holds, users, bin: everyones } = (await t.person("root", "admin")).api;
  await ana.say(key, "marmalade");
  const incognito = await ana.thread({ incognito: true });
  const reason = "Case 12";
  if (what === "person") await holds.placeOnPerson.mutate({ username: "ana", reason });
  else {
    const placed = await holds.placeOnSessions.mutate({ keys: [key, incognito], reason });
    expect(placed.done).toEqual([key]);
  }
  await t.restart();
  expect((await ana.row(key)).onHold).toBe(true);
  await expect(ana.api.sessions.delete.mutate({ key })).rejects.toThrow("on hold");
  await ana.api.sessions.delete.mutate({ key: await ana.thread({ incognito: true }) });

  await bin(ana, key);
  expect(await binned(ana)).toMatchObject([{ session: { onHold: true } }]);
  expect((await ana.api.bin.purge.mutate({ keys: [key] })).failed[0].message).toContain("on hold");
  await expect(users.erase.mutate({ username: "ana" })).rejects.toThrow("on hold");
  expect(await users.list.query()).toMatchObject([{ disabled: false }, { disabled: false }]);
  t.clock.advance(40 * DAY);
  await t.gateway.maintenance.sweep();
  expect((await everyones.list.query({ everyone: true })).items).toHaveLength(1);

  const [{ id }] = await holds.list.query();
  await holds.release.mutate({ id });
  await t.gateway.maintenance.sweep();
  expect(onDisk(t, "marmalade")).toBe(false);
});

test("a person on hold cannot have their message in someone else's thread forgotten", async () => {
  const { t, ana, key } = await testThread();
  const ben = await t.person("ben");
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  await ben.say(key, "marmalade");
  const [{ id: entryId }] = await ben.entries(key);
  const { holds } = t.operator.api;
  await holds.placeOnPerson.mutate({ username: "ben", reason: "Case 12" });
  await expect(ben.api.chat.forget.mutate({ key, entryId })).rejects.toThrow("on hold");
  await holds.release.mutate({ id: (await holds.list.query())[0].id });
  expect(await ben.api.chat.forget.mutate({ key, entryId })).toMatchObject({ ok: true });
});
