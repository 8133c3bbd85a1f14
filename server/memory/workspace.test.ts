import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { estimateText } from "../models/estimate";
import { searchMemory } from "./notes";
import { fitFiles, promptParts } from "./prompt";
import { MAX_FILE_BYTES, Workspace } from "./workspace";

let dir: string;
let own: Workspace;
let other: Workspace;
const put = (name: string, data: string | Buffer) =>
  fs.writeFileSync(path.join(own.root, name), data);

beforeEach(() => {
  dir = fs.mkdtempSync(path.join(os.tmpdir(), "tacet-workspace-"));
  // One name starts with the other, which a careless prefix test would let through.
  own = new Workspace(path.join(dir, "ana"));
  other = new Workspace(path.join(dir, "ana2"));
  own.write("memory/2026-01-01.md", "mine");
  other.write("MEMORY.md", "theirs");
});
afterEach(() => fs.rmSync(dir, { recursive: true }));

test("no path or link leads out, whether or not its target exists", () => {
  const link = (target: string, name: string) => fs.symlinkSync(target, path.join(own.root, name));
  link(path.join(other.root, "MEMORY.md"), "file");
  link(other.root, "folder");
  link(path.join(other.root, "new.md"), "dead");
  link("loop", "loop");
  link("memory", "inner");
  const ways = ["../ana2/MEMORY.md", path.join(other.root, "MEMORY.md"), "memory/../..", "file"];
  for (const name of [
    ...ways,
    "folder",
    "folder/MEMORY.md",
    "folder/a/b",
    "dead",
    "dead/a",
    "loop",
  ]) {
    expect(() => own.read(name), name).toThrow(/leads out/);
    expect(() => own.write(name, "x"), name).toThrow(/leads out/);
    expect(() => own.list(name), name).toThrow(/leads out/);
  }
  expect(other.list(".")).toEqual([{ name: "MEMORY.md", isFolder: false }]);
  expect(own.read("inner/2026-01-01.md")).toBe("mine");
});

test.each([
  ["binary", /binary/],
  ["latin", /not UTF-8/],
  ["huge", /at most 2 MB/],
  ["memory", /not a file/],
  ["latin/below", /is a file, not a folder/],
  ["a\0b", /character/],
  ["a".repeat(300), /too long/],
])("reading %j names the cause and not the folder", (name, cause) => {
  put("binary", Buffer.from([0x89, 0x50, 0, 1]));
  put("latin", Buffer.from("café au lait", "latin1"));
  put("huge", "x".repeat(MAX_FILE_BYTES + 1));
  expect(() => own.read(name)).toThrow(cause);
  expect(() => own.read(name)).not.toThrow(dir);
});

test("reading makes no folder, and the workspace itself cannot be written as a file", () => {
  const fresh = new Workspace(path.join(dir, "a", "b"));
  expect([fresh.read("MEMORY.md"), fresh.list(".")]).toEqual([null, []]);
  expect(() => fresh.write(".", "x")).toThrow(/not a file/);
  expect(fs.existsSync(path.join(dir, "a"))).toBe(false);
});

test("a file with a BOM and CRLF gives the same prompt and results as a clean one", async () => {
  const outcome = async (text: string) => {
    put("MEMORY.md", text);
    const found = await searchMemory({ "": own }, "teas", 5);
    return [promptParts(fitFiles(other, own, 400)), found.map((passage) => passage.snippet)];
  };
  const clean = await outcome("Likes tea\nLives in İzmir\n");
  expect(clean).toEqual([
    [{ name: "MEMORY.md", text: "# MEMORY.md\nLikes tea\nLives in İzmir" }],
    ["Likes tea"],
  ]);
  expect(await outcome("\uFEFFLikes tea\r\nLives in İzmir\r\n\r\n")).toEqual(clean);
});

test.each(["word ", "压缩", "🙂", "слово "])("files of %j share the prompt's budget", (unit) => {
  other.write("AGENTS.md", unit.repeat(5000));
  put("MEMORY.md", unit.repeat(1_000_000));
  const sizes = promptParts(fitFiles(other, own, 409)).map(({ text }) => estimateText(text));
  expect(sizes[0]! + sizes[1]!).toBeLessThanOrEqual(409);
  expect(Math.min(...sizes)).toBeGreaterThan(190);
});

test("memory search ranks lines, says where they are and passes over a binary note", async () => {
  put("memory/2026-01-03.md", Buffer.from([0, 1]));
  own.write("memory/2026-01-02.md", "- The car is blue\n- Ana bought a red car\n");
  expect(await searchMemory({ "": own }, "Which car did she buy?", 5)).toEqual([
    { path: "memory/2026-01-02.md", offset: 18, snippet: "- Ana bought a red car" },
    { path: "memory/2026-01-02.md", offset: 0, snippet: "- The car is blue" },
  ]);
});
