import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { temporaryFolder } from "../../../tests/support/folders";
import { importer } from "../../../tests/support/importer";
import {
  START,
  assistant,
  call,
  jsonl,
  lines,
  result,
  user,
  zstd,
} from "../../../tests/support/openclaw";
import { type Entry, messageEntry } from "../../core/entries";
import { LIMITS } from "../../core/limits";
import { textBlock, userMessage } from "../../core/messages";
import { writeArchive } from "../../sessions/archive";

const saved = (content: string | Uint8Array, name = "chat.jsonl") =>
  path.join(temporaryFolder({ [name]: content }), name);

async function imported(content: string | Uint8Array, name?: string) {
  const into = await importer();
  const { sessions, problems } = await into.run(saved(content, name));
  return { ...(await into.open(sessions[0]!.key)), report: sessions[0]!, problems };
}
const from = (entries: Parameters<typeof jsonl>[1], version?: number) =>
  imported(jsonl("s", entries, version));
const summary = (text: string, fields: object) => ({
  type: "compaction",
  summary: text,
  tokensBefore: 900,
  ...fields,
});

describe("versions", () => {
  test.each([1, 2, 3, 4])(
    "version %i becomes a thread whose entries keep their times",
    async (version) => {
      const usage = { input: 70, output: 5, cacheRead: 25, cacheWrite: 0 };
      const { session, shown, entries, report, problems } = await from(
        [user("Plan the trip"), assistant("Gladly", { usage })],
        version,
      );

      expect([shown, problems]).toEqual([["user: Plan the trip", "assistant: Gladly"], []]);
      expect(entries.map((entry) => entry.timestamp)).toEqual([START + 1000, START + 2000]);
      expect(report).toMatchObject({ sessionId: "s", entries: 2, added: 2 });
      expect(session).toMatchObject({
        kind: "dashboard",
        label: "Plan the trip",
        totalTokens: 100,
        sessionStartedAt: START,
        lastInteractionAt: START + 1000,
        updatedAt: START + 2000,
      });
    },
  );

  test("version 1 counts the header when it names the first kept entry", async () => {
    const entries = [
      user("a"),
      assistant("b"),
      user("c"),
      summary("S", { firstKeptEntryIndex: 3 }),
    ];
    expect((await from(entries, 1)).context).toEqual(["user: c", "compaction: S"]);
  });

  test("what hooks, commands and abandoned branches told the model is not the user's request", async () => {
    const bash = { role: "bashExecution", command: "ls", output: "a.txt" };
    const { entries, shown } = await from(
      [
        { type: "message", message: { role: "hookMessage", content: "hook" } },
        { type: "message", message: { role: "custom", content: [textBlock("custom")] } },
        { type: "custom_message", customType: "x", content: "sent" },
        { type: "branch_summary", fromId: "e1", summary: "tried" },
        { type: "message", message: bash },
        { type: "message", message: { ...bash, excludeFromContext: true } },
        { type: "session_info", name: "Named" },
      ],
      2,
    );

    expect(shown.map((text) => text.split("\n").at(-1))).toEqual([
      "user: hook",
      "user: custom",
      "user: sent",
      "tried",
      "a.txt",
    ]);
    expect(entries.slice(0, 5)).toMatchObject(Array(5).fill({ message: { synthetic: true } }));
  });
});

describe("branches", () => {
  const trunk = [user("q"), assistant("first try")];

  test.each([
    ["a later sibling", [{ ...assistant("second try"), parentId: "e1" }], "second try"],
    [
      "a leaf entry",
      [
        { ...assistant("second try"), parentId: "e1" },
        { type: "leaf", targetId: "e2" },
      ],
      "first try",
    ],
    ["a side entry", [{ ...assistant("aside"), appendMode: "side" }], "first try"],
    ["the child of a leaf entry", [{ type: "leaf", targetId: "e1" }, assistant("again")], "again"],
  ])("%s: the active branch shows and the rest is kept hidden", async (_, more, reply) => {
    const { shown, entries } = await from([...trunk, ...more]);
    expect(shown).toEqual(["user: q", `assistant: ${reply}`]);
    expect(entries).toHaveLength(2 + more.length);
  });

  test.each([
    ["a dangling parent", [{ ...user("a") }, { ...user("b"), parentId: "gone" }], 3],
    ["a cycle", [{ ...user("a"), parentId: "e2" }, user("b")], 2],
    ["its own parent", [user("a"), { ...user("b"), parentId: "e2" }], 3],
    ["a repeated id", [user("a"), { ...user("b"), id: "e1" }], 3],
  ])("%s is reported by line and loses nothing", async (_, entries, line) => {
    const { shown, problems } = await from(entries);
    expect(shown).toEqual(["user: a", "user: b"]);
    expect(problems).toMatchObject([{ file: expect.stringContaining("chat.jsonl"), line }]);
  });

  test("ids may mix short hex and UUIDs", async () => {
    const id = "0b0e7f0e-6f0c-4a53-9d0a-2f6f1f6f3c11";
    const { entries } = await from([
      { ...user("a"), id: "0a1b2c3d" },
      { ...user("b"), id, parentId: "0a1b2c3d" },
    ]);
    expect(entries).toMatchObject([
      { id: "0a1b2c3d", type: "message" },
      { id, type: "message" },
    ]);
  });
});

