import { expect, onTestFinished, test, vi } from "vitest";
import { startHarness } from "../support/harness";

test("a person's list walks their own and shared sessions, never everyone's", async () => {
  const t = await startHarness();
  onTestFinished(() => t.close());
  const [ana, root] = [await t.person("ana"), await t.person("root", "admin")];
  const { raw } = t.gateway.stores.durable["db"];
  const query = vi.spyOn(raw, "query");

  /** The first column of each index that the list is read along. */
  async function indexes(person, filter = {}) {
    query.mockClear();
    await person.api.sessions.list.query(filter);
    const lists = query.mock.calls.filter(([{ sql }]) => sql.startsWith("SELECT Session.*"));
    const plans = await Promise.all(
      lists.map(([{ sql, values }]) => raw.query({ sql: `EXPLAIN QUERY PLAN ${sql}`, values })),
    );
    return plans.map(([{ detail }]) => /INDEX Session_([a-zA-Z]+)/.exec(detail)?.[1]);
  }

  expect(await indexes(ana)).toEqual(["ownerId", "visibility", "visibility"]);
  expect(await indexes(root)).toEqual(["ownerId", "visibility", "visibility", "kind"]);
  expect(await indexes(root, { everyone: true })).toEqual(["archived"]);
});
