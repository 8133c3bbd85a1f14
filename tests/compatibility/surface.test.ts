import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { commandLine } from "../support/command-line";
import { temporaryFolder } from "../support/folders";
import { testThread } from "../support/gateway";
import { scriptedConfig } from "../support/harness";
import { compaction, prose } from "../support/long-chat";
import { startScriptedModel } from "../support/scripted-model";
import { breaks, parseSurface, surfaceOf } from "./surface";

const recorded = (name) =>
  fs.readFileSync(path.join(import.meta.dirname, "format-1", name), "utf8");

test("the released commands, configuration keys, procedures and exports are accepted", async () => {
  const current = await surfaceOf(path.join(import.meta.dirname, "../.."));
  expect(breaks(parseSurface(recorded("surface.txt")), current)).toEqual([]);
});

test.each([
  ["query a = key:string kind:string limit:number more:string", []],
  ['mutation a = key!:string kind:"x"|"y" limit:integer', ["query a is gone"]],
  ['query a = key!:string kind:"x"|"y"', ["query a lost limit"]],
  ['query a = key!:string kind:"x" limit:integer', ['query a refuses "y" for kind']],
  ['query a = key!:string kind:"x"|"y" limit!:integer', ["query a requires limit"]],
  ['query a = key!:string kind:"x"|"y" limit:integer more!:string', ["query a requires more"]],
])("only a change that refuses an old call is a break: %s", (current, expected) => {
  const released = parseSurface('query a = key!:string kind:"x"|"y" limit:integer');
  expect(breaks(released, parseSurface(current))).toEqual(expected);
});

test("the released routes and pages answer as they did", async ({ onTestFinished }) => {
  const model = await startScriptedModel();
  onTestFinished(() => model.close());
  const cli = commandLine();
  const token = await cli.addUser("root", "admin");
  // One token opens every door.
  const config = {
    channels: { bridge: { type: "http", token, dmPolicy: "open", groupPolicy: "open" } },
    hooks: { enabled: true, token, allowRequestSessionKey: true },
  };
  const file = path.join(cli.dir, "tacet.json");
  fs.writeFileSync(file, JSON.stringify(scriptedConfig(model.url, { config })));
  const { url } = await cli.start();

  const routes = [...recorded("routes.txt").matchAll(/^(\d+) (\w+) (\S+)(?: (.+))?$/gm)];
  expect(routes).toHaveLength(38);
  for (const [line, status, method, route, body] of routes) {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const response = await fetch(url + route, { method, headers, body });
    await response.text();
    expect.soft(response.status, line).toBe(Number(status));
  }
});

test("a plugin written for the release is given what it was promised", async () => {
  const plugin = `export default (api) => {
    const seen = (globalThis.seenByReleasedPlugin = {});
    api.on("before_compaction", (event) => (seen.before = event));
    api.on("after_compaction", (event) => (seen.after = event));
    const summarize = (input) => ((seen.input = input), "In short, rivers.");
    api.registerCompactionProvider({ id: "old", label: "Old", summarize });
  };`;
  const load = [{ path: path.join(temporaryFolder({ "old.mjs": plugin }), "old.mjs") }];
  const { t, ana, key } = await testThread({
    config: { plugins: { load }, ...compaction({ provider: "old", keepRecentTokens: 50 }) },
  });
  for (const seed of [1, 2]) {
    for (const text of ["First", "Second"]) await ana.say(key, `${text} ${prose(200, seed)}`);
    await ana.say(key, "/compact briefly");
  }
  await ana.say(key, "And now?");

  const counts = {
    sessionKey: key,
    messageCount: expect.any(Number),
    tokenCount: expect.any(Number),
  };
  const said = (role) =>
    expect.objectContaining({ role, content: [{ type: "text", text: expect.any(String) }] });
  expect(t.model.requests.at(-1).text).toContain("In short, rivers.");
  expect(globalThis.seenByReleasedPlugin).toMatchObject({
    before: counts,
    after: { ...counts, status: "done", compactedCount: expect.any(Number) },
    input: {
      messages: expect.arrayContaining([said("user"), said("assistant")]),
      signal: expect.any(AbortSignal),
      customInstructions: "briefly",
      summarizationInstructions: { identifierPolicy: "strict" },
      previousSummary: expect.stringContaining("In short, rivers."),
    },
  });
});
