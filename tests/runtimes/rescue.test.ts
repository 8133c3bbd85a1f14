import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { textBlock, userMessage } from "../../server/core/messages";
import { testGateway, testThread } from "../support/gateway";
import {
  assistantMessage,
  exchanges,
  failure,
  holds,
  noticesOf,
  seed,
  summaryWith,
} from "../support/long-chat";
import { callTool } from "../support/tool-calls";
import { call, result } from "../support/transcripts";
import { pictureUpload } from "../support/uploads";

const rejectPoison = (t, otherwise?) =>
  t.model.script((request) =>
    holds(request, "POISON") ? failure(400, "No") : otherwise?.(request),
  );

describe.each([false, true])("a rejection that nobody has seen (incognito: %s)", (incognito) => {
  async function poisoned() {
    const { t, ana, key } = await testThread({ incognito });
    const script = (answer) =>
      t.model.script((request) =>
        holds(request, "POISON") ? failure(400, "Error 0x7f") : answer?.(request),
      );
    script();
    await ana.say(key, "The walrus is Ingrid.");
    return { t, ana, key, script };
  }

  test("fails its turn in the provider's words, and costs only the message at fault", async () => {
    const { t, ana, key } = await poisoned();
    expect((await ana.say(key, "POISON")).error).toContain("rejected the request: Error 0x7f");
    expect(await noticesOf(ana, key)).toEqual([
      expect.stringMatching(/rejected a message.*left out/),
    ]);

    const before = t.model.requests.length;
    expect(await ana.say(key, "Next")).toMatchObject({ reply: "You said: Next" });
    expect(t.model.requests.slice(before)).toMatchObject([
      { text: expect.stringContaining("Ingrid") },
    ]);
    expect(JSON.stringify(await ana.entries(key))).toContain("POISON");
  });

  test("does not come back through a summary", async () => {
    const { t, ana, key } = await poisoned();
    await ana.say(key, "POISON at /srv/POISON.txt");
    await ana.say(key, "Next");
    const before = t.model.requests.length;
    await ana.say(key, "/compact");

    expect(await ana.say(key, "After")).toMatchObject({ status: "ok" });
    expect((await ana.row(key)).compactionCount).toBe(1);
    expect(t.model.requests.slice(before).filter((request) => holds(request, "POISON"))).toEqual(
      [],
    );
  });

  test("can lie in the model's own last reply", async () => {
    const { ana, key, script } = await poisoned();
    script(() => "POISON");
    await ana.say(key, "Say it");
    script();
    await ana.say(key, "Next");
    expect(await ana.say(key, "And next")).toMatchObject({ status: "ok" });
  });
});

test("a rejected memory file is left out until it is mended", async () => {
  const { t, ana, key } = await testThread();
  await callTool(t, key, "write", { path: "MEMORY.md", content: "POISON" });
  t.model.script((request) => (holds(request, "POISON") ? failure(400, "No") : undefined));
  const fresh = await ana.thread();

  expect(await ana.say(fresh, "Hi")).toMatchObject({ status: "ok" });
  expect(await noticesOf(ana, fresh)).toEqual([expect.stringContaining("MEMORY.md")]);

  await callTool(t, key, "write", { path: "MEMORY.md", content: "Wholesome" });
  await ana.say(fresh, "Again");
  expect(t.model.requests.at(-1).system).toContain("Wholesome");
});

test("a provider that rejects everything costs the conversation nothing", async () => {
  const { t, ana, key } = await testThread();
  await ana.say(key, "One");
  t.model.script(() => failure(400, "Maintenance"));
  expect((await ana.say(key, "Two")).error).toContain("Maintenance");

  t.model.script(() => undefined);
  await ana.say(key, "Three");
  expect(t.model.requests.at(-1).text).toMatch(/One[^]*Two[^]*Three/);
  expect(await noticesOf(ana, key)).toEqual([]);
  expect(t.gateway.models.get("test/main").forms).toEqual([]);
});

test.each([
  ["a 403 from moderation", () => failure(403, "Your input was flagged")],
  [
    "a firewall's page",
    () => ({ error: { status: 400, body: "<html><title>Rejected</title></html>" } }),
  ],
  ["a 413", () => failure(413, "No")],
  ["a 502", () => failure(502, "Provider returned error")],
  ["an error inside the stream", () => ({ streamError: { error: { message: "Policy 7" } } })],
  [
    "a 400 that sounds like a wait",
    () => failure(400, "Held for review, please wait", { "retry-after": "0" }),
  ],
  [
    "a late error",
    ({ maxTokens }) => ({
      text: "So",
      streamError: maxTokens > 16 && { error: { message: "Policy 7" } },
    }),
  ],
  ["an empty answer", () => ({ text: "" })],
  [
    "a late refusal",
    ({ maxTokens }) => ({ text: "Sure, so", finish: maxTokens <= 16 ? "length" : "refusal" }),
  ],
])("after %s over one message, the next is answered", async (_, answer) => {
  const { t, ana, key } = await testThread();
  t.model.script((request) =>
    holds(request, "POISON") ? answer(request) : request.isSummary ? undefined : "Fine.",
  );
  await ana.say(key, "The walrus is Ingrid.");
  expect(await ana.say(key, "POISON")).toMatchObject({ status: "error" });
  expect(await ana.say(key, "Next")).toMatchObject({ reply: "Fine." });
  expect(t.model.requests.at(-1).text).toContain("Ingrid");
});

