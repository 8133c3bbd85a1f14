import path from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { textOf } from "../../server/core/messages";
import { calling, linesOf, nextApproval, obey } from "../support/approvals";
import { testBridge } from "../support/bridge";
import { temporaryFolder } from "../support/folders";
import { refusal, testThread } from "../support/gateway";
import { merge } from "../support/harness";
import { install } from "../support/installation";
import { startMcpServer } from "../support/mcp";
import { submit } from "../support/runs";
import { seedSession } from "../support/tool-calls";

let box: Awaited<ReturnType<typeof startMcpServer>>;
beforeAll(async () => void (box = await startMcpServer()), 30_000);
afterAll(() => box.stop());

const serving = () => ({
  mcp: { servers: { box: { ...box.server, roles: ["member"], approval: "writes" } } },
});

/** Each call that runs adds a line to a file, so the file shows what ran and how often. */
function ledger() {
  const file = path.join(temporaryFolder({}), "ledger");
  const append = (line: string, rest = {}): [string, object] => [
    "box__append",
    { file, line, ...rest },
  ];
  return { file, append, ran: () => linesOf(file) };
}

async function setUp({ config = {}, incognito = false } = {}) {
  const made = await testThread({ config: merge(serving(), config), incognito });
  made.t.model.script(obey);
  return { ...made, ...ledger() };
}

const resultsOf = async (person, key: string) =>
  (await person.entries(key))
    .map(({ message }) => message)
    .filter((message) => message?.role === "toolResult");

const outcomesOf = async (person, key: string) =>
  (await resultsOf(person, key)).map(({ approval }) => approval);

