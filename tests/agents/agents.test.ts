import { expect, test } from "vitest";
import { OPERATOR } from "../../server/core/actor";
import { appRouter } from "../../server/trpc/router";
import { testBridge } from "../support/bridge";
import { refusal, testGateway } from "../support/gateway";
import { MCP_ARGS } from "../support/mcp";
import { callTool, callTools, seedSession } from "../support/tool-calls";

const DESK = { id: "helpdesk", name: "Helpdesk", instructions: "Sign off with quokka." };

async function team(config?: object) {
  const t = await testGateway({ config });
  const root = await t.person("root", "admin");
  const [ana, eve] = [await t.person("ana"), await t.person("eve")];
  await root.api.groups.create.mutate({ name: "Support", members: ["ana"] });
  await root.api.agents.create.mutate({ ...DESK, groups: ["Support"] });
  return { t, root, ana, eve };
}

async function post(t, headers, path: string, body?: object) {
  const response = await fetch(t.url + path, {
    method: body ? "POST" : "GET",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
  });
  return `${response.status} ${await response.text()}`;
}

test("an agent answers with its instructions and model, after a restart too", async () => {
  const { t, root, ana } = await team();
  await root.api.agents.update.mutate({ id: "helpdesk", model: "small" });
  await t.restart();
  const key = await ana.thread({ agentId: "helpdesk" });
  await ana.say(key, "hello");
  expect(t.model.requests.at(-1)).toMatchObject({
    model: "small",
    system: expect.stringContaining("quokka"),
  });
  expect(await ana.row(key)).toMatchObject({ agentName: "Helpdesk", model: "test/small" });
  await ana.say(await ana.thread(), "hello");
  expect(t.model.requests.at(-1).system).not.toContain("quokka");
  expect(await ana.api.agents.get.query({ id: "helpdesk" })).toMatchObject({
    settings: null,
    rights: [],
  });
});

test("to someone outside its group, an agent is as one that was never made", async () => {
  const { t, root, ana, eve } = await team({ tools: { sessions: { visibility: "all" } } });
  const shared = await ana.thread({ agentId: "helpdesk" });
  await ana.say(shared, "zebra");
  const feed = await eve.watch("sessions.events");
  await ana.api.sessions.patch.mutate({ key: shared, visibility: "team" });
  const later = await root.api.agents.create.mutate({ name: "Helpdesk two", groups: [] });
  await root.api.sessions.patch.mutate({
    key: await root.thread({ agentId: later.id }),
    visibility: "team",
  });

  const { procedures } = appRouter._def;
  async function traces(person) {
    const own = await person.thread();
    const queries = Object.keys(procedures).filter(
      (name) => procedures[name]._def.type === "query",
    );
    const answers = [await post(t, (await person.token()).headers, "/v1/models")];
    for (const name of queries)
      answers.push(await post(t, person.headers, `/api/trpc/${name}`, { query: "zebra" }));
    answers.push(
      ...(await callTools(t, own, ["sessions_list"], ["sessions_search", { query: "zebra" }])),
    );
    return answers.filter((answer) => /helpdesk/i.test(answer)).length;
  }
  expect(await traces(ana)).toBeGreaterThanOrEqual(7);
  expect(await traces(eve)).toBe(0);
  await feed.until("session.changed");
  expect(JSON.stringify(feed.events)).not.toMatch(/helpdesk/i);
  feed.close();

  const messages = [{ role: "user", content: "hello" }];
  const doors = (id: string): [string, object?][] => [
    ["/api/trpc/agents.get", { id }],
    ["/api/trpc/agents.update", { id, name: "Mine" }],
    ["/api/trpc/agents.delete", { id }],
    ["/api/trpc/sessions.create", { agentId: id }],
    ["/api/trpc/chat.start", { thread: { agentId: id }, message: "hello" }],
    ["/api/trpc/memory.list", { agentId: id }],
    ["/api/trpc/memory.write", { agentId: id, path: "MEMORY.md", content: "x" }],
    ["/api/trpc/sessions.get", { key: shared.replace("helpdesk", id) }],
    [`/v1/models/tacet/${id}`],
    ["/v1/chat/completions", { model: `tacet/${id}`, messages }],
  ];
  async function answers(person, id: string) {
    const { headers } = await person.token();
    const all = [];
    for (const [path, body] of doors(id))
      all.push((await post(t, headers, path, body)).replaceAll(id, "ID"));
    return all;
  }
  const missing = await answers(eve, "nonesuch");
  expect(await answers(eve, "helpdesk")).toEqual(missing);
  for (const [i, answer] of (await answers(ana, "helpdesk")).entries())
    expect(answer).not.toBe(missing[i]);
});

