import { once } from "node:events";
import http from "node:http";
import { expect, test, vi } from "vitest";
import { testGateway } from "../support/gateway";

test("a request that outlasts the gateway is cut off, and not answered from a closed store", async () => {
  const t = await testGateway();
  const { headers } = await t.person("ana");
  const request = http.request(`${t.url}/api/trpc/sessions.list`, {
    method: "POST",
    headers: { ...headers, "content-type": "application/json", expect: "100-continue" },
  });
  await once(request, "continue");
  const outcome = once(request, "response").then(
    ([response]) => response.statusCode,
    (error) => error.code,
  );

  const { durable } = t.gateway.stores;
  const close = durable.close.bind(durable);
  vi.spyOn(durable, "close").mockImplementation(async () => {
    await close();
    request.end("{}");
    await outcome;
  });
  await t.restart();
  expect(await outcome).toMatch(/ECONNRESET|EPIPE/);
});