test.each([
  ["number", ({ messages }) => messages.length > 20],
  ["size", ({ messages }) => messages.map(({ text }) => text).join("").length > 9000],
])("a limit on the %s of messages is met by compacting, and blames none", async (_, offends) => {
  const { t, ana, key } = await testThread();
  t.model.script((request) => (offends(request) ? failure(400, "Error 0x7f") : undefined));
  for (let i = 0; i < 24; i++) {
    expect(await ana.say(key, `Message ${i} ${"word ".repeat(90)}`)).toMatchObject({
      status: "ok",
    });
  }
  expect((await ana.row(key)).compactionCount).toBeGreaterThan(0);
  expect((await ana.entries(key)).filter(({ omits }) => omits)).toEqual([]);
});

test("a limit on the number of tools costs tools, and no message", async () => {
  const { t, ana, key } = await testThread();
  await ana.say(key, "The walrus is Ingrid.");
  t.model.script(({ tools }) => (tools.length > 5 ? failure(400, "Error 0x7f") : undefined));
  expect(await ana.say(key, "Next")).toMatchObject({ status: "ok" });
  expect(t.model.requests.at(-1)).toMatchObject({
    tools: t.model.requests[0].tools.slice(0, 5),
    text: expect.stringContaining("Ingrid"),
  });
  expect(await noticesOf(ana, key)).toEqual([expect.stringMatching(/rejected the tool .* more\./)]);
});

test("a rule on all but the newest message costs only the one at fault", async () => {
  const { t, ana, key } = await testThread();
  t.model.script(({ messages }) =>
    messages.slice(0, -1).some(({ text }) => text === "POISON") ? failure(400, "No") : "Fine.",
  );
  await ana.say(key, "POISON");
  expect(await ana.say(key, "Next")).toMatchObject({ status: "ok" });
  expect(t.model.requests.at(-1).lastUserText).toBe("Next");
});

test("one rejected quote takes neither the summary nor the other quotes along", async () => {
  const { t, ana, key } = await testThread();
  t.model.script(({ isSummary }) => (isSummary ? summaryWith("The walrus is Ingrid") : "Fine."));
  await seed(t, key, [
    userMessage("Never touch the footer"),
    userMessage("POISON is a word"),
    ...exchanges(4, 400),
  ]);
  await ana.say(key, "/compact");
  rejectPoison(t);
  expect(await ana.say(key, "Next")).toMatchObject({ status: "ok" });
  expect(t.model.requests.at(-1).text).toMatch(/Ingrid[^]*footer/);
});

test("a bad image, or a word about images, costs none that was accepted", async () => {
  const { t, ana, key } = await testThread();
  const [good, bad] = [pictureUpload("good"), pictureUpload("a bad one")];
  t.model.script((request) =>
    holds(request, bad.data) || holds(request, "POISON")
      ? failure(400, "Your text or image input was flagged")
      : undefined,
  );
  for (const picture of [good, bad]) {
    await ana.api.chat.send.mutate({ key, message: "See", attachments: [picture], wait: true });
  }
  await ana.say(key, "POISON");
  expect(await ana.say(key, "Next")).toMatchObject({ status: "ok" });
  expect(holds(t.model.requests.at(-1), good.data)).toBe(true);
});

test("what a fallback can answer is not searched, and keeps its question", async () => {
  const model = { primary: "test/main", fallbacks: ["test/small"] };
  const { t, ana, key } = await testThread({ config: { agents: { defaults: { model } } } });
  t.model.script(({ model }) => (model === "main" ? failure(500, "Internal") : undefined));
  expect(await ana.say(key, "Question")).toMatchObject({ reply: "You said: Question" });
  expect(t.model.requests.map(({ model }) => model)).toEqual(["main", "main", "main", "small"]);
});

test("a fallback that is broken too does not keep the session stuck", async () => {
  const model = { primary: "test/main", fallbacks: ["test/small"] };
  const { t, ana, key } = await testThread({ config: { agents: { defaults: { model } } } });
  t.model.script((request) =>
    request.model === "small"
      ? failure(401, "No")
      : holds(request, "POISON")
        ? failure(500, "No")
        : "Fine.",
  );
  expect(await ana.say(key, "POISON")).toMatchObject({ status: "error" });
  expect(await ana.say(key, "Next")).toMatchObject({ reply: "Fine." });
});

