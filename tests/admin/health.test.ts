import { once } from "node:events";
import http from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { testBridge } from "../support/bridge";
import { testThread } from "../support/gateway";

test("a model's health is that of its latest call, with its present key", async () => {
  const { t, ana, key } = await testThread();
  const health = () => t.operator.api.gateway.health.query();
  expect((await health()).primary).toEqual({ ref: "test/main", last: null });

  const body = { error: { message: "Incorrect API key, for the prompt about quaggas" } };
  t.model.script(() => ({ error: { status: 401, body } }));
  expect((await ana.say(key, "Hello")).error).toContain("quaggas");
  expect((await health()).primary.last).toMatchObject({ cause: "refused the API key" });
  expect(JSON.stringify(await health())).not.toContain("quaggas");

  t.configure({ agents: { defaults: { model: "test/small" } } });
  expect(await health()).toMatchObject({
    primary: { ref: "test/small", last: null },
    failingModels: [{ ref: "test/main" }],
  });

  t.configure({ models: { providers: { test: { apiKey: "another" } } } });
  t.model.script(() => "Hi.");
  await ana.say(key, "Hello");
  expect(await health()).toMatchObject({ primary: { last: { cause: null } }, failingModels: [] });
});

test("a bridge is as its last reply found it, and a resent reply is listed until it arrives", async () => {
  let status = 404;
  const server = http.createServer((_, response) => {
    response.writeHead(status, { connection: "close" }).end();
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const callbackUrl = `http://127.0.0.1:${port}`;
  const { t, admin } = await testBridge({ channels: { bridge: { callbackUrl } } });
  const { outbox } = t.gateway.channels;
  const bridge = async () => (await admin.api.channels.list.query())[0];
  await expect.poll(bridge).toMatchObject({ untried: true });

  const route = { channel: "bridge", accountId: "default", to: "1" };
  await outbox.post({ id: "reply", key: null, route, text: "news" });
  await outbox.idle();
  await once(server.close(), "close");
  await admin.api.channels.settle.mutate({ id: "reply", resend: true });
  const refused = expect.stringContaining("ECONNREFUSED");
  await expect
    .poll(() => admin.api.channels.undelivered.query(), { timeout: 20_000 })
    .toMatchObject([{ status: "pending", cause: refused }]);
  expect(await bridge()).toMatchObject({ state: "unreachable", cause: refused });

  status = 200;
  await once(server.listen(port, "127.0.0.1"), "listening");
  await outbox.idle();
  expect(await bridge()).toEqual({ id: "bridge", type: "http", state: "connected" });
  expect(await admin.api.channels.undelivered.query()).toEqual([]);
});
