import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { LIMITS } from "../server/core/limits";
import { httpDoors } from "../server/http/doors";
import { chatgptChat, importEnded, turns } from "../tests/support/exports";
import { jsonl, user } from "../tests/support/openclaw";
import { pictureUpload, pngFile } from "../tests/support/uploads";
import { FLOODS, type Size, TEXTS, unique } from "./stalls-inputs";
import { SHAPES, nativeTranscript, newestThread, rewindThread, useThread } from "./stalls-shapes";
import { type Case, Refused, SECRET, type Site, keyOf, request } from "./stalls-site";

const MB = 2 ** 20;
const COMPLETIONS = "/v1/chat/completions";

const many = <T>(length: number, item: (i: number) => T): T[] =>
  Array.from({ length }, (_, i) => item(i));

const completion = (messages: object[], more = {}) => ({ model: "tacet", messages, ...more });
const asking = (content: unknown, more = {}) => completion([{ role: "user", content }], more);
const talk = (count: number, text: string) =>
  many(count, (i) => ({ role: (count - i) % 2 ? "user" : "assistant", content: text }));

const image = () => ({
  type: "image_url",
  image_url: { url: `data:image/png;base64,${pictureUpload(unique()).data}` },
});

const tool = (i: number) => {
  const properties = Object.fromEntries(many(100, (at) => [`p${at}`, { type: "string" }]));
  return { type: "function", function: { name: `tool${i}`, parameters: { properties } } };
};

const tangledTool = (i: number) => {
  const a = { anyOf: many(180, () => ({ $ref: "#/$defs/a" })) };
  return { type: "function", function: { name: `tool${i}`, parameters: { ...a, $defs: { a } } } };
};

const called = (bytes: number) => (i: number) => {
  const input = JSON.stringify({ list: many(5000, () => 0), text: TEXTS.prose(bytes) });
  return {
    role: "assistant",
    tool_calls: [{ id: `c${i}`, function: { name: "f", arguments: input } }],
  };
};

const csv = (bytes: number): string =>
  many(bytes / 32, (i) => `${i},customer ${(i * 7919) % 50_021},city ${i % 81}`).join("\n");

/** Next.js's own list of them. */
const PAGES: string[] = Object.values(
  JSON.parse(fs.readFileSync(".next/app-path-routes-manifest.json", "utf8")),
).filter((path) => !/^\/(_|api)/.test(path));

