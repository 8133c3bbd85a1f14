import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import set from "es-toolkit/compat/set";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readFiles, temporaryFolder, writeFiles } from "../../../tests/support/folders";
import { importer } from "../../../tests/support/importer";
import {
  START,
  assistant,
  eventRows,
  jsonl,
  sessionFiles,
  user,
  writeDatabase,
  zstd,
} from "../../../tests/support/openclaw";
import { messageEntry } from "../../core/entries";
import { userMessage } from "../../core/messages";

const MAIN = "agent:main:main";
const STAMP = "2026-03-01T10-00-00.000Z";
const row = (sessionId: string, fields: object = {}) => ({
  sessionId,
  updatedAt: START + 9000,
  ...fields,
});
const chat = (id: string) => jsonl(id, [user(`in ${id}`)]);

/** Every import here also shows that the source is unchanged and that a second run adds nothing. */
async function imported(dir: string, files?: Record<string, string>) {
  const into = await importer(files);
  const before = readFiles(dir);
  const report = await into.run(dir);
  const again = await into.run(dir);
  expect(again.sessions).toEqual(report.sessions.map((s) => ({ ...s, added: 0, created: false })));
  expect([again.files, again.problems]).toEqual([[], report.problems]);
  expect(readFiles(dir)).toEqual(before);
  return { ...into, ...report };
}
const fromFiles = (...args: Parameters<typeof sessionFiles>) =>
  imported(temporaryFolder(sessionFiles(...args)));