test("someone who leaves the group keeps their threads, and cannot go on in them", async () => {
  const { t, root, ana } = await team({ tools: { sessions: { visibility: "all" } } });
  const key = await ana.thread({ agentId: "helpdesk" });
  const chat = await ana.watch("chat.events", { key });
  t.model.script(async () => {
    await root.api.groups.update.mutate({ name: "Support", members: [] });
    return { toolCalls: [{ name: "write", arguments: { path: "a.md", content: "a" } }] };
  });
  expect((await ana.say(key, "hello")).error).toContain("not available to you");
  await chat.until((event) => event.session && !event.session.rights.includes("speak"));
  chat.close();
  await expect(ana.say(key, "again")).rejects.toThrow("not available to you");
  await expect(ana.api.sessions.fork.mutate({ key })).rejects.toThrow("no agent");
  expect(t.model.requests).toHaveLength(1);
  expect(
    await callTool(t, await ana.thread(), "sessions_send", { sessionKey: key, message: "x" }),
  ).toContain("not available to you");
  expect(t.model.requests.filter(({ system }) => system.includes("quokka"))).toHaveLength(1);
});

test("a turn, and its sub-agent, get those of the agent's tools that the asker may use", async () => {
  const server = { command: process.execPath, args: MCP_ARGS };
  const servers = {
    admins: server,
    team: { ...server, groups: ["Support"] },
    spare: { ...server, groups: ["Support"] },
  };
  const { t, root, ana } = await team({ mcp: { servers } });
  await root.api.agents.update.mutate({
    id: "helpdesk",
    tools: ["sessions_spawn", "mcp:admins", "mcp:team"],
  });
  const offered = ({ tools }) => [...new Set(tools.map((name) => name.split("__")[0]))];

  await root.say(await root.thread({ agentId: "helpdesk" }), "hello");
  expect(offered(t.model.requests.at(-1))).toEqual(["recall", "sessions_spawn", "admins", "team"]);
  const key = await ana.thread({ agentId: "helpdesk" });
  const [refused] = await callTools(
    t,
    key,
    ["write", { path: "a", content: "a" }],
    ["sessions_spawn", { task: "Dig" }],
  );
  expect(refused).toContain("no tool");
  const ofChild = () => t.model.requests.find(({ system }) => system.includes("sub-agent."));
  await expect.poll(ofChild).toBeDefined();
  expect(offered(ofChild())).toEqual(["recall", "team"]);
  await expect(
    ana.api.agents.create.mutate({ name: "Mine", tools: ["mcp:admins"] }),
  ).rejects.toThrow("no tool");
});

test("members make their own, editors edit, and only the maker shares or deletes", async () => {
  const { t, root, ana, eve } = await team();
  const { id, settings } = await ana.api.agents.create.mutate({
    name: "Zoë's Notes",
    instructions: "one",
  });
  expect(id).toMatch(/^zoe-s-notes-\w{6}$/);
  await expect(eve.api.agents.get.query({ id })).rejects.toMatchObject(refusal("NOT_FOUND"));
  await ana.api.agents.update.mutate({ id, editors: { people: ["eve"] } });
  await expect(
    eve.api.agents.update.mutate({ id, instructions: "two", version: settings.version }),
  ).rejects.toMatchObject(refusal("CONFLICT"));
  await eve.api.agents.update.mutate({ id, instructions: "two" });
  await expect(eve.api.agents.update.mutate({ id, everyone: true })).rejects.toMatchObject(
    refusal("FORBIDDEN"),
  );
  await expect(eve.api.agents.delete.mutate({ id })).rejects.toMatchObject(refusal("FORBIDDEN"));

  // What it leaves is not for another member to take up.
  const key = await ana.thread({ agentId: id });
  await ana.api.agents.delete.mutate({ id });
  await expect(eve.api.agents.create.mutate({ id, name: "Mine" })).rejects.toMatchObject(
    refusal("CONFLICT"),
  );
  expect(await ana.say(key, "hello")).toMatchObject({ status: "ok" });
  expect(t.model.requests.at(-1).system).not.toContain("two");

  await root.api.agents.setPolicy.mutate({ membersMayCreate: false });
  await expect(ana.api.agents.create.mutate({ name: "More" })).rejects.toMatchObject(
    refusal("FORBIDDEN"),
  );
  expect(await root.api.agents.create.mutate({ name: "More" })).toMatchObject({
    id: "more",
    everyone: true,
  });
});

