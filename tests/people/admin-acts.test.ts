import { expect, test, vi } from "vitest";
import { refusal, testThread } from "../support/gateway";

async function setUp({ incognito = false, visibility = "private" } = {}) {
  const { t, ana, key } = await testThread({ incognito });
  await ana.say(key, "the zebra plan");
  await ana.api.sessions.patch.mutate({ key, visibility });
  const told = async () =>
    (await ana.api.audit.visits.query()).map(({ actor, action }) => `${actor} ${action}`).reverse();
  return { t, ana, key, told, root: await t.person("root", "admin") };
}

const TEAM = { visibility: "team" };
const ACTS = {
  delete: ["delete", {}, (root, key) => root.api.sessions.delete.mutate({ key })],
  end: ["end", { incognito: true }, (root, key) => root.api.sessions.delete.mutate({ key })],
  stop: ["stop", {}, (root, key) => root.api.chat.abort.mutate({ key })],
  "stop of a reply": [
    "stop",
    {},
    async (root, key, owner) => {
      const { runId } = await (await owner.watch("chat.events", { key })).until("snapshot");
      return root.api.chat.stopReply.mutate({ key, runId });
    },
  ],
  "/stop": ["stop", TEAM, (root, key) => root.say(key, "/stop")],
  compact: ["compact", {}, (root, key) => root.api.sessions.compact.mutate({ key })],
  "/compact": ["compact", TEAM, (root, key) => root.say(key, "/compact")],
  unshare: [
    "share.private",
    TEAM,
    (root, key) => root.api.sessions.patch.mutate({ key, visibility: "private" }),
  ],
};

test.each(Object.entries(ACTS))(
  "an admin's %s does nothing until it is recorded for the owner",
  async (_, [act, options, perform]) => {
    const { t, ana, key, root, told } = await setUp(options);
    t.model.script(({ lastUserText }) =>
      lastUserText.endsWith("Wait") ? { text: "", hold: new Promise(() => {}) } : "Summary.",
    );
    const asked = t.model.nextRequest();
    await ana.api.chat.send.mutate({ key, message: "Wait" });
    await asked;
    const [before, requests] = [await ana.row(key), t.model.requests.length];

    const failing = vi.spyOn(t.gateway.tables.audit, "add").mockRejectedValue(new Error("full"));
    await perform(root, key, ana).catch(String);
    expect(await ana.row(key)).toEqual(before);
    expect(t.gateway.controls.isBusy(key)).toBe(true);
    expect(t.model.requests).toHaveLength(requests);
    failing.mockRestore();

    await perform(root, key, ana);
    expect(await told()).toEqual([`root session.${act}`]);
    const { events } = await root.api.audit.list.query({ actor: "root", action: "session." });
    expect(events).toMatchObject([{ action: `session.${act}`, owner: "ana" }]);
  },
);

test("what the owner or a teammate does, and what an admin did not get to do, is no visit", async () => {
  const { t, ana, key, root, told } = await setUp(TEAM);
  await (await t.person("ben")).api.sessions.fork.mutate({ key });
  await root.api.chat.abort.mutate({ key });
  await expect(root.api.sessions.fork.mutate({ key, entryId: "none" })).rejects.toThrow("no such");
  await ana.api.sessions.compact.mutate({ key });
  expect(await told()).toEqual([]);
  await root.api.sessions.fork.mutate({ key });
  await ana.api.sessions.delete.mutate({ key });
  expect(await told()).toEqual(["root session.fork"]);
});

test("the owner sees what becomes of an admin's copy, and of the copy's copy", async () => {
  const { t, ana, key, root, told } = await setUp();
  const copy = await root.api.sessions.fork.mutate({ key });
  await t.restart();
  const narrow = await root.token("operator.write");
  const second = await narrow.api.sessions.fork.mutate({ key: copy.key });
  await root.api.sessions.delete.mutate({ key: copy.key });
  await narrow.api.sessions.patch.mutate({ key: second.key, visibility: "team-read" });
  await root.api.sessions.export.query({ key: second.key });
  await ana.api.sessions.export.query({ key: second.key });

  expect(await told()).toEqual([
    "root session.fork",
    "root session.copy.fork",
    "root session.copy.share.team-read",
    "root session.copy.export",
  ]);
  for (const { session } of await ana.api.audit.visits.query()) expect(session.key).toBe(key);
  const seenByTeam = JSON.stringify(await (await t.person("ben")).row(second.key));
  for (const origin of [ana.actor.personId, "hmac"]) expect(seenByTeam).not.toContain(origin);
});

test("only its starter exports an incognito thread", async () => {
  const { t, ana, key, root, told } = await setUp({ incognito: true });
  const download = ({ headers }) => fetch(`${t.url}/api/export?key=${key}`, { headers });
  for (const admin of [root, t.operator]) {
    await expect(admin.api.sessions.export.query({ key })).rejects.toThrow("Only its starter");
    expect((await download(admin)).status).toBe(403);
  }
  await expect(root.api.sessions.fork.mutate({ key })).rejects.toMatchObject(refusal("FORBIDDEN"));
  expect(await told()).toEqual([]);
  expect(await (await download(ana)).text()).toContain("zebra");
});
