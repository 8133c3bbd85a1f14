import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { appRouter } from "../../server/trpc/router";
import { refusal } from "../support/gateway";
import { type Harness, startHarness } from "../support/harness";
import { callTools } from "../support/tool-calls";
import { LOCKED, ON_SESSIONS, ROUTES, WHILE_LOCKED } from "./rules";

const HOME = "agent:main:main";
/** Searches ask for the first word, so that only stored text can put the second in an answer. */
const SECRET = "zebra quagga";
const FORBIDDEN = refusal("FORBIDDEN");

const procedures = appRouter._def.procedures;
const typeOf = (name: string) => procedures[name]._def.type;

let t: Harness;
let ana, root;

beforeAll(async () => {
  t = await startHarness();
  [ana, root] = [await t.person("ana"), await t.person("root", "admin")];
  await t.operator.api.groups.create.mutate({ name: "others", members: ["ana"] });
});
afterAll(() => t.close());

/** One of Ana's threads, with the secret in its title, a pin, a message, a file and a rating. */
async function threadOf(kind: string) {
  const key = await ana.thread({ label: SECRET, incognito: kind === "incognito" });
  const attachments = [{ name: `${SECRET}.txt`, data: btoa(SECRET) }];
  await ana.api.chat.send.mutate({ key, message: SECRET, attachments, wait: true });
  await ana.say(key, `/pin ${SECRET}`);
  if (kind === "otherGroup") {
    const sharedWith = { groups: ["others"], people: [] };
    await ana.api.sessions.patch.mutate({ key, visibility: "team", sharedWith });
  }
  const [{ message }, { id: entryId }] = await ana.entries(key);
  await ana.api.ratings.set.mutate({ key, entryId, rating: "down", comment: SECRET });
  const { id } = message.content.find((block) => block.file).file;
  const { sessionId } = await ana.row(key);
  return { key, id, entryId, sessionId };
}

async function ask(who, name: string, input?: object) {
  if (name.startsWith("/")) {
    const response = await fetch(t.url + name, { headers: who.headers });
    return { status: response.status, text: await response.text() };
  }
  if (typeOf(name) === "subscription") {
    const { events, close } = await who.watch(name, input);
    close();
    return { status: events[0].httpStatus ?? 200, text: JSON.stringify(events) };
  }
  const response = await fetch(`${t.url}/api/trpc/${name}`, {
    method: "POST",
    headers: { "content-type": "application/json", ...who.headers },
    body: JSON.stringify(input),
  });
  return { status: response.status, text: await response.text() };
}

/** Of all queries, streams and downloads, those that give the secret to this caller. */
async function leaks(who, thread): Promise<string[]> {
  const asked = { query: "zebra", limit: 200, everyone: true };
  const calls = Object.keys(procedures)
    .filter((name) => typeOf(name) !== "mutation")
    .flatMap((name): [string, string, object?][] => [
      [name, name, asked],
      ...(name in ON_SESSIONS
        ? [[`${name} by key`, name, { ...ON_SESSIONS[name][1], ...asked, ...thread }]]
        : []),
    ]);
  for (const { path, body } of Object.values(ROUTES).flat()) {
    if (body || !path.includes("KEY")) continue;
    calls.push([path, path.replace("KEY", thread.key).replace("id=none", `id=${thread.id}`)]);
  }
  const found = [];
  for (const [label, name, input] of calls) {
    if ((await ask(who, name, input)).text.includes("quagga")) found.push(label);
  }
  return found;
}

/** The control: where the sweep finds the secret when it may. */
const READING = expect.arrayContaining([
  "sessions.list",
  "sessions.get by key",
  "sessions.search by key",
  "chat.history by key",
  "chat.events by key",
  "chat.request by key",
  "review.feedback by key",
  "files.text by key",
  "/api/files?key=KEY&id=none",
]);

describe.each(LOCKED)("someone else's %s thread", { timeout: 120_000 }, (kind) => {
  test("gives an admin its text only as review.access allows", async () => {
    t.configure({ review: { access: "open" } });
    const thread = await threadOf(kind);
    const { key } = thread;
    const open = await leaks(root, thread);
    expect(open).toEqual(READING);
    expect(open.includes("sessions.search")).toBe(kind !== "incognito");

    for (const access of ["off", "reason"]) {
      t.configure({ review: { access } });
      expect(await leaks(root, thread), access).toEqual([]);
      for (const [name, [, input]] of Object.entries(ON_SESSIONS)) {
        if (WHILE_LOCKED.includes(name) || name === "sessions.stateReason") continue;
        const { status } = await ask(root, name, { key, ...input });
        expect.soft(status, `${name} under ${access}`).toBe(403);
      }
      const figures = { locked: access, label: null, pins: [], owner: "ana" };
      expect(await root.row(key)).toMatchObject(figures);
      for (const reader of [ana, t.operator]) {
        expect(await reader.row(key)).toMatchObject({ locked: null, label: SECRET });
      }
    }

    await root.api.sessions.stateReason.mutate({ key, reason: "A complaint" });
    expect(await leaks(root, thread)).toEqual(open);

    t.configure({ review: { access: "off" } });
    const again = root.api.sessions.stateReason.mutate({ key, reason: "Again" });
    await expect(again).rejects.toMatchObject(FORBIDDEN);
    await expect((await root.token()).entries(key)).rejects.toMatchObject(FORBIDDEN);
    for (const name of WHILE_LOCKED.toSorted((a) => (a === "sessions.delete" ? 1 : -1))) {
      const { status, text } = await ask(root, name, { key, ...ON_SESSIONS[name][1] });
      expect.soft([name, status, text.includes("quagga")]).toEqual([name, 200, false]);
    }
  });
});

