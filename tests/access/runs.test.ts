// Each way in which a turn can begin, against the tools that it gets, the memory that it reaches
// and who pays for it.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { dailyFile } from "../../server/memory/notes";
import { testBridge } from "../support/bridge";
import { readFiles } from "../support/folders";
import {
  exchanges,
  failure,
  isTurn,
  never,
  seed,
  settled,
  summaryWith,
} from "../support/long-chat";
import { startMcpServer } from "../support/mcp";

const HOME = "agent:main:main";
/** Only the call under test writes this many tokens, which shows on whose bill it is. */
const MARK = 7777;
const GATEWAY = "(channels and automation)";
const ALL = "admins members channels hooks";

let mcp;
beforeAll(async () => void (mcp = await startMcpServer()));
afterAll(() => mcp.stop());

const isFlush = ({ system }) => system.includes("memory flush");
const isChild = ({ system }) => system.includes("You are a sub-agent");
const says = (word: string) => (request) => isTurn(request) && request.lastUserText.includes(word);
const calling = (name: string, input: object) => ({ toolCalls: [{ name, arguments: input }] });

async function setUp(config = {}) {
  const { server } = mcp;
  const servers = {
    admins: server,
    members: { ...server, roles: ["member"] },
    channels: { ...server, allowChannels: true },
    hooks: { ...server, allowHooks: true },
  };
  const bridge = await testBridge({
    mcp: { servers },
    hooks: { enabled: true, token: "for-hooks" },
    session: { dmScope: "main", identityLinks: { ana: ["bridge:ana"] } },
    tools: { sessions: { visibility: "agent" } },
    ...config,
  });
  const { t, admin: root } = bridge;
  const [ana, ben] = [await t.person("ana"), await t.person("ben")];
  const remember = (who, name: string, owner = "me") =>
    who.api.memory.write.mutate({ owner, path: "MEMORY.md", content: `memory of ${name}` });
  await Promise.all([
    remember(ana, "ana"),
    remember(root, "root"),
    remember(root, "agent", "agent"),
  ]);

  const idle = () => expect.poll(() => t.gateway.stores.durable.runs.unfinished()).toEqual([]);
  async function payer() {
    const { rows } = await root.api.usage.everyone.query();
    return rows
      .filter(({ output }) => output >= MARK)
      .map(({ person }) => person)
      .join();
  }

  /** Answers the next request that fits, by `reply`, and all others by `otherwise`. */
  async function probe(
    fits,
    otherwise = (_request): unknown => undefined,
    reply: object = { text: "Done." },
  ) {
    let request;
    t.model.script((next) => {
      if (request || !fits(next)) return otherwise(next);
      request = next;
      return { ...reply, usage: { input: next.tokens, output: MARK } };
    });
    await expect.poll(payer, { timeout: 30_000 }).not.toBe("");
    await idle();
    return {
      tools: request.tools.flatMap((name) => /^(\w+)__echo$/.exec(name)?.[1] ?? []).join(" "),
      reach: /memory of (\w+)/.exec(request.system)?.[1] ?? "its own",
      payer: await payer(),
    };
  }

  /** Where someone writes, and how. */
  const inThread = (person, key: string) => ({
    key,
    say: (text: string) => person.say(key, text),
    person,
  });
  async function shared(owner, visibility = "team") {
    const key = await owner.thread();
    await owner.api.sessions.patch.mutate({ key, visibility });
    return key;
  }
  return { ...bridge, root, ana, ben, probe, payer, idle, inThread, shared };
}

const PLACES = {
  "an admin in their thread": {
    open: async (w) => w.inThread(w.root, await w.root.thread()),
    gets: { tools: ALL, reach: "root", payer: "root" },
  },
  "a member in their thread": {
    open: async (w) => w.inThread(w.ana, await w.ana.thread()),
    gets: { tools: "members", reach: "ana", payer: "ana" },
  },
  "a member in an admin's team thread": {
    open: async (w) => w.inThread(w.ben, await w.shared(w.root)),
    gets: { tools: "members", reach: "its own", payer: "ben" },
  },
  "an admin in Home": {
    open: async (w) => w.inThread(w.root, (await w.root.row(HOME)).key),
    gets: { tools: ALL, reach: "agent", payer: "root" },
  },
  "a sender in Home": {
    open: async (w) => ({ key: (await w.root.row(HOME)).key, say: (text) => w.dm("7", text) }),
    gets: { tools: "channels", reach: "agent", payer: GATEWAY },
  },
  "a linked sender in a group": {
    open: async (w) => ({
      key: (await w.group("g", "Hello")).sessionKey,
      say: (text) => w.group("g", text, { peerId: "ana" }),
    }),
    gets: { tools: "channels", reach: "its own", payer: "ana" },
  },
};

const spawnOnGo = (request) =>
  says("Go")(request) && request.messages.at(-1).role === "user"
    ? calling("sessions_spawn", { task: "Count" })
    : undefined;

