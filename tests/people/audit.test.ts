import { expect, test, vi } from "vitest";
import { testThread } from "../support/gateway";

async function reviewed(incognito = false) {
  const { t, ana, key } = await testThread({ incognito });
  await ana.say(key, "the zebra plan");
  return { t, ana, key, root: await t.person("root", "admin") };
}

const LOOKS = {
  history: ["session.read", (admin, key) => admin.api.chat.history.query({ key })],
  events: [
    "session.read",
    async (admin, key) => (await admin.watch("chat.events", { key, lastEventId: "0" })).events,
  ],
  search: [
    "session.search",
    (admin, key) => admin.api.sessions.search.query({ key, query: "zebra" }),
  ],
  "search of everyone": [
    "session.search",
    (admin) => admin.api.sessions.search.query({ everyone: true, query: "zebra" }),
  ],
  export: ["session.export", (admin, key) => admin.api.sessions.export.query({ key })],
  fork: ["session.fork", (admin, key) => admin.api.sessions.fork.mutate({ key })],
  download: [
    "session.export",
    async ({ headers }, key, url) =>
      (await fetch(`${url}/api/export?key=${key}`, { headers })).text(),
  ],
};

test.each(Object.entries(LOOKS))(
  "an admin's %s gives nothing until it is recorded",
  async (_, [action, look]) => {
    const { t, ana, key, root } = await reviewed();
    const seen = async () => JSON.stringify(await look(root, key, t.url).catch(String));
    const failing = vi
      .spyOn(t.gateway.stores.durable.audit, "add")
      .mockRejectedValue(new Error("full"));
    expect(await seen()).not.toContain("zebra");
    failing.mockRestore();

    expect(await seen()).toContain("zebra");
    expect(await ana.api.audit.visits.query()).toMatchObject([
      { actor: "root", action, session: { key } },
    ]);
    expect(await root.api.audit.visits.query()).toEqual([]);
  },
);

test.each([false, true])(
  "the log names a thread only by a digest (incognito: %s)",
  async (incognito) => {
    const { t, ana, key, root } = await reviewed(incognito);
    expect(await root.row(key)).toMatchObject({ label: "the zebra plan" });
    await root.api.chat.history.query({ key });
    await root.api.sessions.search.query({ key, query: "zebra" });
    await root.api.sessions.delete.mutate({ key });

    const { events } = await root.api.audit.list.query({ action: "session." });
    expect(events.map(({ action }) => action)).toEqual([
      incognito ? "session.end" : "session.delete",
      "session.search",
      "session.read",
    ]);
    for (const { subject } of events) expect(subject).toMatch(/^hmac-sha256:v1:\w+:[\da-f]{64}$/);
    const everything = JSON.stringify(await t.gateway.stores.durable.audit.list({ limit: 100 }));
    for (const content of ["zebra", key.slice(-36)]) expect(everything).not.toContain(content);
    expect(await ana.api.audit.visits.query()).toMatchObject([
      { session: null },
      { session: null },
      { session: null },
    ]);
  },
);

test("a search makes one record as it is typed, and another search makes another", async () => {
  const { t, ana, key, root } = await reviewed();
  const type = (word: string, where: object) =>
    Promise.all(
      [...word].map((_, i) =>
        root.api.sessions.search.query({ ...where, query: word.slice(0, i + 1), prefix: true }),
      ),
    );
  await type("zebra plan", { key });
  expect(await ana.api.audit.visits.query()).toHaveLength(1);
  await type("plan", { key });
  t.clock.advance(60_000);
  await type("plan", { key });
  expect(await ana.api.audit.visits.query()).toHaveLength(3);

  await type("zebra", { everyone: true });
  const { events } = await root.api.audit.list.query({ action: "session.search" });
  expect(events.map(({ owner }) => owner)).toEqual(["ana", null, "ana", "ana", "ana"]);
});

test("an owner reaches every visit, page by page", async () => {
  const { ana, key, root } = await reviewed();
  await root.api.chat.history.query({ key });
  for (let i = 0; i < 200; i++) await root.api.sessions.export.query({ key });

  const newest = await ana.api.audit.visits.query();
  expect(newest).toHaveLength(200);
  expect(await ana.api.audit.visits.query({ limit: 2 })).toEqual(newest.slice(0, 2));
  expect(await ana.api.audit.visits.query({ cursor: newest.at(-1).seq })).toMatchObject([
    { action: "session.read", session: { key } },
  ]);
});

test("the CSV is filtered, and holds no formula", async () => {
  const { t, root } = await reviewed();
  for (const subject of ["=1+1", "+1", "-1", "@a", 'a,"b"\n=c', "a;=b"]) {
    await t.gateway.audit.record({ name: "ana" }, "test", subject);
  }
  const cells = ['"a;=b"', '"a,""b""\n=c"', "'@a", "'-1", "'+1", "'=1+1"];
  const lines = cells.map((cell) => `2030-01-15T12:00:00.000Z,ana,test,${cell},,\r\n`);
  expect(await root.api.audit.export.mutate({ actor: "ana" })).toEqual({
    csv: `\uFEFFtime,actor,action,subject,owner,reason\r\n${lines.join("")}`,
    nextCursor: null,
  });
});
