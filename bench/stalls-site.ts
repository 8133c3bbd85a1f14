// An installation with ten times the usual of everything, and with threads at the limits.
import fs from "node:fs";
import { chunk } from "es-toolkit";
import { writePrivateJson } from "../server/config/state";
import { type Entry, messageEntry } from "../server/core/entries";
import { LIMITS } from "../server/core/limits";
import { type Message, userMessage } from "../server/core/messages";
import { hashPassword } from "../server/people/passwords";
import { PASSWORD } from "../tests/support/harness";
import { install } from "../tests/support/installation";
import { assistantMessage, exchanges } from "../tests/support/long-chat";
import { startMcpServer } from "../tests/support/mcp";
import { call, result } from "../tests/support/transcripts";
import { textFile } from "../tests/support/uploads";
import { page, startSite } from "../tests/support/web";
import { type Size, TEXTS, unique } from "./stalls-inputs";

const PEOPLE = 2000;
const THREADS = 2000;
const COMPACTED_EVERY = 2000;
const WINDOW = 1_000_000;
export const SECRET = "a-secret-for-the-benchmark";

const longest = (kind: keyof typeof TEXTS): string => TEXTS[kind](LIMITS.messageBytes);

function* codingSession(bytes: number): Generator<Message> {
  for (let i = 0; i * 5000 < bytes; i++) {
    yield userMessage(`Look at src/part${i}/index.ts.`);
    yield assistantMessage([call(`c${i}`, "read", { path: `src/part${i}/index.ts` })]);
    yield result(`c${i}`, exchanges(1, 2000)[0].content[0].text);
    yield assistantMessage(`That is part ${i}.`);
  }
}

const HISTORIES = {
  tenfold: () => exchanges(1000, 300),
  limit: () => [
    ...Object.keys(TEXTS).map((kind, at) =>
      (at % 2 ? assistantMessage : userMessage)(longest(kind)),
    ),
    assistantMessage("Noted."),
    ...exchanges(1, 300),
  ],
  // Of all the texts, this takes longest to index and to remove.
  ids: () => [userMessage(longest("ids")), assistantMessage("Noted.")],
  coding: () => [...codingSession(20e6)],
  years: () => exchanges(50_000, 30),
};

/** As long use leaves a thread. */
const compacted = (entries: Entry[]): Entry[] =>
  chunk(entries, COMPACTED_EVERY).flatMap((some, at) => {
    const [id, ledger] = [unique(), { pins: [], items: [], omitted: 0 }];
    const summary = { summary: "Mills", reason: "manual", model: null, ledger };
    const sizes = { tokensBefore: 0, tokensAfter: 0 };
    const { timestamp } = some[0];
    const compaction = { type: "compaction", id, firstKeptEntryId: id, timestamp };
    return at === 0 ? some : [{ ...compaction, ...summary, ...sizes }, ...some];
  });

export const keyOf = (name: string | number): string => `agent:main:dashboard:${name}`;

export async function startStallsSite() {
  const web = await startSite({ "/page": page("A page", `<p>${longest("prose")}</p>`) });
  const bridge = { type: "http", token: SECRET, dmPolicy: "open", groupPolicy: "open" };
  const search = { enabled: true, provider: "searxng", searxng: { baseUrl: web.url } };
  const site = await install({
    window: WINDOW,
    config: {
      agents: { defaults: { model: "test/main" } },
      session: { dmScope: "per-channel-peer" },
      channels: { bridge },
      hooks: { enabled: true, token: `${SECRET}-hooks` },
      tools: {
        sessions: { visibility: "agent" },
        web: { fetch: { enabled: true, allowHosts: [web.host] }, search },
      },
    },
  });
  const [admin, member] = site.people;
  const config = JSON.parse(fs.readFileSync(site.state.config, "utf8"));
  const { providers } = config.models;
  providers.packaged = { ...providers.test, api: "openai-responses" };
  writePrivateJson(site.state.config, config);

  await site.withStore(async ({ people, sessions, staging }) => {
    const now = Date.now();
    const passwordHash = await hashPassword(PASSWORD);
    for (const { id } of site.people)
      await people.update(await people.find({ id }), { passwordHash }, false);
    for (let i = 0; i < PEOPLE; i++) {
      await people.create({ id: `p${i}`, username: `user${i}`, role: "member", createdAt: now });
    }
    async function add(name: string | number, messages: Message[]) {
      const author = { id: admin.id, name: "person0" };
      const principals = [{ kind: "person", personId: admin.id }];
      const entries = messages.map((message) =>
        message.role === "user"
          ? { ...messageEntry({ ...message, author }, now), principals }
          : messageEntry(message, now),
      );
      const staged = await staging.stage(name === "years" ? compacted(entries) : entries, {
        startedAt: now,
      });
      const fields = { agentId: "main", kind: "dashboard", label: `Thread ${name}` } as const;
      await sessions.create({ key: keyOf(name), ownerId: admin.id, ...fields, ...staged }, now);
    }
    for (let i = 0; i < THREADS; i++) await add(i, exchanges(1, 100));
    for (const [name, messages] of Object.entries(HISTORIES)) await add(name, messages());
  });

  const probe = `--import=${new URL("stalls-probe.mjs", import.meta.url)}`;
  const NODE_OPTIONS = `${probe} ${process.env.TACET_BENCH_NODE_OPTIONS ?? ""}`;
  const gateway = await site.start({ env: { NODE_OPTIONS } });
  const mcp = await startMcpServer();
  let threads = 0;

  return {
    ...{ site, gateway, admin, member, web, mcp },
    api: admin.api,
    /** A small thread that no other case has used. */
    spare: () => keyOf(threads++ % THREADS),
    /** For a case that would spoil the thread for the next. */
    copy: async (size: Size) =>
      (await admin.api.sessions.fork.mutate({ key: keyOf(size === "limit" ? "ids" : size) })).key,
    upload: async (text: string) => (await admin.upload(textFile(`${unique()}.txt`, text))).id,
    async remove() {
      await site.remove();
      web.close();
      mcp.stop();
    },
  };
}

export type Site = Awaited<ReturnType<typeof startStallsSite>>;

/** The gateway said no, in so many words. Any other error is a fault. */
export class Refused extends Error {}

export interface Case {
  subject: string;
  variant: string;
  /** Sets the scene, and returns what is measured. */
  prepare(): Promise<() => Promise<unknown>>;
}

/** A POST if it has a body. */
export async function request({ gateway }: Site, path: string, headers: object, body?: BodyInit) {
  const response = await fetch(gateway.url + path, {
    method: body === undefined ? "GET" : "POST",
    headers: { "content-type": "application/json", ...headers },
    body,
  });
  // An archive can be longer than any string.
  if (response.headers.get("content-type") === "application/zip") {
    return response.body.pipeTo(new WritableStream()).then(() => "");
  }
  const text = await response.text();
  if (response.status === 500) throw new Error(text);
  if (!response.ok) throw new Refused(/"message":"(.*?[^\\])"/.exec(text)?.[1] ?? text);
  return text;
}