test("a reason is shown to the owner, and opens one thread to one admin for an hour", async () => {
  t.configure({ review: { access: "reason" } });
  const [key, other] = [await ana.thread(), await ana.thread()];
  const state = (reason) => root.api.sessions.stateReason.mutate({ key, reason });
  await expect(state(" ")).rejects.toThrow("reason: must not be empty");
  await state("It cost $400");
  await root.entries(key);
  expect(await ana.api.audit.visits.query({ limit: 2 })).toMatchObject([
    { action: "session.read" },
    { actor: "root", action: "session.reason", reason: "It cost $400", session: { key } },
  ]);
  await expect(root.entries(other)).rejects.toMatchObject(FORBIDDEN);
  await expect((await t.person("second", "admin")).entries(key)).rejects.toMatchObject(FORBIDDEN);
  t.clock.advance(60 * 60_000);
  await expect(root.entries(key)).rejects.toMatchObject(FORBIDDEN);
});

test("open streams obey a change of the setting, and of sharing", async () => {
  t.configure({ review: { access: "open" } });
  const [key, shared] = [await ana.thread(), await ana.thread()];
  await ana.api.sessions.patch.mutate({ key: shared, visibility: "team-read" });
  const chats = [
    await root.watch("chat.events", { key }),
    await root.watch("chat.events", { key: shared }),
  ];
  const list = await root.watch("sessions.events", { everyone: true });
  t.configure({ review: { access: "off" } });
  await ana.say(shared, "For the team");
  await chats[1].until("run.ended");
  await ana.api.sessions.patch.mutate({ key: shared, visibility: "private" });
  for (const each of [key, shared]) await ana.say(each, SECRET);
  await ana.api.sessions.patch.mutate({ key, pinned: true });

  for (const chat of chats) expect(await chat.until("error")).toMatchObject({ httpStatus: 403 });
  await list.until(({ session }) => session?.pinned);
  list.close();
  expect(JSON.stringify([...chats, list].map(({ events }) => events))).not.toContain("quagga");
});

test("under off, a shared thread's earlier transcripts stay its owner's", async () => {
  const key = await ana.thread();
  await ana.say(key, "An okapi");
  await ana.api.sessions.reset.mutate({ key });
  await ana.api.sessions.patch.mutate({ key, visibility: "team-read" });
  const counts = [];
  for (const access of ["open", "off"]) {
    t.configure({ review: { access } });
    const { results } = await root.api.sessions.search.query({ query: "okapi", everyone: true });
    counts.push([(await root.api.sessions.transcripts.query({ key })).length, results.length > 0]);
  }
  expect(counts).toEqual([
    [2, true],
    [1, false],
  ]);
});

test("the bin, holds and a cleanup's preview give a title only as review.access allows", async () => {
  const maintenance = { conversations: "prune", pruneAfter: "1h" };
  t.configure({ review: { access: "off" }, session: { maintenance } });
  const label = "An ibex";
  const [binned, held] = [await ana.thread({ label }), await ana.thread({ label })];
  await ana.thread({ label });
  await root.api.sessions.delete.mutate({ key: binned, bin: true });
  await root.api.holds.placeOnSessions.mutate({ keys: [held], reason: "A dispute" });
  t.clock.advance(2 * 60 * 60_000);
  for (const access of ["open", "reason", "off"]) {
    t.configure({ review: { access } });
    for (const name of ["bin.list", "holds.list", "maintenance.preview"]) {
      const { text } = await ask(root, name, { everyone: true });
      expect.soft(text.includes("ibex"), `${name} under ${access}`).toBe(access === "open");
    }
  }
});

test("an admin's agent reaches neither a private thread nor the memory made from it", async () => {
  t.configure({ review: { access: "off" }, tools: { sessions: { visibility: "all" } } });
  const { key } = await threadOf("private");
  await callTools(t, key, ["write", { path: "MEMORY.md", content: SECRET }]);
  const look = async (from: string) => {
    const results = await callTools(
      t,
      from,
      ["sessions_list"],
      ["sessions_search", { query: "zebra" }],
      ["sessions_history", { sessionKey: key }],
      ["memory_search", { query: "zebra" }],
    );
    return results.map((text) => text.includes("quagga"));
  };
  expect(await look(await ana.thread())).toEqual([true, true, true, true]);
  await root.row(HOME);
  for (const from of [HOME, await root.thread()]) expect(await look(from)).not.toContain(true);
});

test.each(["reason", "off"])("under %s, an admin cannot get round the rule", async (access) => {
  t.configure({ review: { access }, mcp: { programsFromBrowser: true } });
  const { username } = await t.person(`under-${access}`);
  const change = { username, password: "a new password" };
  await expect(root.api.users.update.mutate(change)).rejects.toThrow("review.access");
  await expect(root.api.tokens.create.mutate({ username })).rejects.toMatchObject(FORBIDDEN);
  const program = root.api.mcp.add.mutate({ name: "program", command: "true" });
  await expect(program).rejects.toThrow("review.access");
  await t.operator.api.users.update.mutate(change);
});
