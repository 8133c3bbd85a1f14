import fs from "node:fs";
import path from "node:path";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../../tests/support/folders";
import { messageEntry } from "../core/entries";
import { userMessage } from "../core/messages";
import { searchMessages } from "../search/search";
import { readMigrations } from "./migrate";
import { openStores } from "./stores";

test("an older index is searched as it is until it is rebuilt", async () => {
  const file = path.join(temporaryFolder(), "tacet.sqlite");
  fs.writeFileSync(file, "");
  const { durable, memory } = await openStores(file);
  onTestFinished(() => void Promise.all([durable.close(), memory.close()]));
  const texts = ["ฉันชอบแมวดำ", "Mart faturasını gönderdim", "ข้าวผัด"];
  const entries = texts.map((text) => messageEntry(userMessage(text), 0));
  const staged = await durable.staging.stage(entries, { startedAt: 0 });
  const fields = { key: "agent:main:dashboard:1", agentId: "main", kind: "dashboard" } as const;
  await durable.sessions.create({ ...staged, ...fields, ownerId: "ana" }, 0);

  // Format 1 held Thai letter by letter, without its tone marks.
  const older = new Sqlite(file);
  const respell = older.prepare("UPDATE EntryIndex SET speech = ? WHERE rowid >> 28 = ?");
  respell.run(" ฉ ั น ช อ บ แ ม ว ด ํา ", 1);
  respell.run(" ข า ว ผ ั ด ", 3);
  const { sql } = readMigrations().find(({ name }) => name.endsWith("_index_rebuild"));
  older.exec(`DROP TABLE IndexRebuild; ${sql}`).close();

  const found = async (query: string) =>
    (await searchMessages(durable.index, [{ ownerId: "ana" }], { query, limit: 9 })).map(
      ({ snippet }) => texts.indexOf(snippet),
    );
  const all = () => Promise.all(["แมว", "fatura", "ข้าว", '"แมวดำ"'].map(found));
  await durable.indexRebuild.run(AbortSignal.abort());
  expect(await all()).toEqual([[0], [1], [2], []]);

  await durable.indexRebuild.run(new AbortController().signal);
  expect(await durable.index.isRebuilding()).toBe(false);
  expect(await all()).toEqual([[0], [1], [2], [0]]);
});
