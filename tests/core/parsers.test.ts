import fc from "fast-check";
import { expect, test } from "vitest";
import { parseWhen } from "../../server/automation/reminder-times";
import { nextTime } from "../../server/automation/schedule";
import { fromMrkdwn } from "../../server/channels/slack/mrkdwn";
import { escapeMarkup } from "../../server/channels/markup";
import { parseCommand } from "../../server/commands/command";
import { parseConfig } from "../../server/config/load";
import { findIdentifiers, settingOf } from "../../server/context/compaction/identifiers";
import { JsonBounds } from "../../server/core/json";
import { isIncognito, unreserved } from "../../server/core/keys";
import { LIMITS } from "../../server/core/limits";
import { PIECE_WORDS, piecesOf } from "../../server/core/pieces";
import { parseRetryAfter } from "../../server/core/retry-after";
import { hasRunningScript, wordsOf } from "../../server/core/terms";
import { fileNameHeader, parseInput } from "../../server/http/input";
import { splitMessages } from "../../server/http/openai-messages";
import { completionRequest, optionsOf } from "../../server/http/openai-request";
import { place } from "../../server/import/openclaw/keys";
import { parseArguments } from "../../server/models/reply";
import { parseQuery } from "../../server/search/query";
import { findPhrase } from "../../server/search/snippet";
import { holdsAddress } from "../../server/tools/web/provenance";
import { damaged, fuzz, textOf } from "../support/fuzz";

const NOW = Date.parse("2030-01-15T12:00:00Z");

test("a query holds only words, and its phrases are found in it", () =>
  fuzz(textOf('"', "“", "”", "*", "-", "AND", "a.b/c", "ใบ", "ﬁ", "½", "\u0301", "?"), (text) => {
    const { terms, phrases } = parseQuery(text, true);
    for (const term of terms)
      expect(term.prefix ?? term.stems.join("")).toMatch(/^[\p{L}\p{N}\p{M}]+$/u);
    for (const phrase of phrases) expect(findPhrase([...wordsOf(text)], phrase)).not.toBe(-1);
  }));

test("the pieces of a text leave none of it out, and each holds few words", () =>
  fuzz(fc.tuple(textOf(",", "word", "压", "_"), fc.nat(10_000)), ([unit, length]) => {
    const text = "".padEnd(length, unit);
    let covered = 0;
    for (const piece of piecesOf(text)) {
      if (!hasRunningScript(text))
        expect(wordsOf(piece.text).length).toBeLessThan(1.2 * PIECE_WORDS);
      expect(piece.start <= covered && text.startsWith(piece.text, piece.start)).toBe(true);
      covered = piece.start + piece.text.length;
    }
    expect(covered).toBe(text.length);
  }));

test("no key from elsewhere becomes that of an incognito thread", () => {
  const config = parseConfig({}, {});
  const segments = [
    "agent:main:",
    "dashboard:",
    "subagent:",
    "incognito-",
    "INCOGNITO-",
    "direct:",
  ];
  return fuzz(textOf(...segments, "openai:", "cron:", "telegram:", "group:", ":", "%"), (rest) => {
    const key = `agent:main:${rest}`;
    expect(isIncognito(unreserved(key))).toBe(false);
    const placed = place(key, "main", {}, config).key;
    expect([placed.startsWith("agent:main:"), isIncognito(placed)]).toEqual([true, false]);
  });
});

test("a command has a plain name, and text that was typed", () =>
  fuzz(textOf("/", "new", "Dock-", "dock_", "@bot", ":"), (rest) => {
    const command = parseCommand(`/${rest}`);
    if (command)
      expect([command.name, rest]).toEqual([
        expect.stringMatching(/^[a-z\d_-]+$/),
        expect.stringContaining(command.text),
      ]);
  }));

const cronField = fc.oneof(
  {
    weight: 8,
    arbitrary: fc.constantFrom(
      "*",
      "*",
      "1",
      "0",
      "2-4",
      "*/7",
      "L",
      "31",
      "1#2",
      "MON",
      "?",
      "1W",
    ),
  },
  { weight: 1, arbitrary: textOf("*", "/", "-", ",", "0", ":") },
);
const cron = fc.array(cronField, { minLength: 5, maxLength: 6 }).map((fields) => fields.join(" "));

test("a schedule's next time is to come", () =>
  fuzz(
    fc.oneof(cron, textOf("9", ":", "30", "pm", "@daily", "2020-01-01T")),
    async (expr) => {
      const time = await nextTime({ kind: "cron", expr, tz: "Europe/Berlin" }, NOW, NOW);
      expect(time ?? Infinity).toBeGreaterThan(NOW);
    },
    100,
  ));

