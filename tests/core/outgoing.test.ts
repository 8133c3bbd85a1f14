import { Readable } from "node:stream";
import { Agent } from "undici";
import timers from "undici/lib/util/timers.js";
import { expect, test } from "vitest";
import { LIMITS } from "../../server/core/limits";
import { fetchModel } from "../../server/models/http";
import { testThread } from "../support/gateway";
import { startFake } from "../support/platforms/fake";

/** Moves undici's own clock. Its first tick only starts a timer. */
const halfAnHour = () => [0, 1_800_000].forEach((ms) => timers.tick(ms));

test("a model may be silent for longer than fetch would wait", async () => {
  const waiting = [];
  const server = await startFake(({ response }) => (waiting.push(response), server.changed()));
  const usual = fetch(server.url, { dispatcher: new Agent() }).catch(({ cause }) => cause.code);
  const patient = fetchModel(server.url);
  await server.until(() => waiting.length === 2);

  halfAnHour();
  expect(await usual).toBe("UND_ERR_HEADERS_TIMEOUT");
  for (const response of waiting) response.write("Still ");
  const text = (await patient).text();
  halfAnHour();
  for (const response of waiting) response.end("here.");
  expect(await text).toBe("Still here.");
});

test("a response without end fails its turn", async () => {
  const comments = Array(LIMITS.responseBytes / 2 ** 16 + 1).fill(`:${" ".repeat(2 ** 16)}\n\n`);
  const server = await startFake(({ response }) =>
    Readable.from(comments).pipe(response, { end: false }),
  );
  const config = { models: { providers: { test: { baseUrl: server.url } } } };
  const { ana, key } = await testThread({ config });
  expect((await ana.say(key, "Hi")).error).toContain("its response had no end");
});
