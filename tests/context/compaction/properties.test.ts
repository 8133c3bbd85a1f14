import fc from "fast-check";
import { expect, test } from "vitest";
import { testGateway } from "../../support/gateway";
import { compactionsOf, lastTurnRequest, seed, settled } from "../../support/long-chat";
import { untidyHistory } from "../../support/transcripts";

// The scripted model rejects a request that is malformed or over its window, as providers do.
test.each(["openai-completions", "anthropic-messages"])(
  "over %s, any history at any window gives requests that are well formed and fit",
  async (api) => {
    const windows = { main: 0 };
    const t = await testGateway({ api, model: { windows } });
    const ana = await t.person("ana");
    let compactions = 0;

    const settings = fc.record({
      contextWindow: fc.oneof(fc.constant(4096), fc.integer({ min: 4096, max: 40_000 })),
      mode: fc.constantFrom("off", "batch", "cache-ttl"),
      truncateAfterCompaction: fc.boolean(),
      summarises: fc.boolean(),
    });
    const property = fc.asyncProperty(
      fc.array(untidyHistory, { minLength: 2, maxLength: 2 }),
      settings,
      async (histories, { contextWindow, mode, truncateAfterCompaction, summarises }) => {
        windows.main = contextWindow;
        t.configure({
          models: { providers: { test: { models: [{ id: "main", contextWindow }] } } },
          agents: {
            defaults: { contextPruning: { mode }, compaction: { truncateAfterCompaction } },
          },
        });
        t.model.script(({ isSummary }) => (isSummary && !summarises ? "" : undefined));
        const key = await ana.thread();

        for (const history of histories) {
          await seed(t, key, history);
          t.clock.advance(600_000);
          expect(await ana.say(key, "The request")).toMatchObject({ status: "ok" });
          await settled(t, key);
        }
        expect(t.model.rejected.map(({ reason }) => reason)).toEqual([]);
        expect(lastTurnRequest(t).text).not.toContain("Hmm.");
        compactions += (await compactionsOf(ana, key)).length;
        t.model.requests.length = 0;
      },
    );

    await fc.assert(property, { seed: 7, numRuns: 25, endOnFailure: true });
    expect(compactions).toBeGreaterThan(10);
  },
  120_000,
);
