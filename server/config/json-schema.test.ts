import Ajv from "ajv";
import { expect, test } from "vitest";
import { configJsonSchema } from "./json-schema";
import { parseConfig } from "./load";

const validate = new Ajv({ strict: false, validateFormats: false }).compile(configJsonSchema());
const env = { ADDRESS: "http://127.0.0.1:8080/v1", TOKEN: "a-token-that-is-long-enough" };

test.each([
  { $schema: "./tacet.schema.json" },
  { agents: { defaults: { model: "openai/a" }, entries: { ops: { model: "openai/b" } } } },
  { agents: { defaults: { model: { primary: "openai/a", fallbacks: ["google/b"] } } } },
  { models: { providers: { own: { baseUrl: "${ADDRESS}", models: [{ id: "a", params: {} }] } } } },
  { channels: { bridge: { type: "http", token: "${TOKEN}", dmPolicy: "open" } } },
  { channels: { telegram: { botToken: "${TOKEN}" } } },
  { session: { maintenance: { pruneAfter: "30d", maxDiskBytes: "10gb" }, reset: { atHour: 4 } } },
])("the schema accepts what the gateway accepts: %j", (config) => {
  parseConfig(config, env);
  validate(config);
  expect(validate.errors).toBeNull();
});

test.each([
  { gatway: {} },
  { gateway: { port: "80" } },
  { agents: { defaults: { model: { fallbacks: [] } } } },
  { session: { idleMinutes: 5 } },
  { session: { maintenance: { pruneAfter: "soon" } } },
  { channels: { bridge: { type: "http", token: "${TOKEN}", dmPolicy: "maybe" } } },
])("the schema refuses what the gateway refuses: %j", (config) => {
  expect(() => parseConfig(config, env)).toThrow();
  expect(validate(config)).toBe(false);
});