describe("compactions and resets", () => {
  test.each([
    ["a model change", "e2", ["user: kept", "compaction: S"]],
    ["nothing known", "gone", ["compaction: S"]],
  ])("the first kept entry may name %s", async (_, firstKeptEntryId, expected) => {
    const change = { type: "model_change", provider: "acme", modelId: "small" };
    const { context, shown, session } = await from([
      user("old"),
      change,
      user("kept"),
      summary("S", { firstKeptEntryId }),
    ]);
    expect([context, shown.length, session.compactionCount]).toEqual([expected, 3, 1]);
  });

  test("placeholder summaries are marked, so that their span is summarised again", async () => {
    const placeholder = (firstKeptEntryId: string) =>
      summary("Summary unavailable due to context limits.", { firstKeptEntryId });
    const { entries } = await from([
      user("a"),
      user("b"),
      summary("Real", { firstKeptEntryId: "e2" }),
      user("c"),
      placeholder("e4"),
      placeholder("e4"),
    ]);
    const degraded = { fromEntryId: "e2", summary: "Real" };
    expect(entries.flatMap((e) => (e.type === "compaction" ? [e.degraded] : []))).toEqual([
      undefined,
      degraded,
      degraded,
    ]);
  });

  test("a reset in place ends one transcript and opens the next, with what it retains", async () => {
    const { shown, earlier, session } = await from([
      user("dropped"),
      user("retained"),
      call("c"),
      result("c", "output"),
      assistant("answer"),
      { type: "reset", reason: "daily", firstKeptEntryId: "e2" },
      { ...user("after"), parentId: "e1" },
    ]);

    expect(shown).toEqual(["user: retained", "assistant: answer", "user: after"]);
    expect(earlier).toMatchObject([
      { endReason: "daily", endedAt: START + 6000, shown: { length: 5 } },
    ]);
    expect(session).toMatchObject({ sessionId: "s", sessionStartedAt: START + 6000 });
  });

  test("resets that keep one message again and again make only a few copies of it", async () => {
    const resets = Array.from({ length: 20 }, () => ({ type: "reset", firstKeptEntryId: "e1" }));
    const { shown, earlier, problems } = await from([user("long ".repeat(2000)), ...resets]);

    expect([shown, earlier.flatMap((transcript) => transcript.shown).length]).toEqual([[], 3]);
    expect(problems).toMatchObject([{ line: 5, message: expect.stringMatching(/keeps none/) }]);
  });
});

