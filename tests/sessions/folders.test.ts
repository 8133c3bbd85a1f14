import { omit } from "es-toolkit";
import { expect, test } from "vitest";
import { sessionNotFound } from "../../server/core/errors";
import { readFiles } from "../support/folders";
import { refusal, testThread } from "../support/gateway";

const keysIn = async ({ api }, folderId: string | null, filter = {}) =>
  (await api.sessions.list.query({ folderId, ...filter })).sessions.map(({ key }) => key);

test("folders are each person's own, also for a thread that they share", async () => {
  const { t, ana, key } = await testThread();
  const [ben, root] = [await t.person("ben", "viewer"), await t.person("root", "admin")];
  await ana.api.sessions.patch.mutate({ key, visibility: "team-read" });
  const feeds = [await ana.watch("sessions.events"), await ben.watch("sessions.events")];
  const hers = await ana.api.folders.create.mutate({ name: " Work " });
  await ana.api.folders.move.mutate({ keys: [key], folderId: hers.id });
  await ana.api.sessions.patch.mutate({ key, label: "Later" });
  for (const feed of feeds) await feed.until("session.changed").then(feed.close);
  const heard = feeds.map(({ events }) => events.some(({ type }) => type === "folders.changed"));
  expect(heard).toEqual([true, false]);
  expect([await keysIn(ana, hers.id), await keysIn(ana, null)]).toEqual([[key], []]);

  for (const other of [ben, root]) {
    const { list, rename, move, delete: remove } = other.api.folders;
    expect([await list.query(), await keysIn(other, hers.id)]).toEqual([[], []]);
    expect(await keysIn(other, null)).toContain(key);
    for (const attempt of [
      () => rename.mutate({ id: hers.id, name: "Mine" }),
      () => move.mutate({ keys: [key], folderId: hers.id }),
      () => remove.mutate({ id: hers.id }),
    ]) {
      await expect(attempt()).rejects.toMatchObject(refusal("NOT_FOUND"));
    }
  }

  const his = await ben.api.folders.create.mutate({ name: "Work" });
  await ben.api.folders.move.mutate({ keys: [key], folderId: his.id });
  await expect(ana.api.folders.create.mutate({ name: "work" })).rejects.toThrow("already have");
  await ana.api.folders.delete.mutate({ id: hers.id });
  expect([await keysIn(ana, null), await keysIn(ben, his.id)]).toEqual([[key], [key]]);
  await ana.api.sessions.patch.mutate({ key, visibility: "private" });
  expect(await keysIn(ben, his.id)).toEqual([]);

  const onDisk = () => JSON.stringify(readFiles(t.dir)).includes(his.id);
  expect(onDisk()).toBe(true);
  await root.api.users.erase.mutate({ username: "ben" });
  expect(onDisk()).toBe(false);
});

test("moving an incognito thread to a folder changes no file, as moving another does", async () => {
  const { t, ana, key } = await testThread({ incognito: true });
  const durable = await ana.thread();
  const { id: folderId } = await ana.api.folders.create.mutate({ name: "Work" });
  // Readers move their marks in the index of SQLite's log.
  const files = () => omit(readFiles(t.dir), ["tacet.sqlite-shm"]);
  const before = files();
  await ana.api.folders.move.mutate({ keys: [key], folderId });
  expect(await keysIn(ana, folderId)).toEqual([key]);
  expect(files()).toEqual(before);
  await ana.api.folders.move.mutate({ keys: [durable], folderId });
  expect(files()).not.toEqual(before);

  await t.restart();
  expect(await keysIn(ana, folderId)).toEqual([durable]);
});

test("several threads are moved, archived and deleted, each by its own rights", async () => {
  const { t, ana, key } = await testThread();
  const ben = await t.person("ben");
  const [second, shared, hidden] = [await ana.thread(), await ben.thread(), await ben.thread()];
  await ben.api.sessions.patch.mutate({ key: shared, visibility: "team" });
  const keys = [key, shared, hidden, second, key];
  const missing = { key: hidden, message: sessionNotFound().message };
  const own = {
    done: [key, second],
    failed: [{ key: shared, message: expect.stringContaining("owner") }, missing],
  };

  const { id: folderId } = await ana.api.folders.create.mutate({ name: "Work" });
  await ana.api.folders.move.mutate({ keys: [key], folderId });
  expect(await ana.api.folders.move.mutate({ keys, folderId })).toEqual({
    done: [key, shared, second],
    failed: [missing],
    from: { [key]: folderId, [shared]: null, [second]: null },
  });
  expect(await ana.api.sessions.archiveMany.mutate({ keys })).toEqual(own);
  expect(await keysIn(ana, folderId, { archived: true })).toHaveLength(2);
  expect(await ana.api.sessions.deleteMany.mutate({ keys })).toEqual(own);
  expect(await keysIn(ana, folderId, { archived: true })).toEqual([]);
  expect(await keysIn(ben, null)).toHaveLength(2);

  const tooMany = { keys: Array(201).fill(shared) };
  await expect(ben.api.sessions.deleteMany.mutate(tooMany)).rejects.toThrow("at most 200");
  const reader = await ben.token("operator.read");
  expect((await reader.api.sessions.deleteMany.mutate({ keys: [hidden] })).done).toEqual([]);
});
