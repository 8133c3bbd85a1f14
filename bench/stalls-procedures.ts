import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { appRouter } from "../server/trpc/router";
import { connect } from "../tests/support/client";
import { chatgptChat, turns } from "../tests/support/exports";
import { PASSWORD } from "../tests/support/harness";
import { COSTLY_QUERY, type Known, type Size, TEXTS, generate, unique } from "./stalls-inputs";
import { type Case, Refused, type Site, keyOf, request } from "./stalls-site";

/** Makes what a procedure acts on, and gives the fields that name it. `as` is who calls. */
type Scene = (site: Site, size: Size) => Promise<Known> | Known;

const without = (names: string): Known =>
  Object.fromEntries(names.split(" ").map((name) => [name, undefined]));

async function newest({ api }: Site, key: string, role: string, limit = 4): Promise<Known> {
  const { entries, transcript } = await api.chat.history.query({ key, limit, omitFiles: true });
  const { id } = entries.find(({ message }) => message?.role === role) ?? {};
  return { key, entryId: id, sessionId: transcript.sessionId };
}

const copy: Scene = async (site, size) => newest(site, await site.copy(size), "user");
const reply: Scene = (site, size) => newest(site, keyOf(size), "assistant");

/** A thread whose one turn was really taken, and so has its records. */
const answered: Scene = async (site, size) => {
  const key = await site.admin.thread({ incognito: false });
  await site.admin.say(key, TEXTS.prose(size === "limit" ? 2 ** 20 : 4000));
  return newest(site, key, "assistant");
};

const incognito: Scene = async ({ admin }, size) => {
  const key = await admin.thread({ incognito: true });
  await admin.say(key, TEXTS.ids(size === "limit" ? 2 ** 20 : 4000));
  return { key };
};

/** One run that the model never answers, and one behind it. */
const busy =
  (which: number): Scene =>
  async ({ site, api, spare }) => {
    const key = spare();
    site.model.script(() => new Promise(() => {}));
    const asked = site.model.nextRequest();
    const runs = [await api.chat.send.mutate({ key, message: "One" })];
    await asked;
    site.model.script(() => undefined);
    runs.push(await api.chat.send.mutate({ key, message: "Two" }));
    return { key, runId: runs[which].runId };
  };

const binned: Scene = async (site, size) => {
  const keys = [await site.copy(size), ...Array.from({ length: 199 }, site.spare)];
  await site.api.sessions.deleteMany.mutate({ keys, bin: true });
  return { keys: (i: number) => keys[i] };
};

const agent: Scene = ({ api }) =>
  api.agents.create.mutate({ name: unique() }).then(({ id }) => ({ id, everyone: false }));

const folder: Scene = async ({ api }) => {
  const { id } = await api.folders.create.mutate({ name: unique() });
  return { id, folderId: id };
};

const group: Scene = async ({ api }) => {
  const name = unique();
  await api.groups.create.mutate({ name });
  return { name, newName: unique() };
};

const job: Scene = async ({ api }) => {
  const schedule = { kind: "cron", expr: "0 0 1 1 *" } as const;
  const { id } = await api.cron.add.mutate({ name: unique(), message: "Hi", schedule });
  return { id, schedule };
};

const channel: Scene = async ({ api }) => {
  const id = unique();
  await api.channels.add.mutate({ id, type: "http", token: id.repeat(12) });
  return { id, ...channelFields() };
};
const channelFields = (): Known => ({
  ...{ type: "http", token: unique().repeat(12), allowFrom: unique },
  ...without("botToken appToken apiRoot"),
});

/** Makes a channel that lets in nobody yet, writes to it, and returns its id. */
async function writeToNew(site: Site, message: object): Promise<string> {
  const id = unique();
  const token = id.repeat(12);
  await site.api.channels.add.mutate({ id, type: "http", token, dmPolicy: "pairing" });
  const body = JSON.stringify({ chatType: "direct", peerId: unique(), text: "Hi", ...message });
  await request(site, `/channels/${id}/messages`, { authorization: `Bearer ${token}` }, body);
  return id;
}

const pairing: Scene = async (site) => {
  const id = await writeToNew(site, {});
  return (await site.api.pairing.list.query()).find(({ channel }) => channel === id);
};

const serverFields = ({ mcp }: Site): Known => ({
  ...{ ...mcp.server, timeoutSeconds: 60 },
  ...without("command args env oauth"),
});
const server: Scene = async (site) => {
  const name = unique();
  const { id } = await site.api.mcp.add.mutate({ name, ...site.mcp.server });
  return { id, name, ...serverFields(site) };
};

const providerFields = ({ site }: Site): Known => ({
  ...{ api: "openai-completions", baseUrl: site.model.url, id: unique, contextWindow: 8192 },
  ...without("previousId maxTokens draft"),
});
const provider: Scene = async ({ api, site }) => {
  const id = unique();
  const fields = { api: "openai-completions", baseUrl: site.model.url, models: [{ id }] };
  await api.models.saveProvider.mutate({ id, ...fields });
  return { id };
};

