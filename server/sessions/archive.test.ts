import fs from "node:fs";
import { expect, test } from "vitest";
import { readFiles } from "../../tests/support/folders";
import { importer } from "../../tests/support/importer";
import { messageEntry } from "../core/entries";
import { userMessage } from "../core/messages";
import { writeArchive } from "./archive";

const STAMP = "2030-01-15T12-00-00.000Z";

async function prepare(sessionId: string) {
  const { deps, store } = await importer();
  deps.clock = { now: () => Date.parse("2030-01-15T12:00:00Z") };
  const staged = await store.staging.stage([messageEntry(userMessage("hi"), 0)], {
    sessionId,
    startedAt: 0,
  });
  const session = await store.sessions.create(
    { ...staged, key: "agent:main:a", agentId: "main", kind: "dashboard" },
    0,
  );
  const [transcript] = await store.transcripts.list(session.key);
  const write = (change = {}) =>
    writeArchive(deps, { ...session, ...change }, transcript!, "reset");
  return { write, dir: deps.state.archives("main") };
}

test("an archive is private JSONL of version 3, and an incognito thread gets none", async () => {
  const { write, dir } = await prepare("s");
  await write({ incognito: true });
  expect(fs.existsSync(dir)).toBe(false);

  await write();
  const file = `${dir}/s.jsonl.reset.${STAMP}`;
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  expect(
    fs
      .readFileSync(file, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { type: "session", version: 3, id: "s" },
    {
      type: "message",
      parentId: null,
      timestamp: "1970-01-01T00:00:00.000Z",
      message: userMessage("hi"),
    },
  ]);
});

test.each(["../../escape", "x".repeat(300)])(
  "an id that is no file name gives way to its digest",
  async (id) => {
    const { write, dir } = await prepare(id);
    await write();
    expect(Object.keys(readFiles(dir))).toEqual([
      expect.stringMatching(/^[0-9a-f]{64}\.jsonl\.reset\./),
    ]);
  },
);

test("a failure is explained, and leaves no partial file", async () => {
  const { write, dir } = await prepare("s");
  fs.mkdirSync(`${dir}/s.jsonl.reset.${STAMP}/in-the-way`, { recursive: true });
  await expect(write()).rejects.toThrow("could not be archived");
  expect(readFiles(dir)).toEqual({});
});