const WAYS = {
  send: (w, { say }) => Promise.all([w.probe(says("Go")), say("Go")]),

  async queue(w, { say }) {
    const { asked, release } = w.holdNextReply();
    const first = say("First");
    await asked;
    const done = Promise.all([w.probe(says("Go")), say("Go"), first]);
    await expect.poll(() => w.t.gateway.stores.durable.runs.unfinished()).toHaveLength(2);
    release();
    return done;
  },

  async resume(w, { say }) {
    w.t.model.script(() => never);
    const cutOff = say("Go").catch(() => {});
    await w.t.model.nextRequest();
    const resumed = w.t.model.nextRequest();
    let answer;
    w.t.model.script(() => new Promise((resolve) => (answer = resolve)));
    await Promise.all([w.t.restart(), cutOff, resumed]);
    // The resumed call fails in passing, so that the probe sees it made again.
    const probed = w.probe(says("Go"));
    answer(failure(503, "Busy", { "retry-after": "0" }));
    return [await probed];
  },

  "sub-agent": (w, { say }) => Promise.all([w.probe(isChild, spawnOnGo), say("Go")]),
  "sub-agent's report": (w, { say }) =>
    Promise.all([w.probe(says("[Sub-agent"), spawnOnGo), say("Go")]),
};

describe.each(Object.entries(PLACES))("%s", (_, { open, gets }) => {
  test.each(Object.entries(WAYS))("by %s", async (_, way) => {
    const w = await setUp();
    expect((await way(w, await open(w)))[0]).toEqual(gets);
  });

  test.each([
    ["summary", ({ isSummary }) => isSummary, { text: summaryWith("Go") }],
    [
      "memory flush",
      isFlush,
      calling("write", { path: dailyFile(Date.parse("2030-01-15T12:00Z")), content: "flushed" }),
    ],
  ])("sets off a %s", async (name, fits, reply) => {
    const w = await setUp({
      agents: { defaults: { model: "test/main", compaction: { threshold: 8000 } } },
    });
    const { key, say } = await open(w);
    await seed(w.t, key, exchanges(10, 1000));
    const [probed] = await Promise.all([w.probe(fits, undefined, reply), say("Go")]);
    await settled(w.t, key);

    expect(probed).toMatchObject({ tools: "", payer: gets.payer });
    if (name === "summary") return;
    const folders = {
      root: w.root.actor.personId,
      ana: w.ana.actor.personId,
      agent: "workspace",
      "its own": "rooms",
    };
    const notes = Object.entries(readFiles(`${w.t.dir}/agents`)).filter(
      ([, text]) => text === "flushed",
    );
    expect(notes.map(([file]) => file)).toEqual([expect.stringContaining(folders[gets.reach])]);
  });
});

describe.each(["answered", "failed"])("a retry of a turn that was %s", (outcome) => {
  async function retry(w, { key, say }, retrier, between = async () => {}) {
    if (outcome === "failed") w.t.model.script(() => failure(400, "No"));
    await say("Go");
    await between();
    const [probed] = await Promise.all([
      w.probe(says("Go")),
      retrier.api.chat.retry.mutate({ key }),
    ]);
    const entries = await w.root.entries(key);
    const authors = entries.flatMap(({ message }) =>
      message?.role === "user" ? message.author.name : [],
    );
    return { ...probed, authors: [...new Set(authors)].join() };
  }

  test("has the rights of its author, where they press it themselves", async () => {
    const w = await setUp();
    const place = w.inThread(w.root, await w.root.thread());
    expect(await retry(w, place, w.root)).toEqual({
      tools: ALL,
      reach: "root",
      payer: "root",
      authors: "root",
    });
  });

  test("gives a sender's words in Home none of the admin's tools", async () => {
    const w = await setUp();
    const place = { key: HOME, say: (text) => w.dm("7", text) };
    expect(await retry(w, place, w.root)).toEqual({
      tools: "channels",
      reach: "agent",
      payer: "root",
      authors: "7",
    });
  });

  test("keeps a teammate's name, and is paid by whoever pressed it", async () => {
    const w = await setUp();
    const place = w.inThread(w.ben, await w.shared(w.root));
    expect(await retry(w, place, w.ana)).toEqual({
      tools: "members",
      reach: "its own",
      payer: "ana",
      authors: "ben",
    });
  });

  test("keeps a teammate's words from the owner's memory once sharing has ended", async () => {
    const w = await setUp();
    const key = await w.shared(w.root);
    const unshare = () => w.root.api.sessions.patch.mutate({ key, visibility: "private" });
    expect(await retry(w, w.inThread(w.ben, key), w.root, unshare)).toEqual({
      tools: "members",
      reach: "its own",
      payer: "root",
      authors: "ben",
    });
  });
});

test("a retry in an admin's fork of Home still has a sender's rights, however often it is pressed", async () => {
  const w = await setUp();
  await w.dm("7", "Go");
  const { key } = await w.root.api.sessions.fork.mutate({ key: HOME });
  await w.root.api.chat.retry.mutate({ key, wait: true });
  const [probed] = await Promise.all([w.probe(says("Go")), w.root.api.chat.retry.mutate({ key })]);
  expect(probed).toEqual({ tools: "channels", reach: "its own", payer: "root" });
});

