import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { textOf, toolResult, userMessage } from "../../../server/core/messages";
import { testThread } from "../../support/gateway";
import {
  assistantMessage,
  compaction,
  compactionsOf,
  exchanges,
  failure,
  isTurn,
  lastTurnRequest,
  never,
  noticesOf,
  prose,
  seed,
  settled,
  summaryRequests,
  summaryWith,
} from "../../support/long-chat";

describe.each([false, true])("incognito %s", (incognito) => {
  test("turns go on while the summary is written, and are kept behind it", async () => {
    const { t, ana, key } = await testThread({ window: 80_000, incognito });
    await seed(t, key, exchanges(61, 1000));
    let finish;
    const written = new Promise((resolve) => (finish = resolve));
    t.model.script(({ isSummary }) => (isSummary ? written : undefined));

    for (const word of ["one", "two", "three"]) {
      expect(await ana.say(key, `Meanwhile ${word}`)).toMatchObject({ status: "ok" });
    }
    expect(await compactionsOf(ana, key)).toEqual([]);
    finish(summaryWith("Paint it teal."));
    await settled(t, key);
    await ana.say(key, "And now");

    const { text, tokens } = lastTurnRequest(t);
    expect(text).toMatch(/Paint it teal.*Answer 60.*Meanwhile one.*Meanwhile three.*And now/s);
    expect(text).not.toContain("Question 0:");
    expect(tokens).toBeLessThan(25_000);
    const entries = await ana.entries(key);
    expect(textOf(entries[0].message)).toContain("Question 0:");
    const [entry] = await compactionsOf(ana, key);
    expect(entry).toMatchObject({ reason: "threshold", model: "test/main" });
    expect(entry.tokensBefore).toBeGreaterThan(60_000);
    expect(Math.abs(entry.tokensAfter - tokens)).toBeLessThan(0.1 * tokens);
    expect(await ana.row(key)).toMatchObject({ compactionCount: 1 });
    expect(await noticesOf(ana, key)).toEqual([]);
    expect(t.logs.join("")).toMatch(
      /embedded run auto-compaction start.*embedded run auto-compaction complete/s,
    );
  });

  test("recall finds a compacted message, and pages it back byte for byte", async () => {
    const { t, ana, key } = await testThread({ window: 16_000, incognito });
    const original = `The  quokka\r\n\tsaid “ığdır” 😀 ${prose(3000)} end`;
    await seed(t, key, [userMessage(original), ...exchanges(3, 100)]);
    await ana.api.sessions.compact.mutate({ key });

    let [entryId, recalled] = ["", ""];
    const recall = (input) => ({ toolCalls: [{ name: "recall", arguments: input }] });
    t.model.script(({ messages }) => {
      const { role, text } = messages.at(-1);
      if (role === "user") return recall({ query: "quokka said" });
      if (!entryId)
        return recall({ entryId: (entryId = /\[(\w+) user [^\]]*\] The/.exec(text)[1]) });
      const [, page = text, offset] =
        /^(.*)\n\[\d+ more characters: continue with offset (\d+)\]$/s.exec(text) ?? [];
      recalled += page;
      return offset ? recall({ entryId, offset: Number(offset) }) : "Found it.";
    });

    expect(await ana.say(key, "What did it say?")).toMatchObject({ reply: "Found it." });
    expect(recalled).toBe(original);
  });
});

test.each([
  ["strict", 50],
  ["off", 0],
])(
  "with identifierPolicy %s, ten forgetful summaries leave %i of 50 identifiers",
  async (identifierPolicy, left) => {
    const { t, ana, key } = await testThread({
      window: 80_000,
      config: compaction({ identifierPolicy }),
    });
    const identifiers = Array.from({ length: 10 }, (_, i) => [
      randomUUID(),
      `https://wiki.example.org/page/${i}?rev=7`,
      `/srv/app${i}/config.yaml`,
      `OPS-${4100 + i}`,
      `db${i}.internal:5432`,
    ]);
    for (const some of identifiers) await ana.say(key, `Please note ${some.join(", and also ")}.`);
    await ana.say(key, "/pin The launch is on a Thursday");

    for (let round = 0; round < 10; round++) {
      await seed(t, key, exchanges(10, 6000));
      await ana.say(key, "Go on");
      await settled(t, key);
    }
    await ana.say(key, "What were they?");

    expect((await ana.row(key)).compactionCount).toBeGreaterThanOrEqual(10);
    const { text } = lastTurnRequest(t);
    expect(identifiers.flat().filter((identifier) => text.includes(identifier))).toHaveLength(left);
    expect(text).toContain("The launch is on a Thursday");
    expect(t.model.rejected).toEqual([]);
  },
);