describe("oddities", () => {
  test("a message of too many blocks is kept, but hidden", async () => {
    const said = (length: number) => ({
      type: "message",
      message: { role: "user", content: Array.from({ length }, () => textBlock("a")) },
    });
    const { shown, problems } = await from([
      said(LIMITS.importParts),
      said(LIMITS.importParts + 1),
    ]);

    expect(shown).toHaveLength(1);
    expect(problems).toMatchObject([
      { line: 3, message: expect.stringMatching(/kept, but hidden/) },
    ]);
  });

  test("wrappers come off a person's words, and a group's history stays", async () => {
    const block = (title: string) =>
      `${title}:\n\`\`\`json\n{ "id": "7", "name": "ana" }\n\`\`\`\n\n`;
    const system = "System: [2026-03-01 10:00] Exec finished";
    const wrapper = `${system}\n\n${block("Conversation info (untrusted metadata)")}${block("Sender (untrusted metadata)")}[Sun 2026-03-01 10:00 UTC] `;
    const history = `${block("Chat history since last reply (untrusted, for context)")}and you?`;
    const { shown, entries } = await from([
      user(`${wrapper}hello`),
      user(history),
      user("[note] mine"),
    ]);

    expect(shown).toEqual(["user: hello", `user: ${history}`, "user: [note] mine"]);
    expect(entries[0]).toMatchObject({
      message: { systemLines: [system] },
      extra: { message: { wrapper } },
    });
  });

  test("cron prompts, heartbeats and bookkeeping are nobody's interaction", async () => {
    const { session, shown } = await from([
      { type: "custom", customType: "model-snapshot", data: {} },
      user("mine"),
      { type: "custom_message", customType: "openclaw.runtime-context", content: "context" },
      user("[cron:1 Water] Remind me"),
      assistant("NO_REPLY"),
      user("Read HEARTBEAT.md if it exists"),
      assistant("HEARTBEAT_OK"),
    ]);
    expect(session).toMatchObject({ label: "mine", lastInteractionAt: START + 2000 });
    expect(shown).toHaveLength(5);
  });

  test("a reply's second copy is hidden, and the gateway's own remark is a notice", async () => {
    const { shown } = await from([
      assistant("Done"),
      assistant("Done", { api: "cli" }),
      assistant("Done", { provider: "openclaw", model: "delivery-mirror" }),
      assistant("Compacted", { provider: "openclaw", model: "gateway-injected" }),
      assistant("Only here", { api: "cli" }),
    ]);
    expect(shown).toEqual(["assistant: Done", "notice: Compacted", "assistant: Only here"]);
  });

  test("zero usage is no usage, and a failure in a tool's details is a failure", async () => {
    const zero = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
    const details = { status: "error", error: "no such file" };
    const { entries, session } = await from([
      assistant("a", { usage: { ...zero, input: 40 } }),
      assistant("b", { usage: zero }),
      result("c", "no such file", { details }),
    ]);
    expect(session.totalTokens).toBe(40);
    expect(entries[2]).toMatchObject({
      message: { isError: true },
      extra: { message: { details } },
    });
  });
});

describe("bad input", () => {
  test("each skipped line is named, no text is quoted, and the rest comes in", async () => {
    const bad = ["undefined", '{"type":"message","message":{"role":"user","content":"secr', "[1]"];
    const text = jsonl("s", [
      user("a"),
      ...bad,
      { type: "message", message: { role: "ghost" } },
      user("b"),
    ]);
    const { shown, problems } = await imported(
      Buffer.concat([Buffer.from(text), Buffer.from([0xe9])]),
    );

    expect(shown).toEqual(["user: a", "user: b"]);
    expect(problems.map(({ line }) => line).sort()).toEqual([3, 4, 5, 6, 8]);
    expect(JSON.stringify(problems)).not.toContain("secr");
  });

  test("an entry of an unknown type is reported, and times in seconds are understood", async () => {
    const { entries, problems } = await from([
      { ...user("a"), type: "Message" },
      { ...user("b"), timestamp: START / 1000 },
    ]);
    expect(problems).toMatchObject([
      { line: 2, message: expect.stringContaining("type is unknown") },
    ]);
    expect(entries).toMatchObject([{ type: "custom" }, { type: "message", timestamp: START }]);
  });

  test("a byte-order mark, CRLF, blank lines and compression change nothing", async () => {
    const source = lines(
      "s",
      [user("a\u2028ş"), user("b"), summary("S", { firstKeptEntryIndex: 2 })],
      1,
    );
    const clean = await imported(source.join("\n"));
    for (const other of [
      await imported(`\ufeff${source.join("\r\n\r\n")}\r\n`),
      await imported(zstd(source.join("\n")), "a.jsonl.zst"),
    ]) {
      expect([other.entries, other.context, other.problems]).toEqual([
        clean.entries,
        ["user: b", "compaction: S"],
        [],
      ]);
    }
  });

  test.each([
    ["is not a transcript", "", "a.jsonl"],
    ["is not a transcript", "name,age\nana,3\n", "a.jsonl"],
    ["compressed data is damaged", "plain text, long enough to be read", "a.jsonl.zst"],
  ])("a file is refused with '%s'", async (cause, content, name) => {
    await expect(imported(content, name)).rejects.toThrow(cause);
  });
});

