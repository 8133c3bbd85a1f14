import { expect, test } from "vitest";
import { testGateway } from "../../support/gateway";

/** A predefined provider at an address of its own, which threads, a job and settings have chosen. */
async function setUp() {
  const t = await testGateway();
  const ref = "openai/own";
  const provider = { api: "openai-completions", baseUrl: t.model.url };
  t.configure({
    models: {
      providers: { openai: { ...provider, models: [{ id: "own", params: { top_k: 5 } }] } },
    },
    agents: {
      defaults: {
        model: { primary: ref, fallbacks: ["test/main"] },
        models: { [ref]: { alias: "ours" } },
        compaction: { model: "ours", memoryFlush: { model: "test/small" } },
        heartbeat: { model: ref },
      },
      entries: { main: {}, coder: { model: "own" } },
    },
  });
  const ana = await t.person("ana");
  const { models, cron } = t.operator.api;
  const keys = [
    await ana.thread({ model: ref, label: "Private plans" }),
    await ana.thread({ model: ref, incognito: true }),
    await ana.thread({ model: "test/small" }),
  ];
  const schedule = { kind: "every", everyMs: 3_600_000 };
  const job = await cron.add.mutate({ name: "Digest", message: "Sum up.", schedule, model: ref });
  return {
    ...{ t, ana, keys, job, models },
    save: (...listed) => models.saveProvider.mutate({ id: "openai", ...provider, models: listed }),
    threadModels: () => Promise.all(keys.map(async (key) => (await ana.row(key)).model)),
    jobModel: async () => (await cron.list.query())[0].model,
  };
}

test.for([
  [
    "says what it was",
    [
      { id: "extra", previousId: null },
      { id: "new", previousId: "own" },
    ],
  ],
  ["takes its place", [{ id: "new" }]],
])("everything follows a model to a new id that %s", async ([, listed]) => {
  const { t, ana, keys, save, threadModels, jobModel } = await setUp();
  await save(...listed);

  const ref = "openai/new";
  expect(t.gateway.config().agents).toMatchObject({
    defaults: {
      model: { primary: ref, fallbacks: ["test/main"] },
      models: { [ref]: { alias: "ours" } },
      compaction: { model: ref },
      heartbeat: { model: ref },
    },
    entries: { coder: { model: { primary: ref } } },
  });
  expect([...(await threadModels()), await jobModel()]).toEqual([ref, ref, "test/small", ref]);
  await ana.say(keys[0], "hello");
  expect(t.model.requests).toMatchObject([{ model: "new", body: { top_k: 5 } }]);
});

test("a new model in a removed one's place takes over nothing", async () => {
  const { models, save } = await setUp();
  await save({ id: "new", previousId: null });
  expect(await models.overview.query()).toMatchObject({ primary: "test/main", fallbacks: [] });
});

test("what depends on a provider is listed, without titles, and goes back to its default", async () => {
  const { t, job, models, threadModels, jobModel } = await setUp();
  expect(await models.dependents.query({ id: "openai" })).toEqual({
    threads: 2,
    jobs: [{ id: job.id, name: "Digest" }],
    settings: [
      "agents.defaults.model",
      "agents.entries.coder.model",
      "agents.defaults.compaction.model",
      "agents.defaults.heartbeat.model",
      "agents.defaults.models.openai/own",
    ],
  });

  await models.removeProvider.mutate({ id: "openai" });
  const none = { threads: 0, jobs: [], settings: [] };
  expect(await models.dependents.query({ id: "openai" })).toEqual(none);
  expect(await jobModel()).toBeNull();
  expect(t.gateway.config().agents.defaults.compaction.memoryFlush.model).toBe("test/small");

  // Nor do they return to a provider that is connected under that name later.
  await models.saveProvider.mutate({
    id: "openai",
    api: "openai-responses",
    models: [{ id: "x" }],
  });
  expect(t.gateway.models.find("openai/x")).toBe("openai/x");
  expect(await threadModels()).toEqual(["test/main", "test/main", "test/small"]);
});

test("once a provider with its own address is removed, nothing goes to the public one", async () => {
  const { t, ana, keys, models } = await setUp();
  t.model.script(async () => {
    await models.removeProvider.mutate({ id: "openai" });
    t.model.script(() => "Hi");
    return { toolCalls: [{ name: "recall", arguments: { query: "plans" } }] };
  });
  const underWay = await ana.say(keys[0], "hello");
  expect(underWay.error).toContain("names no configured provider");

  await expect(ana.thread({ model: "openai/own" })).rejects.toThrow("There is no model");
  expect(await ana.say(keys[0], "again")).toMatchObject({ reply: "Hi" });
  expect(t.model.requests.map(({ model }) => model)).toEqual(["own", "main"]);
});