describe("sessions.json", () => {
  test("a row keeps its clocks, name and settings, and all but its disposable fields", async () => {
    const clocks = { sessionStartedAt: START - 5, lastInteractionAt: START + 5 };
    const settings = {
      label: "Plans",
      pinnedAt: 1,
      archivedAt: 1,
      verboseLevel: "on",
      queueMode: "collect",
      totalTokens: 77,
    };
    const model = { providerOverride: "openai", modelOverride: "a/b:c" };
    const unknown = { novel: "kept", skillsSnapshot: { prompt: "bulky" } };
    const { open, store } = await fromFiles(
      { "agent:main:plans": row("a", { ...clocks, ...settings, ...model, ...unknown }) },
      { "a.jsonl": chat("a") },
    );

    expect((await open("agent:main:plans")).session).toMatchObject({
      ...clocks,
      sessionId: "a",
      updatedAt: START + 9000,
      label: "Plans",
      pinned: true,
      archived: true,
      verbose: true,
      queueMode: "collect",
      totalTokens: 77,
      model: "openai/a/b:c",
    });
    const stored = JSON.stringify((await store.transcripts.read("a").next()).value);
    expect([stored.includes('"novel":"kept"'), stored.includes("bulky")]).toEqual([true, false]);
  });

  test("without clocks a row starts at its header and has been idle since, and displayName is no label", async () => {
    const { open } = await fromFiles(
      { [MAIN]: row("a", { displayName: "said in private" }) },
      { "a.jsonl": chat("a") },
    );
    expect((await open(MAIN)).session).toMatchObject({
      sessionStartedAt: START,
      lastInteractionAt: START,
      label: null,
    });
  });

  test.each([
    ["another machine's path", "/home/x/.openclaw/agents/main/sessions/b.jsonl", "b.jsonl"],
    ["a Windows path", "C:\\Users\\x\\.openclaw\\b.jsonl", "b.jsonl"],
    ["a stale name", "/x/gone.jsonl", "a.jsonl"],
    ["no name", undefined, "a-topic-42.jsonl"],
  ])("%s finds the transcript, whatever id its header has", async (_, sessionFile, name) => {
    const { open, problems, keys } = await fromFiles(
      { [MAIN]: row("a", { sessionFile }) },
      { [name]: chat("z") },
    );
    expect(await open(MAIN)).toMatchObject({ session: { sessionId: "a" }, shown: ["user: in z"] });
    expect([problems, await keys()]).toEqual([[], [MAIN]]);
  });

  test("a cron job and its run may share a transcript, or name the wrong one", async () => {
    const [job, run] = ["agent:main:cron:j", "agent:main:cron:j:run:a"];
    const index = {
      [run]: row("a"),
      [job]: row("a", { sessionFile: "b.jsonl" }),
      [MAIN]: row("b"),
    };
    const { open } = await fromFiles(index, { "a.jsonl": chat("a"), "b.jsonl": chat("b") });
    expect(await open(job)).toMatchObject({
      session: { sessionId: "a", kind: "cron" },
      shown: ["user: in a"],
    });
    expect((await open(run)).shown).toEqual(["user: in a"]);
  });

  test("paths and links that lead outside are not followed, and each bad row is named by line", async () => {
    const outside = path.join(temporaryFolder({ "x.jsonl": chat("outside") }), "x.jsonl");
    const rows = [
      `"agent:main:absolute": ${JSON.stringify(row("a", { sessionFile: outside }))}`,
      `"agent:main:relative": ${JSON.stringify(row("b", { sessionFile: "../x.jsonl" }))}`,
      `"agent:main:link": ${JSON.stringify(row("c"))}`,
      `"agent:main:no-id": {}`,
      `"agent:main:number": 3`,
      `"${MAIN}": ${JSON.stringify(row("d"))}`,
      `"agent:main:torn": { "sessionId": "e`,
    ];
    const dir = temporaryFolder(
      sessionFiles(
        {},
        {
          "sessions.json": `\ufeff{\r\n${rows.join(",\r\n")}`,
          "../x.jsonl": chat("outside"),
          "d.jsonl": chat("d"),
        },
      ),
    );
    fs.symlinkSync(outside, path.join(dir, "agents/main/sessions/c.jsonl"));
    const { problems, sessions } = await imported(dir);

    const byLine = Object.fromEntries(problems.map(({ line, message }) => [line, message]));
    const causes = {
      2: "outside the source",
      3: "outside the source",
      4: "is missing",
      5: "no sessionId",
      6: "not an object",
      8: "not valid JSON",
    };
    expect(byLine).toEqual(
      Object.fromEntries(
        Object.entries(causes).map(([line, cause]) => [line, expect.stringContaining(cause)]),
      ),
    );
    expect(sessions.map(({ entries }) => entries)).toEqual([0, 0, 0, 1]);
  });

  test("an empty index is reported, and once it is repaired nothing comes twice", async () => {
    const dir = temporaryFolder(sessionFiles({}, { "sessions.json": "", "a.jsonl": chat("a") }));
    const { run, keys, problems } = await imported(dir);
    expect(problems).toMatchObject([{ line: 1, unreadable: true }]);
    writeFiles(dir, sessionFiles({ [MAIN]: row("a") }));
    expect((await run(path.join(dir, "agents/main/sessions/sessions.json"))).problems).toEqual([]);
    expect(await keys()).toEqual([MAIN]);
  });

  test("a transcript that turns up later fills its session", async () => {
    const dir = temporaryFolder(sessionFiles({ [MAIN]: row("a") }, { "a.jsonl": "not JSON" }));
    const { run, open, problems } = await imported(dir);
    expect(problems).toHaveLength(1);
    writeFiles(dir, { "agents/main/sessions/a.jsonl": chat("a") });
    await run(dir);
    expect((await open(MAIN)).shown).toEqual(["user: in a"]);
  });
});