describe("importing again", () => {
  const start = [user("a"), assistant("b")];
  const grown = [...start, user("c"), summary("S", { firstKeptEntryId: "e3" })];

  test("adds nothing, and a dry run stores nothing", async () => {
    const into = await importer();
    const file = saved(jsonl("s", start));
    const preview = await into.run(file, { dryRun: true });
    expect(await into.keys()).toEqual([]);

    const [first] = (await into.run(file)).sessions;
    expect(preview.sessions).toEqual([{ ...first, stored: 0 }]);
    expect((await into.run(file)).sessions).toEqual([{ ...first, added: 0, created: false }]);
    expect((await into.open(first!.key)).entries).toHaveLength(2);
  });

  test("appends what the file has gained", async () => {
    const into = await importer();
    await into.run(saved(jsonl("s", start)));
    const [report] = (await into.run(saved(jsonl("s", grown)))).sessions;
    const { shown, context } = await into.open(report!.key);
    expect([report!.added, shown.length, context]).toEqual([2, 4, ["user: c", "compaction: S"]]);
  });

  test("says so if the thread has gone on in Tacet too", async () => {
    const into = await importer();
    const { key } = (await into.run(saved(jsonl("s", start)))).sessions[0]!;
    await into.store.transcripts.append(
      (await into.open(key)).session,
      messageEntry(userMessage("here"), START),
    );

    expect((await into.run(saved(jsonl("s", start)))).problems).toEqual([]);
    const { problems } = await into.run(saved(jsonl("s", grown)));
    expect(problems).toMatchObject([
      { message: expect.stringContaining("2 of its entries were left out") },
    ]);
    expect((await into.open(key)).shown).toEqual(["user: a", "assistant: b", "user: here"]);
  });

  test("another conversation under the same id, or for another person, is another thread", async () => {
    const into = await importer();
    const file = saved(jsonl("s", start));
    for (const id of ["ana", "bo"]) {
      await into.store.people.create({ id, username: id, role: "member", createdAt: START });
    }
    for (const ownerId of [null, "ana", "bo", "bo"]) await into.run(file, { ownerId });
    await into.run(saved(jsonl("s", [user("other")])));

    const threads = await Promise.all((await into.keys()).map(into.open));
    expect(threads.map(({ session }) => `${session.ownerId} ${session.label}`).sort()).toEqual([
      "ana a",
      "bo a",
      "null other",
    ]);
  });
});

describe("an archive", () => {
  async function archived(into: Awaited<ReturnType<typeof importer>>, key: string) {
    const { session } = await into.open(key);
    const [transcript] = (await into.store.transcripts.list(key)).slice(-1);
    await writeArchive(into.deps, session, transcript!, "deleted");
    const dir = into.deps.state.archives("main");
    return path.join(dir, fs.readdirSync(dir)[0]!);
  }

  test("imports back whole", async () => {
    const source = await importer();
    const mixed = jsonl("s", [
      user("old"),
      { type: "reset", reason: "new" },
      { ...user("[Sun 2026-03-01 10:00 UTC] q", { idempotencyKey: "k" }), novel: 1 },
      assistant("abandoned"),
      {
        ...assistant([{ type: "text", text: "t", textSignature: "x" }, { type: "video" }]),
        parentId: "e3",
      },
      assistant("Remark", { provider: "openclaw", model: "gateway-injected" }),
      { type: "label", targetId: "e3", label: "here" },
      summary("S", { firstKeptEntryId: "e3", details: { readFiles: ["a"] } }),
    ]);
    const { key } = (await source.run(saved(mixed))).sessions[0]!;
    const own: Entry[] = [
      messageEntry(
        {
          ...userMessage("[cron:1] typed by hand"),
          author: { id: "p", name: "Ana" },
          systemLines: ["System: [t] x"],
        },
        START,
      ),
      messageEntry(
        {
          role: "assistant",
          content: [],
          provider: "p",
          model: "m",
          stopReason: "error",
          errorMessage: "no",
          request: { stamp: "s", estimate: 3 },
        },
        START,
      ),
      {
        type: "notice",
        id: "n",
        timestamp: START,
        level: "warning",
        text: "Careful",
        command: "/status",
      },
      {
        type: "compaction",
        id: "c",
        timestamp: START,
        summary: "T",
        firstKeptEntryId: "n",
        reason: "overflow",
        model: "p/m",
        tokensBefore: 9,
        tokensAfter: 3,
        request: "r",
        ledger: {
          pins: ["pin"],
          omitted: 1,
          items: [{ kind: "file", value: "a.ts", setting: "", source: "user" }],
        },
      },
    ];
    for (const entry of own)
      await source.store.transcripts.append((await source.open(key)).session, entry);

    await source.store.sessions.update(key, { pins: ["pinned since"] }, START);
    const back = await imported(fs.readFileSync(await archived(source, key)));
    expect(back.entries).toEqual((await source.open(key)).entries);
    expect([back.session.pins, back.earlier, back.problems]).toEqual([["pinned since"], [], []]);
  });
});