test("collected messages have only the rights that all their writers have", async () => {
  const w = await setUp({ messages: { queue: { mode: "collect" } } });
  const { asked, release } = w.holdNextReply();
  await Promise.all([asked, w.root.api.chat.send.mutate({ key: HOME, message: "First" })]);
  await w.root.api.chat.send.mutate({ key: HOME, message: "Go" });

  const { sessions, inbox } = w.t.gateway;
  const principals = [{ kind: "sender", identity: "bridge:7", personId: null }];
  const message = { role: "user", content: [{ type: "text", text: "Me too" }] };
  await inbox.submit(await sessions.load(HOME), { origin: "message", principals, message });
  const probed = w.probe((request) => says("Go")(request) && says("Me too")(request));
  release();
  expect(await probed).toEqual({ tools: "channels", reach: "agent", payer: "root" });
});

describe("sessions_send", () => {
  const sendingTo = (sessionKey: string) => (request) =>
    says("Go")(request) && request.messages.at(-1).role === "user"
      ? calling("sessions_send", { sessionKey, message: "Question" })
      : undefined;

  test.each([
    ["ana", { tools: "members", reach: "ana", payer: "ana" }],
    ["root", { tools: ALL, reach: "root", payer: "root" }],
  ])("between two threads of %s", async (name, gets) => {
    const w = await setUp();
    const probed = w.probe(says("Question"), sendingTo(await w[name].thread()));
    await w[name].say(await w[name].thread(), "Go");
    expect(await probed).toEqual(gets);
  });

  test("from Home to a group is billed to the admin, with the group's tools", async () => {
    const w = await setUp();
    const probed = w.probe(says("Question"), sendingTo((await w.group("g", "Hello")).sessionKey));
    await w.root.say(HOME, "Go");
    expect(await probed).toEqual({ tools: "channels", reach: "its own", payer: "root" });
  });

  test("from a webhook to Home has a webhook's tools", async () => {
    const w = await setUp();
    const probed = w.probe(says("Question"), sendingTo((await w.root.row(HOME)).key));
    await AUTOMATION.webhook.start(w);
    expect(await probed).toEqual({ tools: "hooks", reach: "agent", payer: GATEWAY });
  });
});

const post = ({ t }, path: string, body: object) =>
  fetch(`${t.url}/hooks/${path}`, {
    method: "POST",
    headers: { authorization: "Bearer for-hooks" },
    body: JSON.stringify(body),
  });

const AUTOMATION = {
  cron: {
    tools: ALL,
    async start({ root }) {
      const schedule = { kind: "every", everyMs: 3_600_000 };
      const { id } = await root.api.cron.add.mutate({ name: "Job", message: "Go", schedule });
      await root.api.cron.run.mutate({ id });
    },
  },
  webhook: { tools: "hooks", start: (w) => post(w, "agent", { message: "Go" }) },
  heartbeat: {
    tools: "hooks",
    async start(w) {
      await post(w, "wake", { text: "Go" });
      await w.t.gateway.automation.tick();
    },
  },
};

describe.each(Object.entries(AUTOMATION))("a %s", (_, { tools, start }) => {
  test.each([
    ["turn", says("Go"), undefined],
    ["sub-agent", isChild, spawnOnGo],
  ])("has its own rights in its %s", async (_, fits, otherwise) => {
    const w = await setUp();
    const [probed] = await Promise.all([w.probe(fits, otherwise), start(w)]);
    expect(probed).toEqual({ tools, reach: "agent", payer: GATEWAY });
  });
});

test.each([
  ["/compact", "ana", (w, key) => w.ana.say(key, "/compact")],
  ["sessions.compact", "ana", (w, key) => w.ana.api.sessions.compact.mutate({ key })],
  ["an admin's sessions.compact", "root", (w, key) => w.root.api.sessions.compact.mutate({ key })],
])("%s is paid by %s", async (_, payer, compact) => {
  const w = await setUp();
  const key = await w.ana.thread();
  await seed(w.t, key, exchanges(2, 500));
  const probed = w.probe(({ isSummary }) => isSummary, undefined, {
    text: summaryWith("Question"),
  });
  await compact(w, key);
  expect(await probed).toMatchObject({ tools: "", payer });
});

test("an admin who is demoted in mid-turn cannot use the tool that they were offered", async () => {
  const w = await setUp();
  const cem = await w.t.person("cem", "admin");
  const key = await cem.thread();
  const results = [];
  w.t.model.script(async ({ messages }) => {
    if (messages.at(-1).role === "tool") results.push(messages.at(-1).text);
    if (results.length === 1)
      await w.root.api.users.update.mutate({ username: "cem", role: "member" });
    return results.length < 2 ? calling("admins__echo", { text: "hi" }) : "Done.";
  });
  await cem.say(key, "Go");
  expect(results).toEqual(["echo: hi", 'There is no tool named "admins__echo".']);
});
