import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { startCollector } from "../support/collector";
import { testThread } from "../support/gateway";
import { failure } from "../support/long-chat";

const isLoaded = () =>
  Object.keys(createRequire(import.meta.url).cache).some((file) => file.includes("sdk-trace"));

test("once configured, turns reach a collector with no content and nothing that names a thread in incognito", async () => {
  const collector = await startCollector();
  const { t, ana, key } = await testThread();
  await ana.say(key, "Before");
  expect(isLoaded()).toBe(false);

  t.configure({ tracing: { endpoint: collector.endpoint, headers: { "x-key": "open" } } });
  const replies = [
    {
      toolCalls: ["list", "zq-invented"].map((name) => ({ name, arguments: { path: "zq-path" } })),
    },
    { text: "zq-reply", usage: { input: 900, cached: 800, output: 7 } },
    failure(401, "Invalid API key zq-error"),
  ];
  t.model.script(() => replies.shift());
  await ana.say(key, "zq-question");
  const hidden = await ana.thread({ incognito: true });
  await ana.say(hidden, "zq-secret");
  const [durable, incognito] = [await ana.row(key), await ana.row(hidden)];
  await t.restart();

  expect(isLoaded()).toBe(true);
  const spans = collector.spans();
  const [first, second] = spans.filter(({ parentId }) => !parentId);
  const below = ({ id }) => spans.filter(({ parentId }) => parentId === id);
  expect(first).toMatchObject({
    name: "invoke_agent main",
    startMs: t.clock.now(),
    failed: false,
    attributes: { "gen_ai.conversation.id": durable.sessionId },
  });
  expect(below(first).map(({ name }) => name)).toEqual([
    ...["queue", "chat main", "execute_tool list", "execute_tool unknown", "chat main"],
  ]);
  expect(below(first).at(-1).attributes).toMatchObject({
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "test",
    "gen_ai.request.model": "main",
    "gen_ai.response.finish_reasons": ["stop"],
    "gen_ai.usage.input_tokens": 900,
    "gen_ai.usage.cache_read.input_tokens": 800,
    "gen_ai.usage.output_tokens": 7,
  });
  expect(second.failed).toBe(true);
  expect(below(second).at(-1)).toMatchObject({
    failed: true,
    attributes: { "error.type": "auth" },
  });
  expect(collector.text()).toContain(durable.sessionId);
  for (const text of ["zq-", key, hidden.split(":").at(-1), incognito.sessionId]) {
    expect(collector.text()).not.toContain(text);
  }
});

test("a collector that refuses costs no turn, and is logged", async () => {
  const { endpoint } = await startCollector();
  const { t, ana, key } = await testThread({ config: { tracing: { endpoint } } });
  expect(await ana.say(key, "Hello")).toMatchObject({ status: "ok" });
  await t.restart();
  expect(t.logs.join()).toContain("traces not sent");
});
