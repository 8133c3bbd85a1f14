import fc from "fast-check";
import { expect, test } from "vitest";
import { testGateway } from "../support/gateway";
import { compaction, isTurn, prose, summaryWith } from "../support/long-chat";

/** Every message holds one mark, which the ledger takes for an identifier. */
const marksIn = (text: string) => text.match(/MARK-\d{4}/g) ?? [];

const steps = fc.array(
  fc.record({
    kind: fc.oneof(
      { weight: 6, arbitrary: fc.constant("send") },
      { weight: 12, arbitrary: fc.constantFrom("edit", "regenerate", "select", "compact") },
      { weight: 1, arbitrary: fc.constant("restart") },
    ),
    pick: fc.nat(),
  }),
  { minLength: 12, maxLength: 24 },
);

test.each([false, true])(
  "with truncateAfterCompaction %s, each request is exactly its path",
  async (truncateAfterCompaction) => {
    const config = compaction({ truncateAfterCompaction, keepRecentTokens: 500 });
    const t = await testGateway({ config });
    const ana = await t.person("ana");
    const { chat } = ana.api;
    const seen = { summarised: 0, branched: 0 };
    let count = 1000;
    const text = () => `MARK-${++count} ${prose(100, count)}`;
    t.model.script((request) => {
      if (request.isSummary) return summaryWith([...new Set(marksIn(request.text))].join(" "));
      return isTurn(request) ? text() : "NO_REPLY";
    });

    async function play(script) {
      const key = await ana.thread();
      // The same conversation, kept the plain way: each message knows the marks above it.
      const nodes = [];
      let path = [];

      async function turn(request, above, ask) {
        expect(await ask()).toMatchObject({ status: "ok" });
        path = [...above, request];
        const { messages } = t.model.requests.findLast(isTurn);
        const all = marksIn(messages.map((message) => message.text).join(" "));
        expect([...new Set(all)].sort()).toEqual([...path].sort());
        const verbatim = messages.slice(1).flatMap((message) => marksIn(message.text));
        expect(verbatim).toEqual(path.slice(path.length - verbatim.length));
        if (verbatim.length < path.length - 1) seen.summarised++;

        const entries = (await ana.entries(key)).filter(({ type }) => type === "message");
        const [asked, reply] = [entries.at(-2), entries.at(-1)];
        if (!nodes.some((node) => node.path.at(-1) === request)) nodes.push({ id: asked.id, path });
        path = [...path, ...marksIn(JSON.stringify(reply.message.content))];
        nodes.push({ id: reply.id, path });
        if (reply.siblings.length + (asked?.siblings.length ?? 1) > 2) seen.branched++;
      }
      const write = (above, ask) => {
        const message = text();
        return turn(marksIn(message)[0], above, () => ask(message));
      };
      const send = () => write(path, (message) => ana.say(key, message));

      await send();
      for (const { kind, pick } of script) {
        const requests = nodes.filter((node) => node.path.length % 2 === 1);
        const { id: entryId, path: to } = (kind === "edit" ? requests : nodes).at(
          -1 - (pick % requests.length),
        );
        if (kind === "send") await send();
        if (kind === "compact") await ana.api.sessions.compact.mutate({ key });
        if (kind === "restart") await t.restart();
        if (kind === "edit") {
          await write(to.slice(0, -1), (message) =>
            chat.edit.mutate({ key, entryId, message, wait: true }),
          );
        }
        if (kind === "regenerate") {
          const above = to.slice(0, to.length % 2 === 1 ? -1 : -2);
          await turn(to[above.length], above, () =>
            chat.regenerate.mutate({ key, entryId, wait: true }),
          );
        }
        if (kind === "select") {
          await chat.selectVersion.mutate({ key, entryId });
          const leaf = (await ana.entries(key)).findLast(({ type }) => type === "message");
          const wasOnPath = path.includes(to.at(-1));
          const before = path;
          path = leaf ? nodes.find(({ id }) => id === leaf.id).path : path;
          expect(path.slice(0, to.length)).toEqual(to);
          expect(path.length % 2).toBe(0);
          if (wasOnPath) expect(path).toEqual(before);
        }
      }
      await send();
      expect(t.model.rejected).toEqual([]);
      t.model.requests.length = 0;
    }

    await fc.assert(fc.asyncProperty(steps, play), {
      seed: 14,
      numRuns: 12,
      endOnFailure: true,
    });
    expect(Math.min(seen.summarised, seen.branched)).toBeGreaterThan(15);
  },
  120_000,
);