test("a long tool loop in a small window keeps its request, word for word and after the summary", async () => {
  const { t, ana, key } = await testThread({ window: 8192 });
  await seed(t, key, [userMessage(`zebra ${prose(5000)}`), ...exchanges(1, 20)]);
  const [{ id: entryId }] = await ana.entries(key);
  const request = `Now   do the second task, with care. ${prose(200)}`;
  let calls = 0;
  t.model.script((asked) => {
    if (!isTurn(asked)) return undefined;
    const toolCalls = [0, 1, 2].map(() => ({ id: "same", name: "recall", arguments: { entryId } }));
    return ++calls > 10 ? "Finished." : { toolCalls };
  });

  expect(await ana.say(key, request)).toMatchObject({ reply: "Finished." });

  expect(t.model.rejected).toEqual([]);
  expect((await ana.row(key)).compactionCount).toBeGreaterThan(1);
  for (const { messages } of t.model.requests.filter(isTurn)) {
    expect(messages.findLast(({ role }) => role === "user").text.endsWith(request)).toBe(true);
  }
});

test("history three times the window, with one giant message, is summarised in pieces", async () => {
  const { t, ana, key } = await testThread({ window: 8192 });
  const giant = `FIRSTWORD ${prose(10_000)} LASTWORD`;
  await seed(t, key, [userMessage(giant), ...exchanges(30, 500)]);
  t.model.script(({ isSummary }) =>
    isSummary ? summaryWith(`piece-${summaryRequests(t).length}.`) : undefined,
  );

  expect(await ana.say(key, "Hello")).toMatchObject({ status: "ok" });

  const pieces = summaryRequests(t);
  expect(pieces.length).toBeGreaterThan(4);
  expect(pieces.map((piece) => piece.text).join()).toMatch(/FIRSTWORD.*LASTWORD.*Answer 20/s);
  expect(pieces[2].text).toContain("piece-2.");
  expect(t.model.rejected).toEqual([]);
});

test("switching to a smaller model compacts before the call", async () => {
  const { t, ana, key } = await testThread();
  await seed(t, key, exchanges(30, 1000));
  await ana.say(key, "On the big one");
  await ana.say(key, "/model small");

  expect(await ana.say(key, "On the small one")).toMatchObject({ status: "ok" });
  expect(lastTurnRequest(t).model).toBe("small");
  expect(t.model.rejected).toEqual([]);
});

test("the count after a compaction is not overwritten by a reply to the request before it", async () => {
  const { t, ana, key } = await testThread({ window: 80_000 });
  await seed(t, key, exchanges(61, 1000));
  t.model.script((asked) => (isTurn(asked) ? { text: "Late.", hold: settled(t, key) } : undefined));
  await ana.say(key, "Hi");
  expect(await ana.row(key)).toMatchObject({ compactionCount: 1 });
  expect((await ana.row(key)).totalTokens).toBeLessThan(25_000);
});

test.each([
  ["Chinese", "长江是中国最长的河流，流经十一个省。"],
  ["Turkish", "Sıkıştırılmış görüşmeyi çoğaltıp öğreneceğiz. "],
  ["emoji", "😀🎉👍🏽"],
])("%s against a model that counts a token a character is never rejected", async (_, words) => {
  const countTokens = (text) => text.replace(/[ -~\n]{4}/g, "x").length;
  const { t, ana, key } = await testThread({ window: 8192, model: { countTokens } });
  for (let i = 0; i < 20; i++) {
    expect((await ana.say(key, words.repeat(900 / words.length))).status).toBe("ok");
  }
  expect((await ana.row(key)).compactionCount).toBeGreaterThan(0);
  expect(t.model.rejected).toEqual([]);
});

test("a message that cannot fit is refused without a summariser, and the chat goes on", async () => {
  const { t, ana, key } = await testThread({ window: 8192 });
  expect((await ana.say(key, prose(9000))).error).toMatch(/one message can have/);
  expect(t.model.requests).toEqual([]);
  expect(await ana.say(key, "Shorter, then")).toMatchObject({ status: "ok" });
});

test("a window that the system prompt and tools fill is named, and no summariser is called", async () => {
  const { t, ana, key } = await testThread({ window: 1400 });
  await seed(t, key, exchanges(4, 400));
  expect((await ana.say(key, "Hi")).error).toMatch(/The system prompt and tools take/);
  expect(t.model.requests).toEqual([]);
});

test("switched off, nothing is compacted until the window is full", async () => {
  const { t, ana, key } = await testThread({
    window: 16_000,
    config: compaction({ enabled: false }),
  });
  await seed(t, key, exchanges(13, 1000));
  await ana.say(key, "Past the threshold");
  await settled(t, key);
  expect(await compactionsOf(ana, key)).toEqual([]);

  await seed(t, key, exchanges(4, 1000));
  expect(await ana.say(key, "Past the window")).toMatchObject({ status: "ok" });
  expect(await compactionsOf(ana, key)).toMatchObject([{ reason: "overflow" }]);
});

test("the byte guard compacts once before the run, whatever the context's size", async () => {
  const { t, ana, key } = await testThread({
    config: compaction({ maxActiveTranscriptBytes: "8kb" }),
  });
  await seed(t, key, exchanges(10, 300));
  for (const text of ["One", "Two", "Three"]) await ana.say(key, text);
  expect(t.model.requests.find(isTurn).text).toContain("## Decisions");
  expect(await compactionsOf(ana, key)).toMatchObject([{ reason: "bytes" }]);
});

