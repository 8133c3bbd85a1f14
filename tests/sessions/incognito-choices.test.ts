import { expect, test } from "vitest";
import { readFiles } from "../support/folders";
import { refusal, testGateway, testThread } from "../support/gateway";
import { compaction, holds, lastTurnRequest } from "../support/long-chat";

const HOUR = 3_600_000;

test("a person's default outranks the admins', and holds only where incognito is allowed", async () => {
  const t = await testGateway();
  const [ana, ben, root] = [
    await t.person("ana"),
    await t.person("ben"),
    await t.person("root", "admin"),
  ];
  const defaults = () =>
    Promise.all(
      [ana, ben].map(async ({ api }) => (await api.gateway.options.query()).startsIncognito),
    );
  await ana.api.incognito.setDefault.mutate({ on: true });
  expect(await defaults()).toEqual([true, false]);
  await root.api.incognito.setPolicy.mutate({ default: true });
  await ana.api.incognito.setDefault.mutate({ on: false });
  expect(await defaults()).toEqual([false, true]);
  t.configure({ session: { incognito: { allow: "admins" } } });
  expect(await defaults()).toEqual([false, false]);
});

test("its starter keeps all of it, with its files, and the copy outlasts a restart", async () => {
  const config = compaction({ truncateAfterCompaction: true });
  const { t, ana, key } = await testThread({ incognito: true, config });
  const root = await t.person("root", "admin");
  const attachments = [{ name: "pay.txt", data: Buffer.from("quince").toString("base64") }];
  await ana.api.chat.send.mutate({ key, message: "marmalade", attachments, wait: true });
  await ana.api.sessions.compact.mutate({ key });
  await ana.say(key, "And toast");

  await expect(root.api.sessions.keep.mutate({ key })).rejects.toMatchObject(refusal("FORBIDDEN"));
  await root.api.incognito.setPolicy.mutate({ allowKeep: false });
  expect((await ana.row(key)).mayKeep).toBe(false);
  await expect(ana.api.sessions.keep.mutate({ key })).rejects.toThrow(/forbidden keeping/);
  expect(JSON.stringify(readFiles(t.dir))).not.toMatch(/marmalade|quince/);

  await root.api.incognito.setPolicy.mutate({ allowKeep: true });
  const copy = await ana.api.sessions.keep.mutate({ key });
  expect(copy).toMatchObject({ incognito: false, label: "marmalade", compactionCount: 1 });
  expect(await ana.row(key)).toMatchObject({ incognito: true });
  await t.restart();
  const [first] = await ana.entries(copy.key);
  const address = new URLSearchParams({ key: copy.key, id: first.message.content[1].file.id });
  const file = await fetch(`${t.url}/api/files?${address}`, { headers: ana.headers });
  expect(await file.text()).toBe("quince");
  await ana.say(copy.key, "Go on");
  expect(holds(lastTurnRequest(t), "And toast")).toBe(true);
  await expect(ana.api.sessions.keep.mutate({ key: copy.key })).rejects.toThrow(/not incognito/);
});

test("its starter extends it, but not once it has ended", async () => {
  const { t, ana, key } = await testThread({ incognito: true });
  t.clock.advance(23 * HOUR);
  const { expiresAt } = await ana.api.sessions.extend.mutate({ key });
  expect(expiresAt).toBe(t.clock.now() + 24 * HOUR);
  t.clock.advance(23 * HOUR);
  await t.gateway.controls.endIdleIncognito();
  expect((await ana.row(key)).expiresAt).toBe(expiresAt);
  t.clock.advance(HOUR);
  await expect(ana.api.sessions.extend.mutate({ key })).rejects.toMatchObject(refusal("NOT_FOUND"));
});