export function routeCases(site: Site, size: Size): Case[] {
  const { admin, api } = site;
  const pick = <T>(tenfold: T, limit: T): T => (size === "limit" ? limit : tenfold);
  const bearer = (token: string) => ({ authorization: `Bearer ${token}` });
  const [bridge, hooks] = [bearer(SECRET), bearer(`${SECRET}-hooks`)];
  const named = (name: string) => ({ ...admin.headers, "x-file-name": name });

  /** A GET without `body`. `then` is the work that follows from the request. */
  const route = (
    path: string,
    variant: string,
    body?: () => unknown,
    headers: object = admin.headers,
    then?: (answer: string) => Promise<unknown>,
  ): Case => ({
    subject: `${body ? "POST" : "GET"} ${path.replace(/\?.*/, "")}`,
    variant: `${size} ${variant}`.trim(),
    async prepare() {
      const given = await body?.();
      const text = typeof given === "string" ? given : JSON.stringify(given);
      return () => request(site, path, headers, text).then(then);
    },
  });

  const send = (answer: string) => {
    const uploads = [JSON.parse(answer).id];
    return api.chat.send.mutate({ key: site.spare(), message: "Read it.", uploads, wait: true });
  };
  async function imported() {
    const { state, error } = await importEnded(admin, 200);
    if (state !== "done") throw new Refused(error ?? state);
  }
  const direct = (text: string, more = {}) => ({
    chatType: "direct",
    peerId: unique(),
    text,
    ...more,
  });
  const file = () => ({
    name: "notes.txt",
    data: Buffer.from(TEXTS.prose(pick(1e5, 14e6))).toString("base64"),
  });
  const saying = (message: string) => ({ key: site.spare(), message, wait: true });

  /** The model's next reply is that text. */
  const answered = (text: string, body: object) => {
    site.site.model.script(() => (site.site.model.script(() => undefined), { text, chunks: 100 }));
    return body;
  };

  /** Every turn sends them again. Over `fetch` and a provider's package, or without either. */
  const withPictures = (model: string) => async () => {
    const key = site.spare();
    await api.sessions.patch.mutate({ key, model });
    for (let i = 0; i < pick(1, 2); i++) {
      const uploads = [];
      while (uploads.length < LIMITS.attachments) {
        const comment = randomBytes(pick(2e5, 1.7e6)).toString("hex");
        uploads.push((await admin.upload(pngFile("photo.png", { comment }))).id);
      }
      await api.chat.send.mutate({ key, message: "Look.", uploads, wait: true });
    }
    return { key, message: "And now?", wait: true };
  };
  const ok = async (answer: string) => assert.equal(JSON.parse(answer).result.data.status, "ok");

  const cases = [
    ...PAGES.map((path) => route(path.replace(/\[\w+\]/, keyOf(size)), "page")),
    ...["test/main", "packaged/main"].map((model) =>
      route("/api/trpc/chat.send", `pictures to ${model}`, withPictures(model), undefined, ok),
    ),
    ...["/healthz", "/metrics", "/translations/tr.js", "/v1/models", "/api/my-data"].map((path) =>
      route(path, ""),
    ),
    ...["jsonl", "md"].map((format) =>
      route(`/api/export?key=${keyOf(size)}&format=${format}`, format),
    ),
    ...Object.entries(TEXTS).flatMap(([kind, text]) => [
      route("/api/trpc/chat.send", kind, () => saying(text(pick(4000, MB)))),
      route("/api/trpc/chat.send", `reply of ${kind}`, () =>
        answered(text(pick(4000, 1e6)), saying("Hi")),
      ),
      route(COMPLETIONS, kind, () => asking(text(pick(4000, MB)))),
      route("/channels/bridge/messages", kind, () => direct(text(pick(4000, MB))), bridge),
    ]),
    route(COMPLETIONS, "many messages", () =>
      completion(talk(pick(200, 10_000), TEXTS.prose(200))),
    ),
    route(COMPLETIONS, "long messages", () => completion(talk(19, TEXTS.prose(pick(4000, 1e6))))),
    route(COMPLETIONS, "tools", () => asking("Hi", { tools: many(pick(30, LIMITS.tools), tool) })),
    route(COMPLETIONS, "tools that name themselves", () =>
      asking("Hi", { tools: many(pick(30, LIMITS.tools), tangledTool) }),
    ),
    route(COMPLETIONS, "tool calls", () =>
      completion([...many(pick(20, 19), called(pick(4000, 1e6))), ...talk(1, "Hi")]),
    ),
    route(COMPLETIONS, "images", () => asking(many(pick(LIMITS.attachments, 50), image))),
    route("/channels/bridge/messages", "file", () => direct("Hi", { files: [file()] }), bridge),
    route(
      "/channels/bridge/messages",
      "long reply",
      () => answered(TEXTS.markdown(pick(4000, 1e6)), direct("Hi")),
      bridge,
    ),
    route("/hooks/wake", "", () => ({ text: TEXTS.prose(pick(4000, 250_000)) }), hooks),
    route("/hooks/agent", "", () => ({ message: TEXTS.prose(pick(4000, 250_000)) }), hooks),
    route("/api/files", "CSV", () => csv(pick(MB, 30 * MB)), named("orders.csv"), send),
    ...Object.entries({
      "many chats": () => many(pick(200, 2000), () => chatgptChat(unique(), turns("Hi", "Hello"))),
      "a long chat": () => [
        chatgptChat(unique(), turns(...many(pick(2000, LIMITS.importListLength - 1), unique))),
      ],
      "a long message": () => [chatgptChat(unique(), turns(TEXTS.prose(pick(4e4, 30e6)), "Hi"))],
    }).map(([variant, body]) =>
      route("/api/imports", variant, body, named("export.json"), imported),
    ),
    ...Object.entries({
      "a line with a file": () => {
        const data = Buffer.from(csv(pick(MB, 25 * MB))).toString("base64");
        return user([{ type: "text", text: "", fileName: "orders.csv", file: { data } }]);
      },
      "a line of many values": () => ({
        ...user("Hi"),
        extra: many(pick(4000, LIMITS.jsonValues - 100), () => 0),
      }),
    }).map(([variant, line]) => {
      const body = () => jsonl(unique(), [line(), user("Thanks")]);
      return route("/api/imports", variant, body, named("thread.jsonl"), imported);
    }),
    ...Object.entries(SHAPES).map(([variant, lines]) => {
      const body = () => nativeTranscript(lines(pick(0.1, 0.99)));
      return route("/api/imports", variant, body, named("thread.jsonl"), async () => {
        await imported();
        await useThread(site, await newestThread(site));
      });
    }),
    route("/api/trpc/sessions.compact", pick("", "20 MB"), async () => ({
      key: size === "limit" ? keyOf("coding") : await site.copy(size),
    })),
    route(
      "/api/trpc/sessions.fork",
      pick("", "100,000 messages"),
      () => ({ key: keyOf(pick("tenfold", "years")) }),
      admin.headers,
      (answer) => rewindThread(site, JSON.parse(answer).result.data.key, pick(0, 37_500)),
    ),
    route(
      `/api/trpc/${many(pick(20, LIMITS.batchCalls), () => "users.list").join()}?batch=1`,
      "",
      () => ({}),
    ),
  ];
  cases.at(-1).subject = "POST /api/trpc/ (a batch)";

  const floods = Object.entries(FLOODS).flatMap(([variant, flood]) => {
    const within = (body: object) => () => JSON.stringify(body).replace('"FLOOD"', flood);
    return [
      route(COMPLETIONS, variant, within(asking("FLOOD"))),
      route("/api/trpc/sessions.deleteMany", variant, within({ keys: "FLOOD" })),
      route("/api/trpc/auth.setup", variant, within({ password: "FLOOD" }), {}),
      route("/channels/bridge/messages", variant, within(direct("Hi", { files: "FLOOD" })), bridge),
    ];
  });

  for (const { prefix } of httpDoors({}, () => null)) {
    const isDriven = cases.some(({ subject }) => subject.split(" ")[1].startsWith(prefix));
    assert.ok(isDriven, `No case drives ${prefix}.`);
  }
  return pick(cases, [...cases, ...floods]);
}
