import { afterAll, beforeAll, expect, test } from "vitest";
import { z } from "zod";
import { LIMITS } from "../../server/core/limits";
import { appRouter } from "../../server/trpc/router";
import { type Harness, startHarness } from "../support/harness";
import { pictureUpload } from "../support/uploads";

let t: Harness;
let ana;

beforeAll(async () => {
  t = await startHarness({ config: { channels: { bridge: { type: "http", token: "secret" } } } });
  ana = await t.person("ana");
});
afterAll(() => t.close());

async function post(path: string, body: string | object, headers = ana.headers) {
  const response = await fetch(t.url + path, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
  return `${response.status} ${await response.text()}`;
}

const complete = (...contents: unknown[]) =>
  post("/v1/chat/completions", {
    model: "tacet",
    messages: contents.map((content) => ({ role: "user", content })),
  });

/** Held at both ends, and with no repeat that is open. */
const isBounding = (pattern = "") =>
  /^\^.*\$$/.test(pattern) && !/[+*]|,\}/.test(pattern.replace(/\\.|\[.*?\]/g, ""));

/** The places in a JSON Schema that take any amount. */
function unbounded(schema, path: string): string[] {
  const { properties = {}, items, additionalProperties: values, propertyNames } = schema;
  const isOpen = {
    string: !(schema.maxLength || schema.enum || "const" in schema || isBounding(schema.pattern)),
    array: !schema.maxItems,
    object: Boolean(values) && !schema.maxProperties,
  };
  const branches = schema.anyOf ?? schema.oneOf ?? [];
  const children = { ...properties, "[]": items, "*": values, "(key)": propertyNames };
  const types = [schema.type ?? (branches.length > 0 ? [] : "any")].flat();
  return [
    ...(types.some((type) => isOpen[type] || type === "any") ? [path] : []),
    ...branches.flatMap((branch) => unbounded(branch, path)),
    ...Object.entries(children).flatMap(([name, child]) =>
      child ? unbounded(child, `${path}.${name}`) : [],
    ),
  ];
}

const unboundedIn = (schema: z.ZodType, name: string) =>
  unbounded(z.toJSONSchema(schema, { io: "input" }), name);

test("every string, list and record that a procedure takes has a bound", () => {
  const control = z.object({
    a: z.array(z.string().regex(/^\w+$/).nullable()),
    b: z.record(z.string().max(1), z.unknown()),
  });
  expect(unboundedIn(control, "x")).toEqual(["x.a", "x.a.[]", "x.b", "x.b.*"]);

  const open = Object.entries(appRouter._def.procedures).flatMap(([name, { _def }]) =>
    _def.inputs.flatMap((input) => unboundedIn(input, name)),
  );
  expect(open).toEqual([]);
});

test("every argument of a tool has a bound, of which the model is not told", async () => {
  const endless = "x".repeat(LIMITS.requestBytes + 1);
  const tools = t.gateway.toolSets.builtIn;
  expect(tools.length).toBeGreaterThan(10);
  for (const tool of tools) {
    expect(JSON.stringify(tool.parameters)).not.toContain("maxLength");
    for (const path of unbounded(tool.parameters, tool.name)) {
      const name = path.slice(tool.name.length + 1);
      const { content } = await tool.run({ [name]: endless });
      expect(content[0].text, path).toMatch(new RegExp(`(at most|too long).*\\n.* at ${name}`));
    }
  }
});

test.each([
  ["/api/trpc/sessions.deleteMany", undefined],
  ["/v1/chat/completions", undefined],
  ["/channels/bridge/messages", { authorization: "Bearer secret" }],
])("%s counts a body's values and depth before it parses it", async (path, headers) => {
  // None of these is whole JSON, so a parser would have said that.
  expect(await post(path, `[${"0,".repeat(2e6)}`, headers)).toMatch(/^413 .*100,000 values/);
  expect(await post(path, "[".repeat(101), headers)).toMatch(/^413 .*100 levels/);
  expect(await post(path, `["\\"${"[,".repeat(1e5)}`, headers)).toMatch(/^400 .*must be JSON/);
});

test("someone who is not signed in can send little, and is told first to sign in", async () => {
  const body = { token: "x".repeat(70_000) };
  expect(await post("/api/trpc/invitations.open", body, {})).toMatch(/^413 .*64 KB/);
  expect(await post("/api/trpc/chat.send", body, {})).toMatch(/^401 /);
});

test("each call of a batch gets its own input, and their number is bounded", async () => {
  const batch = (count: number) =>
    post(`/api/trpc/${Array(count).fill("folders.create")}?batch=1`, {
      0: { name: "One" },
      1: { name: "Two" },
    });
  expect(await batch(2)).toMatch(/^200 .*One.*Two/);
  expect(await batch(101)).toMatch(/^400 .*exceeds maximum size/);
});

test("a chat completion is refused for its first bad message, in a few words", async () => {
  expect(await complete("Hi", Array(1001).fill(0))).toMatch(
    /^400 .*messages\[1\].content: must have at most 1,000 items/,
  );
  const answer = await complete(...Array(90).fill(Array(1000).fill(0)));
  expect(answer).toMatch(/^400 .*messages\[0\].content\[0\]/);
  expect(answer.length).toBeLessThan(2000);
});

test("a chat completion takes 10 images in a message, and 100 in all", async () => {
  const url = `data:image/png;base64,${pictureUpload().data}`;
  const images = (count: number) => Array(count).fill({ type: "image_url", image_url: { url } });
  expect(await complete(images(10))).toMatch(/^200 /);
  expect(await complete(images(50))).toMatch(/^400 .*10 images at most/);
  expect(await complete(...Array(11).fill(images(10)))).toMatch(/^400 .*100 images at most/);
});

test("the tool calls in a chat completion share one bound on values, and each message's one on size", async () => {
  const calling = (value) => ({
    role: "assistant",
    tool_calls: [{ id: "c", function: { name: "f", arguments: JSON.stringify({ value }) } }],
  });
  const ask = (...values) =>
    post("/v1/chat/completions", {
      model: "tacet",
      messages: [...values.map(calling), { role: "user", content: "Hi" }],
    });
  const half = Array(LIMITS.jsonValues / 2).fill(0);
  expect(await ask([0], [0])).toMatch(/^200/);
  expect(await ask(half, half)).toMatch(/^413.*100,000 values/);
  expect(await ask("x".repeat(LIMITS.replyLength))).toMatch(/^413.*messages\[0]: the arguments/);
});