const invitation: Scene = async ({ api }) => {
  const { id, path } = await api.invitations.create.mutate({ role: "member" });
  return { id, token: /[\w-]+$/.exec(path)[0], username: unique() };
};

const resetLink: Scene = async ({ api }) => {
  const { path } = await api.resetLinks.create.mutate({ username: "user1" });
  return { token: /[\w-]+$/.exec(path)[0] };
};

const stored: Scene = async (site, size) => {
  const [key, text] = [site.spare(), TEXTS.prose(size === "limit" ? 10 * 2 ** 20 : 1e5)];
  const uploads = [await site.upload(text)];
  await site.api.chat.send.mutate({ key, message: "Read it.", uploads, wait: true });
  const [{ file }] = (await site.api.files.list.query({})).files;
  return { ...(await newest(site, key, "user", 2)), id: file.id, index: 1 };
};

const memory: Scene = async ({ api }, size) => {
  const content = TEXTS.prose(size === "limit" ? 2 ** 21 : 40_000);
  const { version } = await api.memory.read.query({ path: "MEMORY.md" }).catch(() => ({}));
  const written = await api.memory.write.mutate({ path: "MEMORY.md", content, version });
  return {
    path: "MEMORY.md",
    owner: "me",
    content: `${content.slice(9)}.`,
    version: written.version,
  };
};

const exported: Scene = ({ site, gateway }, size) => {
  const file = path.join(site.state.dir, `${unique()}.json`);
  const text = TEXTS.ids(size === "limit" ? 2 ** 20 : 4000);
  fs.writeFileSync(file, JSON.stringify([chatgptChat(unique(), turns(text, "Hi"))]));
  return { path: file, owner: "user2", as: gateway.operator };
};

const attached: Scene = (_, size) => ({
  name: () => `${unique()}.txt`,
  attachments: Array.from({ length: size === "limit" ? 1 : 10 }, () => ({
    name: `${unique()}.txt`,
    data: Buffer.from(TEXTS.prose(size === "limit" ? 14e6 : 1e5)).toString("base64"),
  })),
});

const SCENES: Record<string, Scene> = {
  "agents.get agents.update agents.delete": agent,
  "agents.create": () => ({ everyone: false }),
  "agents.setPolicy": () => ({ membersMayCreate: true }),
  "approvals.waive sessions.keep sessions.extend": incognito,
  "approvals.decide": async ({ site, admin, spare, web }) => {
    const key = spare();
    const toolCalls = [{ name: "web_fetch", arguments: { url: `${web.url}/page` } }];
    site.model.script(() => (site.model.script(() => undefined), { toolCalls }));
    await admin.api.chat.send.mutate({ key, message: "Look it up." });
    for (; ; await sleep(50)) {
      const [, id] =
        /"id":"(.+?)"/.exec(JSON.stringify(await admin.api.approvals.list.query({ key }))) ?? [];
      if (id) return { id };
    }
  },
  "auth.changePassword": ({ member }) => ({ as: member }),
  "bin.restore bin.purge": binned,
  "channels.add": channelFields,
  "channels.update channels.dependents channels.remove": channel,
  "channels.test": async (site, size) => ({ ...(await channel(site, size)), type: undefined }),
  "channels.setGroup": async (site) => {
    const groupId = unique();
    return {
      channel: await writeToNew(site, { chatType: "group", groupId }),
      groupId,
      letIn: true,
    };
  },
  "chat.send": async (site, size) => ({ ...attached(site, size), key: await site.copy(size) }),
  "chat.start": attached,
  "chat.edit chat.forget sessions.reset sessions.delete sessions.compact": copy,
  "chat.regenerate": async (site, size) => ({ key: await site.copy(size), entryId: undefined }),
  "chat.retry": async ({ site, admin, spare }) => {
    const key = spare();
    site.model.script(() => ({ error: { status: 401, body: "No" } }));
    await admin.say(key, "Hi");
    site.model.script(() => undefined);
    return { key };
  },
  "chat.forgetPreview chat.selectVersion ratings.set": reply,
  "chat.turn chat.request": answered,
  "chat.attachment files.text": stored,
  "chat.abort chat.stopReply": busy(0),
  "chat.removeQueued": busy(1),
  "cron.add": () => ({ schedule: { kind: "cron", expr: "0 0 29 2 1" } }),
  "cron.update cron.run cron.remove": job,
  "doctor.check doctor.evidence": ({ gateway }) => ({ as: gateway.operator }),
  "files.discard": async ({ upload }) => ({ id: await upload("Hi") }),
  "folders.rename folders.delete folders.move": folder,
  "groups.update groups.delete": group,
  "holds.release": async ({ api }) => {
    await api.holds.placeOnPerson.mutate({ username: "user3", reason: "Audit" });
    return { id: /"id":"(.+?)"/.exec(JSON.stringify(await api.holds.list.query()))[1] };
  },
  "imports.run": exported,
  "incognito.setPolicy": () => ({ allowKeep: true }),
  "invitations.revoke invitations.open invitations.accept": invitation,
  "maintenance.confirm": ({ api }) => api.maintenance.preview.mutate({}),
  "mcp.add": (site) => ({ ...serverFields(site), name: unique() }),
  "mcp.update mcp.setTool mcp.remove mcp.test mcp.signIn mcp.signOut mcp.switch": server,
  "memory.list memory.read memory.fit memory.write": memory,
  "models.discover models.lookUp models.saveProvider models.test": providerFields,
  "models.dependents models.removeProvider": provider,
  "models.setAccess": () => ({ ref: "test/small" }),
  "models.setTranscription": () => ({ ref: null }),
  "pairing.approve pairing.reject pairing.claim": pairing,
  "resetLinks.open resetLinks.setPassword": resetLink,
  "review.mark": ({ spare }) => ({ key: spare }),
  "review.removeNote": async ({ api, spare }) => {
    const key = spare();
    await api.review.addNote.mutate({ key, text: "Seen" });
    return { key, id: (await api.review.feedback.query({ key })).notes[0].id };
  },
  "sessions.list": () =>
    without(
      "folderId owner agentId channel kind exceptKind activeMinutes since until flagged flag group model pinned team",
    ),
  "sessions.patch": ({ spare }) => ({ key: spare(), visibility: "team" }),
  "sessions.export": (_, size) => ({ key: keyOf(size === "limit" ? "coding" : size) }),
  "sessions.fork": () => without("entryId"),
  "sessions.restore": async (site, size) => {
    const key = await site.copy(size);
    await site.api.sessions.compact.mutate({ key });
    const { entries } = await site.api.chat.history.query({ key, limit: 3 });
    return { key, entryId: entries.find(({ type }) => type === "compaction")?.id };
  },
  "sessions.search": (_, size) => ({
    query: size === "limit" ? COSTLY_QUERY : "which river runs past the mills?",
    key: undefined,
  }),
  "signInSetup.saveProvider signInSetup.beginTest": () => ({
    ...{ allowedDomains: () => `${unique()}.example`, scopes: unique },
  }),
  "signInSetup.setPasswords": () => ({ on: true }),
  "tokens.create": () => ({ username: "person0" }),
  "tokens.revoke": ({ api }) => api.tokens.create.mutate({}).then(({ id }) => ({ id })),
  "users.add": () => ({ username: unique() }),
  "users.previewErase": () => ({ username: "person0" }),
  "users.erase": (_, size) => ({ username: size === "limit" ? "user2" : "user4" }),
  "web.save web.test": () => ({ fetch: true, search: true, braveKey: undefined }),
};

