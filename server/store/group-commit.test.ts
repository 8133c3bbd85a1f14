import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test, vi } from "vitest";
import { GroupCommit } from "./group-commit";
import { StatementLock } from "./statement-lock";

function open() {
  vi.spyOn(performance, "now").mockReturnValue(0);
  const statements: string[] = [];
  const db = new Sqlite(":memory:", { verbose: (sql) => statements.push(String(sql)) });
  onTestFinished(() => void db.close());
  db.exec("CREATE TABLE Item (name TEXT UNIQUE)");
  const group = new GroupCommit(db, new StatementLock());
  const insert = db.prepare("INSERT INTO Item VALUES (?)");
  return {
    add: (...names) => group.add(() => names.map((name) => insert.run(name).changes)),
    names: () => db.prepare("SELECT name FROM Item ORDER BY rowid").pluck().all(),
    commits: () => statements.filter((sql) => sql === "COMMIT").length,
  };
}

test("writes that are ready together share a commit, and hear of it afterwards", async () => {
  const { add, names, commits } = open();
  const seen = await Promise.all(["a", "b", "c"].map((name) => add(name).then(commits)));
  expect(seen).toEqual([1, 1, 1]);
  await add("d");
  expect([commits(), names()]).toEqual([2, ["a", "b", "c", "d"]]);
});

test("a write that fails leaves nothing, and takes no other with it", async () => {
  const { add, names } = open();
  const settled = await Promise.allSettled([add("a"), add("b", "a"), add("c"), add("c")]);
  expect(settled.map(({ status }) => status).join()).toBe("fulfilled,rejected,fulfilled,rejected");
  expect(names()).toEqual(["a", "c"]);
});
