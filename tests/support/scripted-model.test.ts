import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { startScriptedModel } from "./scripted-model";

const clients = {
  "openai-completions": (baseURL) =>
    createOpenAICompatible({ name: "test", baseURL, includeUsage: true }),
  "anthropic-messages": (baseURL) => createAnthropic({ baseURL, apiKey: "none" }),
};

const user = (text) => ({ role: "user", content: [{ type: "text", text }] });
const assistant = (...content) => ({ role: "assistant", content });
const call = (toolCallId) => ({
  type: "tool-call",
  toolCallId,
  toolName: "look",
  input: { at: 1 },
});
const result = (toolCallId) => ({
  role: "tool",
  content: [
    { type: "tool-result", toolCallId, toolName: "look", output: { type: "text", value: "seen" } },
  ],
});

let model;
beforeEach(async () => void (model = await startScriptedModel({ windows: { small: 100 } })));
afterEach(() => model.close());

async function ask(protocol, prompt, id = "large") {
  const { stream } = await clients[protocol](model.url)(id).doStream({
    prompt,
    maxOutputTokens: 50,
  });
  const parts = [];
  for await (const part of stream) parts.push(part);
  return parts;
}

describe.each(Object.keys(clients))("%s", (protocol) => {
  test("a real client reads thinking, text, tool calls and usage", async () => {
    model.script(() => ({
      thinking: "hm",
      text: "abc",
      chunks: 3,
      toolCalls: [{ name: "look", arguments: { at: 2 } }],
      usage: { input: 7, output: 9 },
    }));
    const parts = await ask(protocol, [
      user("hi"),
      assistant(call("a")),
      result("a"),
      user("more"),
    ]);
    const of = (type) => parts.filter((part) => part.type === type);

    expect(of("reasoning-delta")[0].delta).toBe("hm");
    expect(
      of("text-delta")
        .map((part) => part.delta)
        .join(""),
    ).toBe("abc");
    expect(of("tool-call")).toMatchObject([{ toolName: "look", input: '{"at":2}' }]);
    expect(of("finish")[0].usage).toMatchObject({
      inputTokens: { total: 7 },
      outputTokens: { total: 9 },
    });
    expect(model.requests[0].messages).toEqual([
      { role: "user", text: "hi" },
      { role: "assistant", text: "", toolCalls: [{ id: "a", name: "look", arguments: { at: 1 } }] },
      { role: "tool", text: "seen", toolCallId: "a" },
      { role: "user", text: "more" },
    ]);
  });

  test("the window holds the input and the output limit together", async () => {
    await ask(protocol, [user("x".repeat(200))], "small");
    await expect(ask(protocol, [user("x".repeat(201))], "small")).rejects.toThrow(
      /context.* 100\b/,
    );
    expect([model.requests.length, model.rejected.length]).toEqual([1, 1]);
  });

  test.each([
    ["an unanswered call", [assistant(call("a")), user("next")]],
    ["one call of two answered", [assistant(call("a"), call("b")), result("a")]],
    ["a result without a call", [result("a")]],
    ["a reused id", [assistant(call("a")), result("a"), assistant(call("a")), result("a")]],
  ])("%s is refused", async (_, rest) => {
    await expect(ask(protocol, [user("hi"), ...rest])).rejects.toThrow(/tool/);
  });

  test("a stream can break off or carry an error", async () => {
    model.script(() => ({ text: "half", cut: true }));
    await expect(ask(protocol, [user("hi")])).rejects.toThrow();

    const streamError = { type: "error", error: { type: "api_error", message: "Broke" } };
    model.script(() => ({ text: "half", streamError }));
    expect(await ask(protocol, [user("hi")])).toContainEqual(
      expect.objectContaining({ type: "error" }),
    );
  });

  test("closing ends a held reply", async () => {
    model.script(() => ({ text: "wait", hold: new Promise(() => {}) }));
    const arrived = model.nextRequest();
    const ended = expect(ask(protocol, [user("hi")])).rejects.toThrow();
    await arrived;
    await model.close();
    await ended;
  });
});

test("thinking is taken back only unchanged, and by the model that signed it", async () => {
  model.script(() => ({ thinking: "hm", text: "ok" }));
  const parts = await ask("anthropic-messages", [user("hi")]);
  const providerOptions = parts.find(
    (part) => part.providerMetadata?.anthropic?.signature,
  ).providerMetadata;
  const replay = (text, id) =>
    ask(
      "anthropic-messages",
      [user("hi"), assistant({ type: "reasoning", text, providerOptions }), user("on")],
      id,
    );

  await replay("hm", "large");
  await expect(replay("edited", "large")).rejects.toThrow(/signature/);
  await expect(replay("hm", "other")).rejects.toThrow(/signature/);
});
