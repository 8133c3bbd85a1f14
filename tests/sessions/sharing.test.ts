import { expect, test } from "vitest";
import { testBridge } from "../support/bridge";
import { refusal, testThread } from "../support/gateway";

const share = (person, key: string, visibility: string) =>
  person.api.sessions.patch.mutate({ key, visibility });

test.each(["an admin", "its owner, now a viewer"])("%s only narrows the sharing", async (who) => {
  const { t, ana, key } = await testThread();
  const [root, ben] = [await t.person("root", "admin"), await t.person("ben")];
  await share(ana, key, "team");
  const change = who === "an admin" ? { disabled: true } : { role: "viewer" };
  await root.api.users.update.mutate({ username: "ana", ...change });
  const actor = who === "an admin" ? root : ana;

  await share(actor, key, "team-read");
  await expect(share(actor, key, "team")).rejects.toMatchObject(refusal("FORBIDDEN"));
  expect(await ben.row(key)).toMatchObject({ visibility: "team-read", rights: [] });
  await Promise.all([share(actor, key, "private"), share(actor, key, "private")]);
  await expect(share(actor, key, "team-read")).rejects.toMatchObject(refusal("FORBIDDEN"));
  await expect(ben.row(key)).rejects.toMatchObject(refusal("NOT_FOUND"));
  const { events } = await root.api.audit.list.query({ action: "session.share.private" });
  expect(events).toHaveLength(1);
});

test("a read token takes nothing back, whatever becomes of its owner", async () => {
  const { t, ana, key } = await testThread();
  const token = await ana.token("operator.read");
  await share(ana, key, "team");
  for (const role of ["member", "viewer"]) {
    await t.operator.api.users.update.mutate({ username: "ana", role });
    await expect(share(token, key, "private")).rejects.toThrow("needs the scope operator.write");
    await expect(token.api.sessions.delete.mutate({ key })).rejects.toThrow("needs the scope");
    expect(await token.row(key)).toMatchObject({ visibility: "team", mayWithdraw: false });
  }
  expect(await ana.row(key)).toMatchObject({ rights: [], mayWithdraw: true });
});

/** The user's messages of the next turn's request. */
async function seenByModel(t, person, key: string) {
  await person.say(key, "Next");
  const { messages } = t.model.requests.at(-1);
  return messages.filter(({ role }) => role === "user").map(({ text }) => text.replace(/\s+/, " "));
}

test("names stay once a thread is unshared or forked", async () => {
  const { t, ana, key } = await testThread();
  const ben = await t.person("ben");
  await ana.say(key, "Mine");
  const own = await ana.api.sessions.fork.mutate({ key });
  await share(ana, key, "team");
  const bens = await ben.api.sessions.fork.mutate({ key });
  await ben.say(key, "His");
  await share(ana, key, "private");
  const fork = await ana.api.sessions.fork.mutate({ key });

  expect(await seenByModel(t, ana, own.key)).toEqual(["Mine", "Next"]);
  expect(await seenByModel(t, ben, bens.key)).toEqual(["[ana] Mine", "[ben] Next"]);
  for (const each of [key, fork.key]) {
    expect(await seenByModel(t, ana, each)).toEqual(["[ana] Mine", "[ben] His", "[ana] Next"]);
    const { text } = await ana.api.sessions.export.query({ key: each, format: "md" });
    expect(text).toMatch(/## ben · .*\n\nHis/);
  }
});

test("one's own linked direct chat names nobody, until a teammate writes in it", async () => {
  const { t, dm } = await testBridge({
    session: { dmScope: "per-peer", identityLinks: { ana: ["bridge:1", "other:2"] } },
  });
  const [ana, ben] = [await t.person("ana"), await t.person("ben")];
  await dm("1", "Phone", { senderName: "Ana" });
  await dm("2", "Tablet", { senderName: "Ana", channel: "other" });
  const key = "agent:main:direct:ana";
  const fork = await ana.api.sessions.fork.mutate({ key });
  for (const each of [key, fork.key])
    expect(await seenByModel(t, ana, each)).toEqual(["Phone", "Tablet", "Next"]);

  await share(ana, key, "team");
  await ben.say(key, "His");
  await share(ana, key, "private");
  expect(await seenByModel(t, ana, key)).toContain("[ben] His");
});
