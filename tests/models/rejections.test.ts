import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { textBlock, userMessage } from "../../server/core/messages";
import { testGateway, testThread } from "../support/gateway";
import { assistantMessage, failure, noticesOf, seed } from "../support/long-chat";
import { callTool } from "../support/tool-calls";
import { call, result } from "../support/transcripts";
import { pictureUpload } from "../support/uploads";

const holds = ({ body }, text) => JSON.stringify(body).includes(text);

async function threadOn(id: string, options = {}) {
  const t = await testGateway();
  t.configure({ models: { providers: { test: { models: [{ id }] } } } });
  const ana = await t.person("ana");
  return { t, ana, key: await ana.thread({ model: `test/${id}`, ...options }) };
}

describe("what is cleaned beforehand", () => {
  test("half an emoji and invented tool names, in turns and summaries alike", async () => {
    const { t, ana, key } = await testThread();
    const toolCalls = ["functions.read", "x".repeat(240)].map((name) => ({
      name,
      arguments: { at: "\ud83d" },
    }));
    t.model.script(() => (t.model.requests.length === 1 ? { toolCalls } : undefined));

    expect(await ana.say(key, "see you \ud83d")).toMatchObject({ status: "ok" });
    await ana.say(key, "And again");
    await ana.say(key, "/compact");

    expect(t.model.rejected).toEqual([]);
    expect(t.model.requests.find(({ isSummary }) => isSummary).text).toContain("see you \ufffd");
    expect((await ana.entries(key))[0].message.content[0].text).toBe("see you \ud83d");
  });
});

describe("plainer forms", () => {
  test("are found once, told once in each chat, and outlast a restart", async () => {
    const { t, ana, key } = await threadOn("vllm");
    for (const text of ["One", "Two"])
      expect(await ana.say(key, text)).toMatchObject({ status: "ok" });
    expect(await noticesOf(ana, key)).toEqual([expect.stringContaining("takes no tools")]);
    const rejections = t.model.rejected.length;

    await t.restart();
    const other = await ana.thread({ model: "test/vllm" });
    expect(await ana.say(other, "Three")).toMatchObject({ status: "ok" });
    expect(t.model.rejected).toHaveLength(rejections);
    expect(await noticesOf(ana, other)).toEqual([expect.stringContaining("takes no tools")]);
  });

  test("leave images out for a model without eyes, and keep them for the next model", async () => {
    const { t, ana, key } = await threadOn("text-only");
    const message = { key, message: "What is this?", attachments: [pictureUpload()], wait: true };
    expect(await ana.api.chat.send.mutate(message)).toMatchObject({ status: "ok" });
    expect(await noticesOf(ana, key)).toEqual([expect.stringContaining("cannot see images")]);

    await ana.api.sessions.patch.mutate({ key, model: "test/other" });
    await ana.say(key, "And now?");
    expect(holds(t.model.requests.at(-1), "image_url")).toBe(true);
  });

  test.each([
    ["no-usage", ({ body }) => body.stream_options],
    ["max-completion-tokens", ({ body }) => body.max_tokens],
    ["system-as-user", ({ system }) => system],
    ["plain-schemas", (request) => holds(request, '"minimum"')],
  ])("%s is learned from a rejection in unknown words", async (form, offends) => {
    const { t, ana, key } = await testThread();
    t.model.script((request) => (offends(request) ? failure(422, "Nope") : "Fine."));
    expect(await ana.say(key, "Hi")).toMatchObject({ reply: "Fine." });
    expect(t.gateway.models.get("test/main").forms).toEqual([form]);
  });

  test("are not learned from the effort that one person chose", async () => {
    const { t, ana, key } = await testThread();
    t.configure({
      models: { providers: { test: { models: [{ id: "main", efforts: ["high"] }] } } },
    });
    t.model.script(({ body, tools }) =>
      body.reasoning_effort && tools.length > 0 ? failure(400, "No") : undefined,
    );
    await ana.say(key, "/effort high");
    expect((await ana.say(key, "Hi")).error).toContain('without the effort "high"');

    await ana.say(key, "/effort default");
    await ana.say(key, "Hi");
    expect(t.model.requests.at(-1).tools).toEqual(t.model.requests[0].tools);
  });

  test("are not learned from what one person wrote", async () => {
    const { t, ana, key } = await testThread();
    t.model.script((request) =>
      holds(request, "POISON") ? failure(400, "tools are not supported") : undefined,
    );
    await ana.say(key, "POISON");
    expect(t.gateway.models.get("test/main").forms).toEqual([]);
  });
});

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