describe("other files", () => {
  test("an unindexed transcript becomes an archived thread, and look-alikes do not", async () => {
    const lookAlikes = [
      "a.trajectory.jsonl",
      "a.checkpoint.0b0e.jsonl",
      "a.jsonl.bak-1-2",
      `a.jsonl.bak.${STAMP}`,
      "a.jsonl.lock",
      "sessions.json.tmp",
    ];
    const files = Object.fromEntries(
      ["lost.jsonl", ...lookAlikes].map((name) => [name, chat(name)]),
    );
    const { open, sessions, files: copied } = await fromFiles({}, files);

    expect([sessions.length, copied]).toEqual([1, []]);
    expect(await open(sessions[0]!.key)).toMatchObject({
      session: { archived: true, ownerId: null },
      shown: ["user: in lost.jsonl"],
    });
  });

  test("a checkpoint counts only where it holds history that the transcript lacks", async () => {
    const checkpoint = (sessionId: string, sessionFile?: string) => ({
      preCompaction: { sessionId, sessionFile },
    });
    const compactionCheckpoints = [
      checkpoint("old"),
      checkpoint("a", "/x/a.checkpoint.1.jsonl"),
      checkpoint("a"),
      checkpoint("gone"),
    ];
    const { open, store, sessions } = await fromFiles(
      { [MAIN]: row("a", { compactionCheckpoints }) },
      {
        "old.jsonl": jsonl("old", [{ ...user("long ago"), id: "x" }]),
        "a.checkpoint.1.jsonl": chat("a"),
        "a.jsonl": chat("a"),
      },
    );

    const { session, earlier } = await open(MAIN);
    expect([sessions.length, earlier]).toMatchObject([
      1,
      [{ endReason: "compacted", shown: ["user: long ago"] }],
    ]);
    expect(await store.transcripts.lineage(session)).toEqual(["a", "old"]);
  });

  test("archives arrive uncompressed, and a damaged one leaves no file", async () => {
    const [reset, deleted] = [`a.jsonl.reset.${STAMP}`, `b.jsonl.deleted.${STAMP}`];
    const { deps, problems } = await fromFiles(
      {},
      {
        [reset]: chat("a"),
        [`${deleted}.zst`]: zstd(chat("b")),
        [`c${reset}.zst`]: zstd(chat("c")).subarray(0, 40),
      },
    );
    expect(readFiles(deps.state.archives("main"))).toEqual({
      [reset]: chat("a"),
      [deleted]: chat("b"),
    });
    expect(problems).toMatchObject([{ message: expect.stringContaining("damaged") }]);
  });

  test("memory is copied for each agent, and never over what Tacet has", async () => {
    const dir = temporaryFolder({
      ...sessionFiles({}, {}, "work"),
      "workspace/MEMORY.md": "theirs",
      "workspace/memory/2026-03-01.md": "a note",
      "workspace/photo.png": "picture",
      "workspace-work/memory.md": "at work",
    });
    const { deps } = await imported(dir, { "agents/main/workspace/MEMORY.md": "ours" });
    expect(readFiles(path.join(deps.state.dir, "agents"))).toEqual({
      "main/workspace/MEMORY.md": "ours",
      "main/workspace/memory/MEMORY.openclaw.md": "theirs",
      "main/workspace/memory/2026-03-01.md": "a note",
      "work/workspace/MEMORY.md": "at work",
    });
  });

  test("a folder that is none of OpenClaw's is refused", async () => {
    await expect(imported(temporaryFolder({ "a.txt": "" }))).rejects.toThrow(
      "not an OpenClaw state",
    );
  });
});

describe("a key that Tacet already has", () => {
  test.each([
    ["later", START + 1, "user: in Tacet", "user: in a"],
    ["earlier", START - 1, "user: in a", "user: in Tacet"],
  ])(
    "with a conversation that is %s: the newer goes on and the older stays readable",
    async (_, at, current, older) => {
      const { store, run, open } = await importer();
      const session = await store.sessions.create({ key: MAIN, agentId: "main", kind: "main" }, at);
      await store.transcripts.append(session, messageEntry(userMessage("in Tacet"), at));
      const dir = temporaryFolder(sessionFiles({ [MAIN]: row("a") }, { "a.jsonl": chat("a") }));
      await run(dir);
      await run(dir);
      expect(await open(MAIN)).toMatchObject({ shown: [current], earlier: [{ shown: [older] }] });
    },
  );

  test("follows a reset in place that the source has had since", async () => {
    const dir = temporaryFolder(sessionFiles({ [MAIN]: row("a") }, { "a.jsonl": chat("a") }));
    const { run, open } = await imported(dir);
    const since = [
      user("in a"),
      assistant("reply"),
      { type: "reset", reason: "new" },
      user("fresh"),
    ];
    writeFiles(dir, { "agents/main/sessions/a.jsonl": jsonl("a", since) });
    await run(dir);
    expect(await open(MAIN)).toMatchObject({
      shown: ["user: fresh"],
      earlier: [{ shown: ["user: in a", "assistant: reply"] }],
    });
  });
});

