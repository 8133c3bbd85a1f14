import { expect, test, vi } from "vitest";
import { testThread } from "../support/gateway";

test("incognito forks that do not fit write nothing", async () => {
  const config = { session: { incognito: { maxBytesPerUser: "100kb" } } };
  const { t, ana, key } = await testThread({ incognito: true, config });
  t.model.script(() => "Noted.");
  await ana.say(key, "Hello");
  const { id: entryId } = (await ana.entries(key)).at(-1);
  await ana.say(key, "word ".repeat(8000));
  const stage = vi.spyOn(t.gateway.stores.memory.staging, "stage");

  const forks = Array.from({ length: 30 }, () => ana.api.sessions.fork.mutate({ key }));
  const refusals = (await Promise.allSettled(forks)).flatMap(({ reason }) => reason?.message ?? []);

  expect(refusals).toHaveLength(29);
  expect(refusals[0]).toContain("session.incognito.maxBytesPerUser");
  expect(stage).toHaveBeenCalledTimes(1);
  expect(await ana.api.sessions.fork.mutate({ key, entryId })).toMatchObject({ incognito: true });
});
