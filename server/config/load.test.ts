import path from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../tests/support/folders";
import { loadConfig, parseConfig } from "./load";

const load = (text: string | Buffer, env = {}) =>
  loadConfig(path.join(temporaryFolder({ "tacet.json": text }), "tacet.json"), env);

test("a missing or empty file means defaults", () => {
  const defaults = loadConfig(path.join(temporaryFolder(), "tacet.json"), {});
  expect(defaults.gateway).toMatchObject({ port: 18_789, bind: "127.0.0.1" });
  expect([load(""), load("\ufeff\r\n"), load("{}")]).toEqual([defaults, defaults, defaults]);
});

test("comments, trailing commas, a byte-order mark and CRLF change nothing", () => {
  expect(load("\ufeff// ours\r\n{ gateway: { port: 1, }, }\r\n\r\n").gateway.port).toBe(1);
});

test.each(["latin1", "utf16le"] as const)("a file in %s is refused, not misread", (encoding) => {
  const text = "{ agents: { entries: { ops: { name: 'Café' } } } }";
  expect(load(text).agents.entries.ops?.name).toBe("Café");
  expect(() => load(Buffer.from(text, encoding))).toThrow("tacet.json is not UTF-8 text");
});

test("a syntax error names the file and the line", () => {
  expect(() => load("{\n  gateway: { port: 1 \n")).toThrow(/tacet\.json is not valid JSON5.* 3:1/);
});

test("every problem is listed, by its path and with the nearest key", () => {
  expect(() => load("{ gateway: { prot: 1 }, logging: { level: 3 } }")).toThrow(
    /gateway: unknown key "prot" \(the nearest is "port"\)\n {2}logging\.level: /,
  );
});

test("a renamed key is reported once, with where it is now", () => {
  expect(() => load("{ session: { idleMinutes: 30 } }")).toThrow(
    /valid:\n {2}session\.idleMinutes: is now session\.reset\.idleMinutes\..*doctor --fix$/,
  );
});

test.each([
  ["[]", "top level"],
  ["{ gateway: { port: 70000 } }", "gateway.port"],
  ["{ agents: { entries: { 'A b': {} } } }", 'agents.entries["A b"]: must be 1 to 64 characters'],
  ["{ agents: { defaults: { model: 'nowhere/big' } } }", '"nowhere" is not a provider'],
  ["{ models: { providers: { local: {} } } }", "models.providers.local.baseUrl: is required"],
  ["{ session: { incognito: { idleTtl: '0m' } } }", "idleTtl: must be above zero"],
  ["{ session: { incognito: { idleTtl: 30 } } }", "idleTtl: must be a duration"],
  ["{ session: { incognito: { maxBytes: 'lots' } } }", "maxBytes: must be a number of bytes"],
])("%s is refused", (text, cause) => {
  expect(() => load(text)).toThrow(cause);
});

test("durations and sizes take units in any letter case", () => {
  const incognito = { idleTtl: "1.5H", maxBytes: "2 MB", maxBytesPerUser: 1000 };
  expect(parseConfig({ session: { incognito } }, {}).session.incognito).toMatchObject({
    idleTtl: 5_400_000,
    maxBytes: 2_097_152,
    maxBytesPerUser: 1000,
  });
});

test("a variable expands once, and one that is not set is named", () => {
  const text = "{ models: { providers: { openai: { apiKey: 'k-${KEY}' } } } }";
  expect(load(text, { KEY: "$&${KEY}" }).models.providers.openai?.apiKey).toBe("k-$&${KEY}");
  expect(() => load(text)).toThrow("openai.apiKey: the environment variable KEY is not set");
});