test.each([
  ["/verbose on", {}, ["Verbose: on", "🧹 Auto-compaction complete"]],
  ["Hi", { notifyUser: true }, ["🧹 Compacting context…", "🧹 Auto-compaction complete"]],
])("after %s with %j, people are told and the model is not", async (first, settings, notices) => {
  const { t, ana, key } = await testThread({ window: 16_000, config: compaction(settings) });
  await ana.say(key, first);
  await seed(t, key, exchanges(15, 1000));
  await ana.say(key, "Go on");
  await ana.say(key, "And on");
  expect(await noticesOf(ana, key)).toEqual(notices);
  expect(lastTurnRequest(t).text).not.toContain("🧹");
});

test.each([
  [false, []],
  [true, ["🧹 Compacting context…", expect.stringMatching(/^🧹 Compaction failed.*intact/)]],
])("with notifyUser %s, a failed compaction leaves the notices %j", async (notifyUser, notices) => {
  const config = compaction({ notifyUser, maxActiveTranscriptBytes: "2kb" });
  const { t, ana, key } = await testThread({ config });
  await seed(t, key, exchanges(4, 300));
  t.model.script(({ isSummary }) => (isSummary ? failure(401, "No") : undefined));
  expect(await ana.say(key, "Go on")).toMatchObject({ status: "ok" });
  expect(await noticesOf(ana, key)).toEqual(notices);
});

test("pruning changes the request, and neither the store nor a later request", async () => {
  const pruning = (mode) => ({ agents: { defaults: { contextPruning: { mode } } } });
  const { t, ana, key } = await testThread({ window: 32_000, config: pruning("batch") });
  const call = { type: "toolCall", id: "call", name: "read", arguments: {} };
  const output = prose(5000);
  await seed(t, key, [
    userMessage("Read it"),
    assistantMessage([call], { stopReason: "toolUse" }),
    toolResult(call, output, false),
    ...exchanges(3, 20),
  ]);

  await ana.say(key, "Pruned");
  expect(lastTurnRequest(t).text).not.toContain(output);
  expect(textOf((await ana.entries(key))[2].message)).toBe(output);
  t.configure(pruning("off"));
  await ana.say(key, "Whole");
  expect(lastTurnRequest(t).text).toContain(output);
});

test("signed reasoning is replayed unchanged, but not past a compaction or to another model", async () => {
  const config = compaction({ keepRecentTokens: 500 });
  const { t, ana, key } = await testThread({ api: "anthropic-messages", config });
  t.model.script(({ isSummary }) => (isSummary ? undefined : { thinking: "Musing.", text: "So." }));
  const replayed = async (text) => {
    await ana.say(key, text);
    return lastTurnRequest(t).messages.filter((message) => message.thinking).length;
  };

  await replayed(prose(1000));
  expect(await replayed("Second")).toBe(1);
  await ana.say(key, "/compact");
  expect(await replayed("Third")).toBe(0);
  expect(await replayed("Fourth")).toBe(1);
  await ana.say(key, "/model small");
  expect(await replayed("Fifth")).toBe(0);
  expect(summaryRequests(t)[0].text).not.toContain("Musing");
  expect(t.model.rejected).toEqual([]);
});

test("long reasoning that is replayed counts towards the window", async () => {
  const { t, ana, key } = await testThread({ api: "anthropic-messages", window: 8192 });
  t.model.script((asked) => (isTurn(asked) ? { thinking: prose(2500), text: "So." } : undefined));
  for (let i = 0; i < 6; i++) await ana.say(key, prose(300, i));
  expect(t.model.requests.some(({ messages }) => messages.some((m) => m.thinking))).toBe(true);
  expect(t.model.rejected).toEqual([]);
});

test("a hung summariser blocks neither other sessions nor /stop", async () => {
  const { t, ana, key } = await testThread({ window: 16_000 });
  await seed(t, key, exchanges(20, 1000));
  t.model.script(({ isSummary }) => (isSummary ? never : undefined));
  const asked = t.model.nextRequest();
  const waiting = ana.say(key, "Stuck");
  await asked;

  expect(await ana.say(await ana.thread(), "Elsewhere")).toMatchObject({ status: "ok" });
  expect(await ana.say(key, "/stop")).toMatchObject({ reply: "Stopped." });
  expect(await waiting).toMatchObject({ status: "aborted" });
  expect(await compactionsOf(ana, key)).toEqual([]);
});

test("pins that outgrow a smaller model are named, and unpinning frees the chat", async () => {
  const { ana, key } = await testThread();
  await ana.say(key, `/pin ${prose(7000)}`);
  await ana.say(key, "/model small");
  expect((await ana.say(key, "Hi")).error).toMatch(/pinned facts take .*\/unpin/);
  await ana.say(key, "/unpin 1");
  expect(await ana.say(key, "Hi")).toMatchObject({ status: "ok" });
});
