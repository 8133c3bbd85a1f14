import { expect, test } from "vitest";
import { testGateway } from "../../support/gateway";

const callsEcho = ({ messages }) =>
  messages.length > 1
    ? "OK"
    : { thinking: "Easy.", toolCalls: [{ name: "echo", arguments: { text: "OK" } }] };
const rejection = (message) => ({ error: { status: 400, body: { error: { message } } } });
const testMain = (t) => t.operator.api.models.test.mutate({ ref: "test/main" });

test.for([
  "openai-completions",
  "openai-responses",
  "anthropic-messages",
  "google-generative-ai",
  "bedrock-converse-stream",
  "ollama",
])("on %s, the test is a turn with a tool call and its result", async (api) => {
  const t = await testGateway({ api });
  t.model.script(callsEcho);
  expect(await testMain(t)).toMatchObject({ ok: true, notes: [] });
  expect(t.model.requests).toMatchObject([
    { tools: ["echo"] },
    { messages: [{ role: "user" }, { role: "assistant" }, { role: "tool" }] },
  ]);
});

test("it says when the model does not call the tool", async () => {
  const { notes } = await testMain(await testGateway());
  expect(notes).toEqual([expect.stringContaining("did not call the tool")]);
});

test("it learns that a model takes no tools, which admins see and can clear", async () => {
  const t = await testGateway();
  const { models, audit } = (await t.person("root", "admin")).api;
  const learnt = async () => (await models.overview.query()).learnt;
  t.model.script(({ tools }) => (tools.length > 0 ? rejection("Tools are not supported") : "OK"));
  const description = "It is offered no tools.";
  expect(await testMain(t)).toMatchObject({
    ok: true,
    notes: ["It rejects the usual request.", description],
  });
  expect(await learnt()).toEqual([
    { ref: "test/main", forms: [{ form: "no-tools", description }] },
  ]);

  t.model.script(callsEcho);
  await models.forgetForms.mutate({ ref: "test/main" });
  expect(await learnt()).toEqual([]);
  expect(await testMain(t)).toMatchObject({ ok: true, notes: [] });
  expect(JSON.stringify(await audit.list.query())).toMatch(/model\.forms\.clear.*test\/main/);
});

test("it fails when the provider fails on the tool's result", async () => {
  const t = await testGateway();
  t.model.script((request) =>
    request.messages.length > 1
      ? { error: { status: 500, body: "Bad template" } }
      : callsEcho(request),
  );
  expect(await testMain(t)).toEqual({ ok: false, error: expect.stringContaining("Bad template") });
});

test("it gets past a lower output limit or a smaller window as a turn does, and says so", async () => {
  const t = await testGateway();
  t.model.script((request) =>
    request.maxTokens > 4096
      ? rejection("max_tokens is too large. This model supports at most 4096 completion tokens.")
      : callsEcho(request),
  );
  expect((await testMain(t)).notes).toEqual([expect.stringContaining("lowered to 4,096")]);

  const small = await testGateway({ model: { windows: { main: 8000 } } });
  small.model.script(callsEcho);
  expect((await testMain(small)).notes).toEqual(["Its window is only 8,000 tokens."]);
});

test("it passes where only the room for the answer is over an allowance per minute", async () => {
  const t = await testGateway();
  t.model.script((request) => {
    const asked = request.tokens + request.maxTokens;
    const message = `Request too large on tokens per minute (TPM): Limit 6000, Requested ${asked}`;
    return asked > 6000
      ? { error: { status: 429, body: { error: { message } } } }
      : callsEcho(request);
  });
  expect(await testMain(t)).toMatchObject({ ok: true });
});
