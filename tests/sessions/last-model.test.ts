import { expect, test } from "vitest";
import { testThread } from "../support/gateway";

const lastModel = async ({ api }) => (await api.gateway.options.query()).lastModel;

test("each way of choosing a model is remembered, for that person alone", async () => {
  const { t, ana, key } = await testThread();
  for (const choose of [
    () => ana.thread({ model: "test/small" }),
    () => ana.api.sessions.patch.mutate({ key, model: "test/small" }),
    () => ana.say(key, "/model small"),
    () => ana.say(key, "/new small"),
  ]) {
    await ana.say(key, "/model main");
    expect(await lastModel(ana)).toBeNull();
    await choose();
    expect(await lastModel(ana)).toBe("test/small");
  }
  await t.restart();
  expect(await ana.row(await ana.thread())).toMatchObject({ model: "test/main" });
  expect(await lastModel(ana)).toBe("test/small");
  expect(await lastModel(await t.person("ben"))).toBeNull();

  t.configure({ models: { providers: { test: { models: [{ id: "main" }] } } } });
  expect(await lastModel(ana)).toBeNull();
});

test("a choice in incognito is not remembered, and does not erase the last one", async () => {
  const { ana } = await testThread();
  const key = await ana.thread({ incognito: true, model: "test/small" });
  expect(await lastModel(ana)).toBeNull();
  await ana.thread({ model: "test/small" });
  await ana.api.sessions.patch.mutate({ key, model: "test/main" });
  await ana.say(key, "/model default");
  expect(await lastModel(ana)).toBe("test/small");
});
