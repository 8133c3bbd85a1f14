import { expect, test } from "vitest";
import { readFiles } from "../support/folders";
import { testClient, user } from "../support/openai";

const CANARY = "canarywalrus";
const messages = [user(`Keep ${CANARY}`), { role: "assistant", content: "Yes." }, user(CANARY)];
const stateless = { store: false, messages };
const endless = () => ({ text: "On and on", hold: new Promise(() => {}) });

/** Where the conversation can be found: files, the log, and the store in memory. */
async function traces(t) {
  const files = Object.entries({ ...readFiles(t.dir), log: t.logs.join() });
  const [{ rows }] = await t.gateway.stores.memory.db.$queryRaw`SELECT
    (SELECT count(*) FROM Session) + (SELECT count(*) FROM Transcript) +
    (SELECT count(*) FROM Entry) + (SELECT count(*) FROM Run) AS rows`;
  const holders = files.flatMap(([name, text]) => (text.includes(CANARY) ? name : []));
  return Number(rows) > 0 ? [...holders, "memory"] : holders;
}

test.each([
  ["store: false", false, { store: false }],
  ["the token", true, { store: true }],
])("chosen by %s, `messages` is all there is, and nothing remains", async (_, onToken, fields) => {
  const config = { session: { incognito: { allow: "off" } } };
  const { t, ana, ask, listed } = await testClient({ config, stateless: onToken });
  expect(await ana.api.tokens.list.query()).toMatchObject([{ stateless: onToken }]);
  const { response } = await ask({ ...fields, user: "desk", messages }).withResponse();
  await ask({ ...fields, user: "desk" });

  expect(t.model.requests.map((request) => request.messages.length)).toEqual([3, 1]);
  expect(response.headers.has("x-tacet-session-key")).toBe(false);
  expect([await traces(t), await listed()]).toEqual([[], []]);

  const key = await ana.thread();
  await expect(ask(fields, { "x-tacet-session-key": key })).rejects.toThrow(/^400.*session-key/);
  await ana.say(key, CANARY);
  expect(await traces(t)).not.toEqual([]);
});

test("nothing remains after a failure, a hang-up, a restart or a revoked token", async () => {
  const { t, ana, ask, stream, tokenId } = await testClient();
  t.model.script(() => ({ error: { status: 401, body: CANARY } }));
  await expect(ask(stateless)).rejects.toMatchObject({ status: 503 });
  expect(await traces(t)).toEqual([]);

  t.model.script(endless);
  const endings = [
    (open) => open.abort(),
    () => t.restart(),
    () => ana.api.tokens.revoke.mutate({ id: tokenId }),
  ];
  for (const end of endings) {
    const open = stream(stateless);
    const failure = open.done().catch(({ message }) => message);
    await open.emitted("content");
    expect(await traces(t)).toEqual(["memory"]);
    await end(open);
    expect(await failure).toMatch(/aborted|restarting\. Try again|access has changed/);
    await expect.poll(() => traces(t)).toEqual([]);
  }
  expect(t.model.requests).toHaveLength(4);
  expect(t.logs.join()).not.toContain("request failed");
});

test("nobody sees it while it runs", async () => {
  const { t, ana, stream, listed } = await testClient();
  const root = await t.person("root", "admin");
  const thread = await ana.thread({ incognito: true });
  t.model.script(endless);
  const open = stream(stateless).on("abort", () => {});
  await open.emitted("content");
  const [{ key }] = await t.gateway.stores.memory.runs.unfinished();

  const { sessions } = await root.api.sessions.list.query({ everyone: true });
  expect([sessions, await listed()]).toMatchObject([[{ key: thread }], [{ key: thread }]]);
  for (const each of [ana, root]) await expect(each.row(key)).rejects.toThrow(/no such session/);
  open.abort();
});

test("it can start nothing that would outlast it", async () => {
  const { t, ask } = await testClient({ window: 16_000 });
  const toolCalls = [
    { name: "write", arguments: { path: "MEMORY.md", content: CANARY } },
    { name: "sessions_spawn", arguments: { task: CANARY } },
  ];
  const replies = [{ toolCalls }, { text: "Done.", usage: { input: 13_000, output: 1 } }];
  t.model.script(() => replies.shift());
  await ask({ ...stateless, messages: [user("word ".repeat(8000)), ...messages] });

  const [first, second, ...later] = t.model.requests;
  expect(first.tools).toContain("read");
  expect(second.text.match(/There is no tool named/g)).toHaveLength(2);
  expect([later, await traces(t)]).toEqual([[], []]);
});

test("it is billed and limited, and no refused call leaves a session", async () => {
  const { t, ask, listed } = await testClient();
  await t.operator.api.users.setLimit.mutate({ username: "ana", monthlyTokens: 1000 });
  t.model.script(() => ({ text: "Done.", usage: { input: 1000, output: 5 } }));
  await ask(stateless);
  expect((await t.gateway.usage.report(1)).rows).toMatchObject([{ person: "ana", input: 1000 }]);

  const calls = [stateless, {}, { user: "desk" }, { user: "desk" }, { user: "desk" }];
  const statuses = calls.map((fields) => ask(fields).catch(({ status }) => status));
  expect(await Promise.all(statuses)).toEqual(calls.map(() => 429));
  expect([await traces(t), await listed()]).toEqual([[], []]);
});

test("a list has API sessions, unless it asks to be without them", async () => {
  const { ana, ask, listed } = await testClient();
  await Promise.all([ask({ user: "desk" }), ask({ user: "desk" }), ana.thread()]);
  expect((await listed()).map(({ kind }) => kind).sort()).toEqual(["dashboard", "openai"]);
  expect(await listed({ exceptKind: "openai" })).toMatchObject([{ kind: "dashboard" }]);
});
