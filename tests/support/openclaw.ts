import fs from "node:fs";
import path from "node:path";
import Sqlite from "better-sqlite3";

// Builders for state in OpenClaw's formats. All content is invented.

type Fields = Record<string, unknown>;

export const START = Date.parse("2026-03-01T10:00:00Z");

export const user = (content: unknown, fields: Fields = {}) => ({
  type: "message",
  message: { role: "user", content, ...fields },
});

export const assistant = (content: string | Fields[], fields: Fields = {}) => ({
  type: "message",
  message: {
    role: "assistant",
    content: typeof content === "string" ? [{ type: "text", text: content }] : content,
    api: "openai-completions",
    provider: "acme",
    model: "big",
    stopReason: "stop",
    ...fields,
  },
});

export const call = (id: string) =>
  assistant([{ type: "toolCall", id, name: "read", arguments: { path: "a" } }], {
    stopReason: "toolUse",
  });

export const result = (toolCallId: string, text: string, fields: Fields = {}) => ({
  type: "message",
  message: {
    role: "toolResult",
    toolCallId,
    toolName: "read",
    content: [{ type: "text", text }],
    isError: false,
    ...fields,
  },
});

/** Entry n is on line n + 1, is called `e<n>`, follows the one before, and is n seconds in. */
export function lines(id: string, entries: (Fields | string)[], version = 3): string[] {
  const at = (n: number) => new Date(START + n * 1000).toISOString();
  const header = {
    type: "session",
    id,
    timestamp: at(0),
    cwd: "/w",
    ...(version > 1 && { version }),
  };
  return [
    JSON.stringify(header),
    ...entries.map((entry, i) => {
      const links = version > 1 && { id: `e${i + 1}`, parentId: i > 0 ? `e${i}` : null };
      if (typeof entry === "string") return entry;
      return JSON.stringify({ ...links, timestamp: at(i + 1), ...entry });
    }),
  ];
}

export const jsonl = (...args: Parameters<typeof lines>): string =>
  `${lines(...args).join("\n")}\n`;

/** One agent's `sessions` folder, as files for `temporaryFolder`. */
export const sessionFiles = (
  index: Record<string, Fields>,
  files: Record<string, string | Uint8Array> = {},
  agentId = "main",
) =>
  Object.fromEntries(
    Object.entries({ "sessions.json": JSON.stringify(index, null, 2), ...files }).map(
      ([name, content]) => [`agents/${agentId}/sessions/${name}`, content],
    ),
  );

/** A Zstandard frame of one stored block, since Node 20 has no compressor. */
export function zstd(text: string): Buffer {
  const data = Buffer.from(text);
  const head = Buffer.from("28b52ffda000000000000000", "hex");
  head.writeUInt32LE(data.length, 5);
  head.writeUIntLE((data.length << 3) | 1, 9, 3);
  return Buffer.concat([head, data]);
}

/** Creates the main agent's database, with a table for each list of rows, and leaves it open. */
export function writeDatabase(dir: string, tables: Record<string, Fields[]>): Sqlite.Database {
  const file = path.join(dir, "agents/main/agent/openclaw-agent.sqlite");
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const db = new Sqlite(file);
  db.pragma("journal_mode = WAL");
  for (const [table, rows] of Object.entries(tables)) {
    const columns = [...new Set(rows.flatMap(Object.keys))];
    db.exec(`CREATE TABLE ${table} (${columns.join()})`);
    const insert = db.prepare(`INSERT INTO ${table} VALUES (${columns.map(() => "?").join()})`);
    for (const row of rows) insert.run(columns.map((column) => row[column] ?? null));
  }
  return db;
}

export const eventRows = (sessionId: string, entries: Fields[]) =>
  lines(sessionId, entries, 4).map((event_json, seq) => ({
    session_id: sessionId,
    seq,
    event_json,
  }));