test.each([3, 4, 5, 6])(
  "one request that gets through an outage, probe %i, costs nothing",
  async (lucky) => {
    const { t, ana, key } = await testThread();
    t.model.script(({ maxTokens }) =>
      maxTokens === 16 && t.model.requests.filter((each) => each.maxTokens === 16).length === lucky
        ? "Fine."
        : failure(502, "No", { "retry-after": "0" }),
    );
    for (const text of ["One", "Two"])
      expect(await ana.say(key, text)).toMatchObject({ status: "error" });
    expect(t.model.requests.filter(({ maxTokens }) => maxTokens === 16).length).toBeGreaterThan(
      lucky,
    );
    expect(await noticesOf(ana, key)).toEqual([]);
  },
);

test("a limit that one long turn crosses is met by compacting too", async () => {
  const { t, ana, key } = await testThread();
  let steps = 0;
  t.model.script(({ messages, maxTokens, isSummary, system }) => {
    if (messages.length > 20) return failure(400, "Error 0x7f");
    if (isSummary || maxTokens === 16 || system.includes("memory flush")) return undefined;
    return ++steps > 14
      ? "Done."
      : { toolCalls: [{ name: "recall", arguments: { query: `word${steps}` } }] };
  });
  expect(await ana.say(key, "Go")).toMatchObject({ reply: "Done." });
  expect((await ana.row(key)).compactionCount).toBeGreaterThan(0);
});

test("what a refused reply had begun to say is not summarised", async () => {
  const { t, ana, key } = await testThread();
  rejectPoison(t, ({ lastUserText }) =>
    lastUserText === "Bad" ? { text: "Here is POISON", finish: "refusal" } : undefined,
  );
  for (const text of ["One", "Bad", "Next", "/compact"]) await ana.say(key, text);
  expect(JSON.stringify(await ana.entries(key))).toContain("POISON");
  expect((await ana.row(key)).compactionCount).toBe(1);
});

describe("whatever a transcript holds, the second message after it is answered", () => {
  const text = fc.constantFrom(
    "Plain.",
    "",
    " ",
    "half \ud83d",
    "\udc00",
    "nul \0",
    "POISON",
    "<think>POISON",
  );
  const name = fc.constantFrom("read", "functions.read", "x".repeat(240), "", "読む", "POISON");
  const id = fc.constantFrom("a", "", "fc|odd id.1", "y".repeat(90), "POISON");
  const image = fc
    .constantFrom(pictureUpload().data, "POISON", "")
    .map((data) => ({ type: "image", mimeType: "image/png", data }));
  const replay = { anthropic: { signature: "forged" }, google: { thoughtSignature: "forged" } };
  const thought = text.map((thinking) => ({ type: "thinking", thinking, replay }));
  const own = { provider: "test", model: "main" };
  const piece = fc.oneof(
    text.map((said) => [userMessage(said)]),
    image.map((block) => [{ role: "user", content: [block] }]),
    fc
      .tuple(thought, text)
      .map(([block, said]) => [assistantMessage([block, textBlock(said)], own)]),
    fc.tuple(id, text).map(([id, output]) => [result(id, output)]),
    fc.tuple(thought, id, name, text, fc.option(text)).map(([block, id, name, input, output]) => [
      assistantMessage([block, { ...call(id, name, { input }), replay }], {
        ...own,
        stopReason: "toolUse",
      }),
      ...(output === null ? [] : [result(id, output, { toolName: name })]),
    ]),
  );
  /** Rules that Tacet knows nothing of. */
  const rule = fc.constantFrom(
    (request) => holds(request, "POISON"),
    (request) => holds(request, "\ufffd"),
    (request) => holds(request, "image/png"),
    ({ messages }) => messages.some(({ role, text }) => role === "tool" && text.length < 9),
    ({ messages }) =>
      messages.some(({ toolCalls = [] }) => toolCalls.some(({ name }) => name !== "read")),
    ({ messages }) =>
      messages.some(({ role }, i) => role === "user" && messages[i - 1]?.role === "tool"),
    ({ messages }) =>
      messages.some(({ role }, i) => role !== "tool" && messages[i - 1]?.role === role),
  );

  test.each([
    "openai-completions",
    "anthropic-messages",
    "google-generative-ai",
    "openai-responses",
  ])("%s", async (api) => {
    const t = await testGateway({ api });
    const ana = await t.person("ana");
    let rescued = 0;
    const property = fc.asyncProperty(
      fc.array(piece, { minLength: 1, maxLength: 5 }),
      rule,
      async (pieces, offends) => {
        const key = await ana.thread();
        t.model.script(() => "Fine.");
        await ana.say(key, "The walrus is Ingrid.");
        await t.gateway.models.forgetForms("test/main");
        await seed(t, key, pieces.flat());
        t.model.script((request) => (offends(request) ? failure(400, "Error 0x7f") : "Fine."));

        await ana.say(key, "The first message.");
        expect(await ana.say(key, "The second message.")).toMatchObject({ reply: "Fine." });
        expect(t.model.requests.at(-1).text).toContain("Ingrid");
        rescued += (await noticesOf(ana, key)).length;
      },
    );
    await fc.assert(property, { seed: 13, numRuns: 40 });
    expect(rescued).toBeGreaterThan(0);
  });
});