test("a call waits without a slot, and only its asker sees it or decides, once", async () => {
  const { t, ana, key, file, append, ran } = await setUp({
    config: { agents: { defaults: { maxConcurrent: 1 } } },
  });
  const [ben, cem] = [await t.person("ben"), await t.person("cem", "admin")];
  const [anas, bens] = [await ana.watch("sessions.events"), await ben.watch("sessions.events")];
  const odd = { $type: "DateTime", value: "x" };
  const reply = ana.say(key, calling(append("one", { odd })));
  const { id, ...shown } = await nextApproval(ana);
  expect(shown).toMatchObject({ tool: "box__append", decider: "ana", mayDecide: true });
  expect(shown.arguments).toEqual({ file, line: "one", odd });
  await anas.until("approvals.changed");

  expect(await ben.say(await ben.thread(), "Hi")).toMatchObject({ status: "ok" });
  expect(bens.events.map(({ type }) => type)).not.toContain("approvals.changed");
  for (const other of [ben, cem]) expect(await other.api.approvals.list.query()).toEqual([]);
  const allow = ({ api }) => api.approvals.decide.mutate({ id, allow: true });
  await expect(allow(ben)).rejects.toMatchObject(refusal("NOT_FOUND"));
  await expect(allow(cem)).rejects.toMatchObject(refusal("FORBIDDEN"));
  const next = ana.say(key, "And then?");
  expect(ran()).toEqual([]);

  const windows = await Promise.allSettled([allow(ana), allow(ana), allow(await ana.token())]);
  expect(windows.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  expect([(await reply).reply, (await next).reply]).toEqual(["Result: appended", "Noted."]);
  expect(ran()).toEqual(["one"]);
  expect(await outcomesOf(ana, key)).toEqual(["allowed"]);
});

test("a denial gives the model its reason, and an unanswered call expires", async () => {
  const { t, ana, key, append, ran } = await setUp();
  const settled = [];
  t.gateway.events.approvals.on(({ approval }) => void settled.push(approval.state));
  const reply = ana.say(key, calling(append("one"), append("two")));
  const first = await nextApproval(ana);
  await ana.api.approvals.decide.mutate({ id: first.id, allow: false, reason: "Wrong file." });
  const { id } = await nextApproval(ana);
  t.clock.advance(24 * 3_600_000);
  await expect(ana.api.approvals.decide.mutate({ id, allow: true })).rejects.toMatchObject(
    refusal("NOT_FOUND"),
  );
  expect((await reply).reply).toContain("Nobody approved");
  expect(textOf((await resultsOf(ana, key))[0])).toContain("Wrong file.");
  expect(settled).toEqual(["waiting", "denied", "waiting", "expired"]);
  expect(ran()).toEqual([]);
});

test("Allow in this thread covers one tool, person and thread, until a reset", async () => {
  const { t, ana, key, append, ran } = await setUp();
  const ben = await t.person("ben");
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  async function answer(person, thread: string, call, decision: object = { allow: false }) {
    const reply = person.say(thread, calling(call, call));
    const { id } = await nextApproval(person);
    await person.api.approvals.decide.mutate({ id, ...decision });
    if (!decision.allow) await person.api.chat.abort.mutate({ key: thread });
    await reply;
  }
  await answer(ana, key, append("ana"), { allow: true, forThread: true });
  await answer(ben, key, append("ben"));
  await answer(ana, await ana.thread(), append("elsewhere"));
  await answer(ana, key, ["box__echo", { text: "another tool" }]);
  expect((await ana.api.approvals.allowed.query({ key })).scopes).toEqual(["box__append"]);
  await ana.api.approvals.revoke.mutate({ key, scope: "box__append" });
  await answer(ana, key, append("again"), { allow: true, forThread: true });
  await ana.api.sessions.reset.mutate({ key });
  await answer(ana, key, append("after a reset"));
  expect(ran()).toEqual(["ana", "ana", "again", "again"]);
});

test("whatever ends the turn or the asker's rights withdraws the call", async () => {
  const { t, ana, append, ran } = await setUp();
  const ends = {
    stop: (key) => ana.api.chat.abort.mutate({ key }),
    reset: (key) => ana.api.sessions.reset.mutate({ key }),
    delete: (key) => ana.api.sessions.delete.mutate({ key }),
    demotion: () => t.operator.api.users.update.mutate({ username: "ana", role: "viewer" }),
  };
  for (const [name, end] of Object.entries(ends)) {
    const key = await ana.thread();
    const { ended } = await submit(t, key, calling(append(name), append(name)));
    const { id } = await nextApproval(ana);
    await end(key);
    expect((await ended).status, name).toBe(name === "demotion" ? "error" : "aborted");
    expect(await t.gateway.stores.durable.approvals.find(id)).toBeUndefined();
    if (name === "stop" || name === "demotion") {
      expect(await outcomesOf(t.operator, key)).toEqual(["withdrawn", "withdrawn"]);
    }
  }
  expect(ran()).toEqual([]);
});

test("an allowed call does not run if its tool was taken away meanwhile", async () => {
  const { t, ana, key, append, ran } = await setUp();
  const reply = ana.say(key, calling(append("one")));
  const { id } = await nextApproval(ana);
  t.configure({ mcp: { servers: { box: { roles: [] } } } });
  await ana.api.approvals.decide.mutate({ id, allow: true });
  expect((await reply).reply).toContain("no tool named");
  expect(ran()).toEqual([]);
});

test("unattended work waits for the admins, with its time limit held", async () => {
  const { t, ana, append, ran } = await setUp();
  const cem = await t.person("cem", "admin");
  const key = await seedSession(t, "cron:1:run:1", { kind: "cron" });
  const { ended } = await submit(t, key, calling(append("nightly")), {
    ...{ origin: "cron", principals: [{ kind: "cron" }], timeoutSeconds: 60 },
  });
  const { id, decider } = await nextApproval(cem);
  expect([decider, await ana.api.approvals.list.query()]).toEqual([null, []]);
  t.clock.advance(3_600_000);
  await t.gateway.automation.tick();
  await cem.api.approvals.decide.mutate({ id, allow: true });
  expect([(await ended).status, ran()]).toEqual(["ok", ["nightly"]]);
  expect(await t.gateway.audit.list({ action: "session.allow", limit: 9 })).toMatchObject([
    { actor: "cem" },
  ]);
});

test("a sender without an account is told that an admin decides, one call at a time", async () => {
  const { t, admin, dm, callback } = await testBridge(
    merge(serving(), { mcp: { servers: { box: { allowChannels: true } } } }),
  );
  const { append, ran } = ledger();
  t.model.script(obey);
  const reply = dm("7", calling(append("asked")));
  const [{ to, text }] = await callback.received(1);
  expect([to, text]).toEqual(["7", expect.stringContaining("box__append, and waits for an admin")]);
  const { id } = await nextApproval(admin);
  const { decide } = admin.api.approvals;
  await expect(decide.mutate({ id, allow: true, forThread: true })).rejects.toThrow(
    "one at a time",
  );
  await decide.mutate({ id, allow: true });
  expect([(await reply).status, ran()]).toEqual(["ok", ["asked"]]);
});

test("a sub-agent's call is shown in its parent, for whoever started it", async () => {
  const { t, ana, key, append, ran } = await setUp();
  const ben = await t.person("ben");
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  await ben.say(key, calling(["sessions_spawn", { task: calling(append("child")) }]));
  const { id, thread } = await nextApproval(ben);
  expect(thread.key).toBe(key);
  expect(await nextApproval(ana, key)).toMatchObject({ id, decider: "ben", mayDecide: false });
  await ben.api.approvals.decide.mutate({ id, allow: true });
  await expect.poll(ran).toEqual(["child"]);
});

test("an API client waits for its person, and a stateless one is told that it cannot", async () => {
  const { t, ana, append, ran } = await setUp();
  const { headers } = await ana.token();
  async function complete(line: string, store?: boolean) {
    const messages = [{ role: "user", content: calling(append(line)) }];
    const response = await fetch(`${t.url}/v1/chat/completions`, {
      method: "POST",
      headers: { ...headers, "content-type": "application/json" },
      body: JSON.stringify({ model: "tacet", store, messages }),
    });
    return (await response.json()).choices[0].message.content;
  }
  expect(await complete("stateless", false)).toContain("cannot wait");
  const answer = complete("kept");
  await ana.api.approvals.decide.mutate({ id: (await nextApproval(ana)).id, allow: true });
  expect([await answer, ran()]).toEqual(["Result: appended", ["kept"]]);
});

test("in incognito, whatever leaves the thread asks until that is waived", async () => {
  const { t, ana, key, append, ran } = await setUp({
    config: { mcp: { servers: { box: { tools: { echo: { approval: "never" } } } } } },
    incognito: true,
  });
  const write: [string, object] = ["write", { path: "a.md", content: "a" }];
  const reply = ana.say(
    key,
    calling(["list", {}], ["box__echo", { text: "out" }], write, append("one"), write),
  );
  const first = await nextApproval(ana);
  expect(first).toMatchObject({ tool: "box__echo", reason: null, leavesIncognito: true });
  expect(await t.gateway.stores.durable.approvals.find(first.id)).toBeUndefined();
  expect(await t.gateway.stores.memory.approvals.find(first.id)).toBeDefined();
  await ana.api.approvals.decide.mutate({ id: first.id, allow: true });
  expect((await nextApproval(ana)).tool).toBe("write");
  await ana.api.approvals.waive.mutate({ key });
  const { id, tool } = await nextApproval(ana);
  expect([tool, ran()]).toEqual(["box__append", []]);
  await ana.api.approvals.decide.mutate({ id, allow: true });
  await reply;
  expect(await outcomesOf(ana, key)).toEqual([undefined, ...Array(3).fill("allowed"), undefined]);
});

test("killed before, during and after an approved call, the gateway runs it once", async () => {
  const site = await install({ config: serving() });
  onTestFinished(() => site.remove());
  const [, ana] = site.people;
  const { append, ran } = ledger();
  let gateway = await site.start();
  const key = await ana.thread();
  async function restart(signal: NodeJS.Signals, meanwhile?: () => Promise<unknown>) {
    await gateway.stop(signal);
    await meanwhile?.();
    gateway = await site.start();
  }
  const results = (length: number) =>
    vi.waitUntil(
      async () => {
        const entries = await ana.entries(key);
        const texts = (await resultsOf(ana, key)).map(textOf);
        return texts.length === length && entries.at(-1).message?.stopReason === "stop" && texts;
      },
      { timeout: 25_000 },
    );
  async function ask(...calls) {
    await ana.api.chat.send.mutate({ key, message: calling(...calls) });
    return nextApproval(ana);
  }
  const allow = ({ id }) => ana.api.approvals.decide.mutate({ id, allow: true });

  // While it waits. The call behind it goes on too.
  site.model.script(obey);
  const waiting = await ask(append("waiting"), ["list", {}]);
  await restart("SIGKILL");
  await restart("SIGTERM");
  expect(await nextApproval(ana)).toMatchObject({ id: waiting.id, arguments: waiting.arguments });
  await allow(waiting);
  expect(await results(2)).toEqual(["appended", "No files there."]);

  // Between the decision and the call, which is too brief to hit, so the decision is put in the store.
  const { id } = await ask(append("decided"));
  await restart("SIGKILL", () =>
    site.withStore(({ approvals }) => approvals.settle(id, { outcome: "allowed" })),
  );
  expect((await results(3))[2]).toBe("appended");

  await allow(await ask(append("during", { hang: true })));
  await expect.poll(ran).toContain("during");
  await restart("SIGKILL");
  expect((await results(4))[3]).toContain("outcome is unknown");

  const after = await ask(append("after"));
  const asked = site.model.nextRequest();
  site.model.script(() => new Promise(() => {}));
  await Promise.all([allow(after), asked]);
  await restart("SIGKILL", async () => site.model.script(obey));
  expect((await results(5))[4]).toBe("appended");
  expect(ran()).toEqual(["waiting", "decided", "during", "after"]);
}, 120_000);