test("erasing its maker removes a private agent, and leaves one that others use", async () => {
  const { t, root, ana } = await team();
  await ana.api.agents.create.mutate({ id: "diary", name: "Diary", instructions: "secret" });
  await ana.api.agents.create.mutate({ id: "shared", name: "Shared", everyone: true });
  await ana.say(await ana.thread({ agentId: "diary" }), "hello");
  await t.gateway.erasure.erase(OPERATOR, "ana", "eve");
  const owners = (await root.api.agents.list.query()).map(({ id, owner }) => [id, owner]);
  expect(owners).toEqual([
    ["main", null],
    ["helpdesk", "root"],
    ["shared", "eve"],
  ]);
  expect(JSON.stringify(t.gateway.tables.agents.all)).not.toContain("secret");
});

test("a configured agent can be restricted, which holds for senders and webhooks", async () => {
  const { t, admin, dm } = await testBridge({
    agents: { entries: { helpdesk: { name: "From file" } } },
    bindings: [{ agentId: "helpdesk", match: { channel: "bridge" } }],
    session: { identityLinks: { ana: ["bridge:1"] } },
    hooks: { enabled: true, token: "for-hooks" },
  });
  await t.person("ana");
  const hook = async (path: string, agentId: string) =>
    (
      await post(t, { authorization: "Bearer for-hooks" }, `/hooks/${path}`, {
        agentId,
        [path === "wake" ? "text" : "message"]: "x",
      })
    ).replaceAll(agentId, "ID");
  expect(await dm("2", "hello")).toMatchObject({ code: 200 });
  expect(await hook("agent", "helpdesk")).toMatch(/^20/);

  await expect(admin.api.agents.update.mutate({ id: "helpdesk", name: "Other" })).rejects.toThrow(
    "agents.entries",
  );
  await expect(admin.api.agents.update.mutate({ id: "main", people: ["ana"] })).rejects.toThrow(
    "open to everyone",
  );
  await admin.api.agents.update.mutate({ id: "helpdesk", people: ["ana"] });
  expect(await dm("1", "hello")).toMatchObject({ code: 200 });
  for (const text of ["hello", "/status"]) {
    const answer = await dm("2", text);
    expect(answer.code).toBe(403);
    expect(JSON.stringify(answer)).not.toMatch(/helpdesk|From file/);
  }
  for (const path of ["agent", "wake"])
    expect(await hook(path, "helpdesk")).toBe(await hook(path, "nonesuch"));
});

test("Home's tools reach a hidden agent's sessions only for those who may use it", async () => {
  const { t, admin, dm } = await testBridge({
    session: { dmScope: "main" },
    tools: { sessions: { visibility: "all" } },
  });
  await admin.api.agents.create.mutate(DESK);
  await seedSession(t, "cron:nightly", { agentId: "helpdesk", kind: "cron" });
  async function senderSees() {
    t.model.script(({ messages }) =>
      messages.at(-1).role === "user"
        ? { toolCalls: [{ name: "sessions_list", arguments: {} }] }
        : "Done.",
    );
    await dm("2", "list");
    return t.model.requests.at(-1).messages.at(-1).text.includes("helpdesk");
  }
  expect(await senderSees()).toBe(true);
  await admin.api.agents.update.mutate({ id: "helpdesk", everyone: false });
  expect(await senderSees()).toBe(false);
});