test("a reminder's time is to come", () => {
  const delay = textOf("T", "1", "9".repeat(20), "-", ".", "Y", "M", "D", "H").map(
    (text) => `P${text}`,
  );
  const date = textOf("T", "09", ":", "Z", "+", "24", "[UTC]").map((text) => `2031-03-30${text}`);
  return fuzz(
    fc.oneof(cron, delay, date),
    async (when) => {
      const { nextRunAt } = await parseWhen(when, { zone: "Europe/Berlin", now: NOW, gap: 60_000 });
      expect(nextRunAt).toBeGreaterThan(NOW);
    },
    150,
  );
});

test("an identifier for the ledger stands where it is said to, with a short and whole setting", () =>
  fuzz(textOf("https://", "a.com", "/", "v1.2", "#", "AB-", "@", ".", "f.ts", "12345"), (given) => {
    const text = given.toWellFormed();
    for (const found of findIdentifiers(text)) {
      expect(found.value && text.startsWith(found.value, found.index)).toBe(true);
      const setting = settingOf(text, found);
      expect([setting.length <= 60, setting.isWellFormed()]).toEqual([true, true]);
    }
  }));

test("text that was escaped for Slack is read back as it was", () =>
  fuzz(textOf("<", ">", "|", "@", "!", "&", "amp;", "lt;"), (text) => {
    expect(fromMrkdwn(escapeMarkup(text))).toBe(text);
    expect(fromMrkdwn(text).length).toBeLessThanOrEqual(2 * text.length);
  }));

test("an address is never found in a text that lacks its path", () =>
  fuzz(textOf("https://", "example.com", "/", "(", ")", "\\", "@", "%", "[", ":"), (text) =>
    expect(holdsAddress(text, new URL("https://example.com/secret"))).toBe(false),
  ));

test("headers give a name on one line, and a wait that is a number", () =>
  fuzz(textOf("%", "0A", "%ED%A0%80", "+", "&", ".", "9".repeat(200), "Jan 2031"), (text) => {
    expect(parseRetryAfter(text) ?? 0).toBeGreaterThanOrEqual(0);
    expect(parseInput(fileNameHeader, text)).toMatch(/^[^\p{Cc}\p{Cs}]+$/u);
  }));

test("JSON's depth is counted as a parser would, however it is cut", () => {
  const depthOf = (value) =>
    typeof value === "object" && value ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;
  const value = fc.jsonValue({
    stringUnit: fc.constantFrom('"', "\\", "[", "}", ","),
    maxDepth: 3,
  });
  return fuzz(fc.tuple(value, fc.nat(2), fc.nat(40)), ([inner, room, cut]) => {
    const levels = LIMITS.jsonDepth - room;
    const json = "[".repeat(levels) + JSON.stringify(inner) + "]".repeat(levels);
    const bounds = new JsonBounds();
    const check = () =>
      [json.slice(0, levels + cut), json.slice(levels + cut)].forEach((piece) =>
        bounds.check(piece),
      );
    if (depthOf(inner) > room) expect(check).toThrow(/levels deep/);
    else expect(check).not.toThrow();
  });
});

test("a tool call's arguments are an object that can be stored", () => {
  const deep = fc.constant(`{"a":${"[".repeat(20_000)}${"]".repeat(20_000)}}`);
  return fuzz(
    fc.oneof(textOf("{", "}", "[", '"a"', '"constructor"', ":", "null"), fc.json(), deep),
    (json) => expect(JSON.stringify(parseArguments(json))).toMatch(/^\{/),
    100,
  );
});

test("a chat completion gives a message or results", async () => {
  const call = { id: "c", function: { name: "f", arguments: "{}" } };
  const image = { type: "image_url", image_url: { url: "data:image/png;base64,AA==" } };
  const sample = {
    ...{ model: "tacet", stop: ["x"], logit_bias: {}, max_tokens: 5 },
    messages: [
      { role: "system", content: "Be brief" },
      { role: "user", content: [{ type: "text", text: "Hi" }, image] },
      { role: "assistant", tool_calls: [call] },
      { role: "tool", tool_call_id: "c", content: "Done" },
    ],
    tools: [{ type: "function", function: { name: "f", parameters: {} } }],
    tool_choice: { function: { name: "f" } },
    response_format: { type: "json_schema", json_schema: { name: "a", schema: {} } },
  };
  async function read(given) {
    const body = parseInput(completionRequest, given);
    const { message, results } = await splitMessages(body.messages);
    optionsOf(body, results);
    expect(message?.content.length || results.length).toBeGreaterThan(0);
  }
  await read(sample);
  await fuzz(damaged(sample), read);
});

test("JSON is refused from the first escape past the limit", () => {
  const bounds = new JsonBounds();
  bounds.check(`["${"\\\\".repeat(LIMITS.jsonEscapes)}", "no more`);
  expect(() => bounds.check("\\n")).toThrow("4,000,000 escaped characters at most");
});
