import fs from "node:fs";
import path from "node:path";
import { PrismaBetterSqlite3 } from "@prisma/adapter-better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { readFiles, temporaryFolder } from "../../tests/support/folders";
import { messageEntry } from "../core/entries";
import { userMessage } from "../core/messages";
import { type Database, IN_MEMORY, openDatabase } from "./database";
import { PrismaClient } from "./generated/client";
import { DurableStore, SessionStore } from "./stores";

const CANARY = "zqxcanarywqz";

function closing(db: Database) {
  onTestFinished(() => db.close());
  return db;
}

describe("a write made while another's transaction is open", () => {
  async function survivors(db: Database) {
    await db.$executeRaw`CREATE TABLE Note (text TEXT)`;
    let outside: Promise<unknown> | undefined;
    await db
      .$transaction(async (tx) => {
        await tx.$executeRaw`INSERT INTO Note VALUES ('inside')`;
        outside = db.$executeRaw`INSERT INTO Note VALUES ('outside')`.then();
        for (let i = 0; i < 20; i++) await tx.$queryRaw`SELECT 1`;
        throw new Error("roll back");
      })
      .catch(() => undefined);
    await outside;
    return db.$queryRaw`SELECT text FROM Note`;
  }

  test("outlives that transaction's rollback", async () => {
    expect(await survivors(closing(await openDatabase(IN_MEMORY)))).toEqual([{ text: "outside" }]);
  });

  test("control: the bare adapter acknowledges it and loses it", async () => {
    const bare = new PrismaClient({ adapter: new PrismaBetterSqlite3({ url: IN_MEMORY }) });
    onTestFinished(() => bare.$disconnect());
    expect(await survivors(bare)).toEqual([]);
  });
});

test("the store still answers after a transaction whose commit fails", async () => {
  const db = closing(await openDatabase(IN_MEMORY));
  const orphan = db.$transaction(async (tx) => {
    await tx.$executeRaw`PRAGMA defer_foreign_keys = ON`;
    await tx.entry.create({ data: { sessionId: "none", id: "e", type: "custom", json: "{}" } });
  });

  await expect(orphan).rejects.toThrow();
  expect(await db.$transaction((tx) => tx.entry.count())).toBe(0);
});

// SQLite unlinks a temporary file as it opens it, so only the process's descriptors show one.
describe.skipIf(process.platform !== "linux")("the store in memory, short of cache", () => {
  async function spills(db: Database) {
    const text = `${CANARY} `.repeat(50_000);
    const { staging } = new SessionStore(db, true);
    await staging.stage([messageEntry(userMessage(text), 0)], { startedAt: 0 });
    await db.$executeRaw`PRAGMA temp.cache_size = 10`;
    await db.$executeRaw`CREATE TEMP TABLE Scratch AS SELECT json FROM Entry`;
    return fs
      .readdirSync("/proc/self/fd")
      .map((fd) => `/proc/self/fd/${fd}`)
      .filter((link) => fs.statSync(link, { throwIfNoEntry: false })?.isFile())
      .some((link) => fs.readFileSync(link).includes(CANARY));
  }

  test("writes no text to a temporary file", async () => {
    expect(await spills(closing(await openDatabase(IN_MEMORY)))).toBe(false);
  });

  test("control: with SQLite's default it does", async () => {
    const db = closing(await openDatabase(IN_MEMORY));
    await db.$executeRaw`PRAGMA temp_store = DEFAULT`;
    expect(await spills(db)).toBe(true);
  });
});

test.each([
  ["still in the write-ahead log", false],
  ["already in the main file", true],
])("a scrub leaves no trace of deleted text that was %s", async (_, checkpointed) => {
  const dir = temporaryFolder();
  const store = new DurableStore(closing(await openDatabase(path.join(dir, "tacet.sqlite"))));
  const onDisk = () => Object.values(readFiles(dir)).some((bytes) => bytes.includes(CANARY));
  const entries = [CANARY, `${CANARY} `.repeat(5000)].map((t) => messageEntry(userMessage(t), 0));
  const { sessionId } = await store.staging.stage(entries, { startedAt: 0 });
  if (checkpointed) await store.scrub();

  await store.staging.purge([sessionId]);
  expect(onDisk(), "control: deleting alone leaves it").toBe(true);
  await store.scrub();
  expect(onDisk()).toBe(false);
});
