import { expect, test } from "vitest";
import { testThread } from "../support/gateway";

test("a reply is unread for each person until they read it, which moves nothing up the list", async () => {
  const { t, ana, key } = await testThread();
  const ben = await t.person("ben", "viewer");
  await ana.api.sessions.patch.mutate({ key, visibility: "team-read" });
  const unread = async () => [(await ana.row(key)).unread, (await ben.row(key)).unread];
  expect(await unread()).toEqual([false, false]);

  await ana.say(key, "Hello");
  expect(await unread()).toEqual([true, true]);
  const { updatedAt } = await ana.row(key);
  t.clock.advance(1000);
  await ben.api.chat.markRead.mutate({ key });
  expect(await unread()).toEqual([true, false]);
  expect(await ana.row(key)).toMatchObject({ updatedAt });

  await ana.say(key, "Again");
  expect(await unread()).toEqual([true, true]);
});
