import { describe, expect, test } from "vitest";
import { textOf, userMessage } from "../../../server/core/messages";
import { refusal, testThread } from "../../support/gateway";
import {
  assistantMessage,
  compaction,
  compactionsOf,
  exchanges,
  lastTurnRequest,
  seed,
} from "../../support/long-chat";

const outline = (entries) =>
  entries.map((entry) => (entry.message ? textOf(entry.message).split(":")[0] : entry.type));

async function compacted(settings, incognito) {
  const thread = await testThread({
    incognito,
    config: compaction({ keepRecentTokens: 250, ...settings }),
  });
  const { t, ana, key } = thread;
  await seed(t, key, exchanges(3, 200));
  const before = await ana.row(key);
  t.clock.advance(1000);
  await ana.api.sessions.compact.mutate({ key });
  await ana.say(key, "Later");
  const [{ id: entryId }] = await compactionsOf(ana, key);
  return { ...thread, before, entryId };
}

describe.each([false, true])("incognito %s", (incognito) => {
  const all = ["Question 0", "Answer 0", "Question 1", "Answer 1", "Question 2", "Answer 2"];

  test("a branch or a restore is the state just before the compaction", async () => {
    const { t, ana, key, entryId, before } = await compacted({}, incognito);

    const branch = await ana.api.sessions.fork.mutate({ key, entryId });
    expect(branch).toMatchObject({ incognito, compactionCount: 0 });
    expect(outline(await ana.entries(branch.key))).toEqual(all);

    const restored = await ana.api.sessions.restore.mutate({ key, entryId });
    expect(restored.sessionId).not.toBe(before.sessionId);
    expect(outline(await ana.entries(key))).toEqual(all);
    await ana.say(key, "Again");
    expect(lastTurnRequest(t).messages).toHaveLength(7);
  });

  test("a fork from a later message keeps the compaction in force", async () => {
    const { t, ana, key } = await compacted({}, incognito);
    const fork = await ana.api.sessions.fork.mutate({
      key,
      entryId: (await ana.entries(key)).at(-1).id,
    });
    const { totalTokens } = await ana.row(key);
    expect(Math.abs(fork.totalTokens - totalTokens)).toBeLessThan(0.05 * totalTokens);
    await ana.say(key, "Next");
    const original = lastTurnRequest(t).messages;
    await ana.say(fork.key, "Next");
    expect(lastTurnRequest(t).messages).toEqual(original);
  });

  test("a successor holds the summary and the tail, and recall reaches its predecessor", async () => {
    const { t, ana, key, entryId, before } = await compacted(
      { truncateAfterCompaction: true },
      incognito,
    );
    const start = ["Question 2", "Answer 2", "compaction"];

    const row = await ana.row(key);
    expect(row.sessionId).not.toBe(before.sessionId);
    expect(row.sessionStartedAt).toBe(before.sessionStartedAt);
    expect(outline(await ana.entries(key))).toEqual([...start, "Later", "You said"]);
    const earlier = await ana.api.chat.history.query({ key, sessionId: before.sessionId });
    expect(outline(earlier.entries)).toEqual([...all, "compaction"]);

    const branch = await ana.api.sessions.fork.mutate({ key, entryId });
    expect(outline(await ana.entries(branch.key))).toEqual(start);
    await ana.api.sessions.restore.mutate({ key, entryId });
    expect(outline(await ana.entries(key))).toEqual(start);

    const toolCalls = [{ name: "recall", arguments: { entryId: earlier.entries[0].id } }];
    t.model.script(({ messages }) =>
      messages.at(-1).role === "tool" ? messages.at(-1).text : { toolCalls },
    );
    expect((await ana.say(key, "The first?")).reply).toBe(textOf(earlier.entries[0].message));
  });
});

test("a successor leaves out a sender's quick repeats of a long message", async () => {
  const config = compaction({ keepRecentTokens: 150, truncateAfterCompaction: true });
  const { t, ana, key } = await testThread({ config });
  const long = "Long: twenty-four characters or more";
  const from = (id, text) => ({ ...userMessage(text), author: { id, name: id } });
  await seed(t, key, exchanges(2, 800));
  await seed(t, key, [
    from("a", long),
    from("a", long),
    from("b", long),
    from("a", "ok"),
    from("a", "ok"),
  ]);
  t.clock.advance(60_001);
  await seed(t, key, [from("a", long)]);

  await ana.api.sessions.compact.mutate({ key });

  const senders = (await ana.entries(key)).flatMap((entry) => entry.message?.author?.id ?? []);
  expect(senders.join("")).toBe("abaaa");
});

test("an unknown entry is refused", async () => {
  const { ana, key } = await testThread();
  await expect(ana.api.sessions.restore.mutate({ key, entryId: "x" })).rejects.toMatchObject(
    refusal("NOT_FOUND"),
  );
});

test("a successor keeps a repeat until it is answered, and roles still alternate after", async () => {
  const config = compaction({ truncateAfterCompaction: true, keepRecentTokens: 200 });
  const { t, ana, key } = await testThread({ window: 16_000, config });
  const request = "Please go on with the next step";
  const asked = { ...userMessage(request), author: { id: ana.actor.personId, name: "ana" } };
  const steps = ["One.", "Two."].flatMap((text) => [asked, assistantMessage(text)]);
  await seed(t, key, [...exchanges(15, 1000), ...steps]);

  await ana.say(key, request);

  const said = lastTurnRequest(t).messages.map(({ text }) => text);
  expect(said.slice(-5)).toEqual([request, "One.", "(Go on.)", "Two.", request]);
});
