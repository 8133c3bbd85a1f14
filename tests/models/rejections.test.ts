import { describe, expect, test } from "vitest";

import { testGateway, testThread } from "../support/gateway";
import { failure, holds, noticesOf } from "../support/long-chat";
import { testClient } from "../support/openai";
import { callTool } from "../support/tool-calls";

import { pictureUpload } from "../support/uploads";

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

describe("what everyone's model is taken to need", () => {
  test.each([1, 2, 3, 5, 8, 12])(
    "is not changed by an outage of %i requests, nor is the chat",
    async (length) => {
      const { t, ana, key } = await testThread();
      await ana.say(key, "One");
      t.model.script(() =>
        t.model.requests.length <= 1 + length ? failure(400, "Maintenance") : undefined,
      );
      await ana.say(key, "Two");
      expect(t.gateway.models.get("test/main").forms).toEqual([]);
      expect(await noticesOf(ana, key)).toEqual([]);
    },
  );

  test("is not changed by a sample that fails where the model's own calls do not", async () => {
    const { t, ana, key } = await threadOn("gemini-3");
    await callTool(t, key, "recall", { query: "x" });
    t.model.script((request) => (holds(request, "POISON") ? failure(400, "No") : undefined));
    await ana.say(key, "POISON");
    expect(t.model.rejected).not.toEqual([]);
    expect(t.gateway.models.get("test/gemini-3").forms).toEqual([]);
  });

  test("is not changed by an error that quotes a message, or by a client's tiny limit", async () => {
    const { t, ana, ask } = await testClient();
    const { window, maxTokens } = t.gateway.models.get("test/main");
    const text = "Why do I get maximum context length is 2048 tokens";
    t.model.script((request) =>
      request.maxTokens < 16
        ? failure(400, "max_tokens must be between 16 and 65536")
        : failure(400, `Blocked text: ${text}`),
    );
    await ana.say(await ana.thread(), text);
    await expect(ask({ max_tokens: 5 })).rejects.toThrow("between 16");
    expect(t.gateway.models.get("test/main")).toMatchObject({ window, maxTokens });
  });
});