const sceneOf = (name: string): Scene | undefined =>
  Object.entries(SCENES).find(([names]) => names.split(" ").includes(name))?.[1];

/** What a field of that name is, unless a scene says otherwise. */
const usual = ({ web, spare }: Site, size: Size): Known => ({
  ...{ key: keyOf(size), keys: spare, url: web.url, allowHosts: () => web.host },
  ...{ agentId: "main", username: "user0", password: PASSWORD, current: PASSWORD },
  ...{ members: (i: number) => `user${i}`, people: (i: number) => `user${i}`, groups: [] },
  ...{ model: "test/main", ref: "test/main", primary: "test/main", fallbacks: [] },
  ...{ wait: true, everyone: true, includeTools: true, offset: 0, timeZone: "UTC" },
  ...{ displayName: unique, serversOff: unique, days: 30, format: "jsonl" },
  ...without("cursor through lastEventId sessionId version also call uploads files tools"),
  ...without("actor action handOverTo effort"),
});

async function subscribe(client: ReturnType<typeof connect>, name: string, input: object) {
  const { events, close } = await client.watch(name, input);
  close();
  if (events[0].type === "error") throw new Refused(events[0].code);
}

export const procedureCases = (site: Site, size: Size): Case[] =>
  Object.entries(appRouter._def.procedures).map(([name, { _def }]) => ({
    subject: name,
    variant: size,
    async prepare() {
      const scene = await sceneOf(name)?.(site, size);
      const { as: caller = site.admin, ...known } = { ...usual(site, size), ...scene };
      const [schema] = _def.inputs.map((each) => z.toJSONSchema(each, { io: "input" }));
      const input = schema && generate(schema, size, known);
      if (_def.type === "subscription") return () => subscribe(caller, name, input);
      // The command line asks for a streamed batch, in which a procedure can report its progress.
      if (caller === site.gateway.operator) {
        const headers = { ...caller.headers, "trpc-accept": "application/jsonl" };
        return () =>
          request(site, `/api/trpc/${name}?batch=1`, headers, JSON.stringify({ 0: input }));
      }
      const body = JSON.stringify(input) ?? "";
      return () => request(site, `/api/trpc/${name}`, caller.headers, body);
    },
  }));