describe("SQLite", () => {
  const node = (key: string, id: string, entry = {}) => ({
    session_key: key,
    current_session_id: id,
    entry_json: JSON.stringify(entry),
    updated_at: START,
  });
  const window = (key: string, id: string, created_at = 1) => ({
    session_key: key,
    session_id: id,
    created_at,
    reason: null,
  });
  const fromTables = (tables: Parameters<typeof writeDatabase>[1], files = {}) => {
    const dir = temporaryFolder(files);
    writeDatabase(dir, tables).close();
    return imported(dir);
  };

  test("windows, compressed rows and senders, while OpenClaw has the file open", async () => {
    const key = "agent:main:telegram:group:-100";
    const said = user("hello", { __openclaw: { senderId: "7", senderName: "Ayşe" } });
    const replies = Array.from({ length: 45 }, (_, i) => assistant(`reply ${i}`));
    const packed = eventRows("b", [said, ...replies]).map((event) => ({
      ...event,
      event_json: null,
      event_zstd: zstd(event.event_json),
    }));
    const dir = temporaryFolder();
    const db = writeDatabase(dir, {
      session_nodes: [node(key, "b")],
      session_windows: [window(key, "b", 2), window(key, "a")],
      transcript_events: [...packed, ...eventRows("a", [user("before")])],
      auth_profile_store: [{ secret: "zqxsecret" }],
    });
    const { open, deps, problems } = await imported(dir).finally(() => db.close());

    const { session, entries, earlier } = await open(key);
    expect([problems, entries.length, session.updatedAt]).toEqual([[], 46, START]);
    expect(entries[0]).toMatchObject({ message: { author: { id: "telegram:7", name: "Ayşe" } } });
    expect(earlier).toMatchObject([{ sessionId: "a", shown: ["user: before"] }]);
    const holdsSecret = (folder: string) =>
      Object.values(readFiles(folder)).join().includes("zqxsecret");
    expect([holdsSecret(dir), holdsSecret(deps.state.dir)]).toEqual([true, false]);
  });

  test("the tables from before schema 14, and a damaged row", async () => {
    const { current_session_id: session_id, ...entry } = node(MAIN, "a");
    const { open, problems } = await fromTables({
      session_entries: [{ ...entry, session_id }],
      sessions: [window(MAIN, "a")],
      transcript_events: [
        ...eventRows("a", [user("old")]),
        { session_id, seq: 2, event_zstd: Buffer.from("damaged") },
      ],
    });
    expect((await open(MAIN)).shown).toEqual(["user: old"]);
    expect(problems).toMatchObject([{ file: expect.stringMatching(/sqlite#a$/), line: 3 }]);
  });

  test("cold archives, in a row or in a file, and one that fails its checksum", async () => {
    const cold = (id: string) => {
      const events = eventRows(id, [user(`cold ${id}`)]).map((row) =>
        JSON.stringify({ kind: "event", row }),
      );
      const archive_blob = zstd(['{"kind":"header"}', ...events, ""].join("\n"));
      return {
        session_id: id,
        last_seq: 1,
        archive_blob,
        archive_sha256: createHash("sha256").update(archive_blob).digest("hex"),
      };
    };
    const inFile = cold("b");
    const { open, problems } = await fromTables(
      {
        session_nodes: ["a", "b", "c"].map((id) => node(`agent:main:${id}`, id)),
        session_transcript_cold_archives: [
          cold("a"),
          { ...inFile, archive_blob: null },
          { ...cold("c"), archive_sha256: "0" },
        ],
      },
      { [`agents/main/sessions/cold/${inFile.archive_sha256}.jsonl.zst`]: inFile.archive_blob },
    );
    expect([(await open("agent:main:a")).shown, (await open("agent:main:b")).shown]).toEqual([
      ["user: cold a"],
      ["user: cold b"],
    ]);
    expect(problems).toMatchObject([{ message: expect.stringContaining("checksum") }]);
  });

  test("an archive that is a row and a file comes once, and JSONL left beside the database is no duplicate", async () => {
    const archive = (id: string, reason: string) => ({
      session_id: id,
      session_key: MAIN,
      reason,
      encoding: "zstd",
      created_at: 1,
      archive_name: `${id}.jsonl.${reason}.${STAMP}.${"f".repeat(32)}.zst`,
      archive_blob: zstd(chat(id)),
    });
    const deleted = archive("d", "deleted");
    const { open, keys, files } = await fromTables(
      {
        session_nodes: [node(MAIN, "a")],
        transcript_events: eventRows("a", [user("in a"), user("newer")]),
        session_transcript_archives: [deleted, archive("r", "reset")],
      },
      sessionFiles(
        { [MAIN]: row("a"), "agent:main:left": row("b") },
        {
          "a.jsonl": chat("a"),
          "b.jsonl": chat("b"),
          "d.jsonl": chat("d"),
          [deleted.archive_name]: deleted.archive_blob,
        },
      ),
    );
    expect([await keys(), files.length]).toEqual([["agent:main:left", MAIN], 2]);
    expect(await open(MAIN)).toMatchObject({
      shown: ["user: in a", "user: newer"],
      earlier: [{ shown: ["user: in r"] }],
    });
  });

  test("a file that is no database is reported, and the rest comes in", async () => {
    const files = sessionFiles(
      { [MAIN]: row("a") },
      { "a.jsonl": chat("a"), "../agent/openclaw-agent.sqlite": "no database".repeat(99) },
    );
    const { problems, keys } = await imported(temporaryFolder(files));
    expect([problems, await keys()]).toMatchObject([
      [{ message: expect.stringContaining("not an SQLite database") }],
      [MAIN],
    ]);
  });
});

test("no odd value in a row or an entry keeps the rest from being imported", async () => {
  const odd = fc.constantFrom(
    null,
    "",
    "e1",
    "entry-2",
    -1,
    1e300,
    true,
    [],
    [null],
    {},
    { type: 1 },
  );
  const rowFields = [
    "updatedAt",
    "totalTokens",
    "label",
    "sessionFile",
    "lastChannel",
    "lastTo",
    "origin",
    "compactionCheckpoints",
  ];
  const entryFields = [
    "id",
    "parentId",
    "timestamp",
    "type",
    "summary",
    "tokensAfter",
    "firstKeptEntryId",
    "message",
    "message.content",
    "message.content.0",
    "message.usage.input",
  ];
  const paths = [
    ...rowFields.map((field) => `row.${field}`),
    ...[0, 1, 2].flatMap((i) => entryFields.map((field) => `entries.${i}.${field}`)),
  ];
  const cases = fc
    .sample(fc.array(fc.tuple(fc.constantFrom(...paths), odd), { minLength: 3 }), {
      seed: 1,
      numRuns: 150,
    })
    .map((changes, i) => {
      const each = {
        row: row(`s${i}`),
        entries: [user("a"), { type: "compaction", summary: "S" }, assistant("b")],
      };
      for (const [path, value] of changes) set(each, path, structuredClone(value));
      return each;
    });
  const dir = temporaryFolder(
    sessionFiles(
      Object.fromEntries(cases.map(({ row }) => [`agent:main:direct:${row.sessionId}`, row])),
      Object.fromEntries(
        cases.map(({ row, entries }) => [`${row.sessionId}.jsonl`, jsonl(row.sessionId, entries)]),
      ),
    ),
  );
  const { run, keys } = await importer();
  await run(dir);
  expect(await keys()).toHaveLength(150);
});
