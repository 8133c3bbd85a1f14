import { expect, test } from "vitest";
import { readFiles } from "../support/folders";
import { refusal, testGateway } from "../support/gateway";
import { callTool, seedSession } from "../support/tool-calls";

test("erasing a person removes all that is theirs, and nothing of anyone else's", async () => {
  const t = await testGateway({ config: { session: { identityLinks: { ana: ["telegram:1"] } } } });
  const root = await t.person("root", "admin");
  const PLACES = ["live", "reset", "deleted", "shared", "memory"];

  async function leaveTraces(username: string) {
    const person = await t.person(username);
    const keys = {};
    for (const place of ["live", "reset", "deleted", "shared", "incognito"]) {
      keys[place] = await person.thread({ incognito: place === "incognito" });
      await person.say(keys[place], `${username}${place}word`);
    }
    await person.api.sessions.reset.mutate({ key: keys.reset });
    await person.api.sessions.delete.mutate({ key: keys.deleted });
    await person.api.sessions.patch.mutate({
      key: keys.shared,
      visibility: "team",
      archived: true,
    });
    await person.api.memory.write.mutate({ path: "MEMORY.md", content: `${username}memoryword` });
    return { person, keys, token: await person.token() };
  }
  const [ana] = [await leaveTraces("ana"), await leaveTraces("ben")];
  const tracesOf = (username: string) => {
    const disk = Object.values(readFiles(t.dir)).join();
    return PLACES.filter((place) => disk.includes(`${username}${place}word`));
  };
  expect(tracesOf("ana")).toEqual(PLACES);

  t.model.script(() => ({ text: "never finished", hold: new Promise(() => {}) }));
  await ana.person.api.chat.send.mutate({ key: ana.keys.live, message: "analiveword again" });

  const erased = await root.api.users.erase.mutate({ username: "ana" });
  expect(erased).toEqual({ username: "ana", sessions: 4, archives: 2 });
  expect(tracesOf("ana")).toEqual([]);
  expect(tracesOf("ben")).toEqual(PLACES);
  await expect(root.row(ana.keys.incognito)).rejects.toMatchObject(refusal("NOT_FOUND"));
  await expect(ana.token.thread()).rejects.toMatchObject(refusal("UNAUTHORIZED"));
  expect(await root.api.tokens.list.query({ everyone: true })).toMatchObject([{ username: "ben" }]);
  expect(t.gateway.config().session.identityLinks).toEqual({});
  const { rows } = await root.api.usage.everyone.query();
  expect(rows.map(({ person }) => person).sort()).toEqual(["(erased)", "ben"]);
});

test("the notes of a direct chat that they shared go too", async () => {
  const t = await testGateway({ config: { agents: { defaults: { model: "test/main" } } } });
  const ana = await t.person("ana");
  const key = await seedSession(t, "direct:ana", { kind: "direct", ownerId: ana.actor.personId });
  await ana.api.sessions.patch.mutate({ key, visibility: "team-read" });
  await callTool(t, key, "write", { path: "MEMORY.md", content: "kumquat" });
  const files = () => Object.values(readFiles(`${t.dir}/agents`)).join();
  expect(files()).toContain("kumquat");

  await t.operator.api.users.erase.mutate({ username: "ana" });
  expect(files()).not.toContain("kumquat");
});
