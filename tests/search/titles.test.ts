import { expect, test } from "vitest";
import { testThread } from "../support/gateway";

const found = async ({ api }, query: string, limit?: number) =>
  (await api.sessions.searchTitles.query({ query, limit })).sessions.map(({ label }) => label);

test("a title is found behind hundreds of newer ones, archived, and without its accents", async () => {
  const { t, ana, key } = await testThread();
  await ana.api.sessions.patch.mutate({ key, label: "Şehir planı", archived: true });
  await ana.thread({ label: "Plan" });
  t.clock.advance(1000);
  for (let i = 0; i < 520; i++) await ana.thread({ label: `Plan ${i}` });
  t.clock.advance(1000);
  await ana.thread({ label: "Newest plan" });

  expect(await found(ana, "PLANI sehir")).toEqual(["Şehir planı"]);
  expect(await found(ana, "plan", 2)).toEqual(["Plan", "Newest plan"]);
  expect(await found(ana, " ")).toEqual([]);
});

test("only the titles of one's own list are found", async () => {
  const { t, ana } = await testThread();
  const [ben, admin] = [await t.person("ben"), await t.person("cleo", "admin")];
  await ana.thread({ label: "Zebra private" });
  await ana.thread({ label: "Zebra incognito", incognito: true });
  const key = await ana.thread({ label: "Zebra shared" });
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });

  expect(await found(ana, "zebra")).toHaveLength(3);
  expect(await found(ben, "zebra")).toEqual(["Zebra shared"]);
  expect(await found(admin, "zebra")).toEqual(["Zebra shared"]);
});
