import { expect, onTestFinished, test } from "vitest";
import { testGateway, testThread } from "../support/gateway";
import { assistantMessage, compactionsOf, exchanges, prose, seed } from "../support/long-chat";
import { isMissing, startLlamaServer } from "../support/programs";
import { call, result } from "../support/transcripts";

test.skipIf(isMissing("llama-server"))(
  "against llama.cpp, a long thread learns the real window and token rate, compacts and goes on",
  async () => {
    const llama = await startLlamaServer({ window: 16_384 });
    onTestFinished(() => llama.close());
    const models = [{ id: "main", contextWindow: 131_072, maxTokens: 32 }];
    const config = { models: { providers: { test: { baseUrl: llama.url, models } } } };
    const { t, ana, key } = await testThread({ config });
    const unanswered = [assistantMessage([call("a"), call("b")]), result("a", prose(300))];
    await seed(t, key, [...exchanges(20, 400), ...unanswered]);

    for (let i = 0; i < 3; i++)
      expect(await ana.say(key, prose(100, i))).toMatchObject({ status: "ok" });

    expect(await ana.row(key)).toMatchObject({ contextTokens: 16_384 });
    expect(t.gateway.models.get("test/main").rate).toBeGreaterThan(2.5);
    expect(await compactionsOf(ana, key)).not.toEqual([]);
    expect((await ana.entries(key)).filter((entry) => entry.type === "message")).toHaveLength(48);
  },
  600_000,
);

test.skipIf(isMissing("llama-server"))(
  "llama.cpp's models are discovered with the window that it serves, and pass the connection test",
  async () => {
    const llama = await startLlamaServer({ window: 4096 });
    onTestFinished(() => llama.close());
    const { models } = (await testGateway()).operator.api;
    const connection = { id: "llama", api: "openai-completions", baseUrl: llama.url };

    const found = await models.discover.mutate(connection);
    expect(found).toEqual({ ok: true, models: [{ id: "tiny.gguf", contextWindow: 4096 }] });

    const draft = { ...connection, models: [{ ...found.models[0], maxTokens: 32 }] };
    expect(await models.test.mutate({ ref: "llama/tiny.gguf", draft })).toMatchObject({ ok: true });
  },
  120_000,
);
