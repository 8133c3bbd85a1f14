import { describe, expect, test } from "vitest";
import { calling, obey } from "../support/approvals";
import { testBridge } from "../support/bridge";
import { pdfFile } from "../support/documents";
import { connectedPlatform } from "../support/platforms/connect";
import { startFake, uploaded } from "../support/platforms/fake";
import { pngFile, textFile } from "../support/uploads";

const MB = 1024 * 1024;
const voice = { name: "voice.ogg", mimeType: "audio/ogg", buffer: Buffer.from("OggS sound") };
const writing = (path: string, content: string): [string, object] => ["write", { path, content }];

/** An OpenAI-compatible endpoint, which hears what the file's bytes spell. */
async function transcriber() {
  const { url } = await startFake(async ({ path, headers, args, answer }) => {
    const { model, file } = await args();
    if (path !== "/v1/audio/transcriptions" || model !== "whisper-1") return answer(404, {});
    if (headers.authorization !== "Bearer key") return answer(401, {});
    if (!/\.(flac|m4a|mp3|mp4|mpeg|mpga|oga|ogg|wav|webm)$/.test(file.name)) return answer(400, {});
    answer(200, { text: `/new ${(await uploaded(file)).buffer}` });
  });
  return { models: { providers: { ears: { baseUrl: `${url}/v1`, apiKey: "key" } } } };
}

/** Sends a stored file as the end of a turn would. */
async function give(t, route, file) {
  const main = await t.gateway.sessions.main("main");
  await t.gateway.files.receive(main, async (intake) => {
    const card = await intake.card({ name: file.name, bytes: file.buffer });
    const outgoing = { id: file.name, key: main.key, text: "Here.", fileIds: [card.file.id] };
    await t.gateway.channels.outbox.post({
      ...outgoing,
      route: { accountId: "default", ...route },
    });
    await t.gateway.channels.outbox.idle();
  });
}

describe.each(["telegram", "slack", "discord"])("on %s", (type) => {
  test("a photo and a document reach the model, and a repeat fetches neither again", async () => {
    const { t, fake, admin, ana } = await connectedPlatform(type);
    const pdf = { ...pdfFile("bill.pdf", [["Total 42 euros"]]), mimeType: "application/pdf" };
    const message = { from: ana, text: "look", files: [pngFile("photo.png"), pdf] };
    const id = fake.write(message);
    await fake.posted("You said");
    fake.write({ ...message, id });
    fake.write({ from: ana, text: "thanks" });
    await fake.posted("thanks");

    const [{ text, body }] = t.model.requests;
    expect([text, JSON.stringify(body)]).toEqual([
      expect.stringContaining("Total 42 euros"),
      expect.stringContaining("data:image/png;base64"),
    ]);
    const [{ message: stored }] = await admin.entries(`agent:main:${fake.keys.dm}`);
    expect(stored.content.map(({ file }) => file?.kind)).toEqual([undefined, "image", "pdf"]);
    expect([fake.downloads.length, t.model.requests.length]).toEqual([2, 2]);
  });

  test("a file is fetched only once its sender is let in", async () => {
    const { t, fake, admin, ben, group } = await connectedPlatform(type, { dmPolicy: "pairing" });
    fake.write({ from: ben, group, text: "among us", files: [textFile("ours.txt", "private")] });
    fake.write({ from: ben, text: "", files: [textFile("note.txt", "kumquat")] });
    await fake.posted("pairing code");
    expect(fake.downloads).toEqual([]);

    const [{ code }] = await admin.api.pairing.list.query();
    await admin.api.pairing.approve.mutate({ code });
    await fake.posted("kumquat");
    expect([fake.downloads, t.model.requests.length]).toEqual([["note.txt"], 1]);
  });

  test("a slow download keeps its chat's order, and holds up no other chat", async () => {
    const { t, fake, ana, ben } = await connectedPlatform(type);
    let release;
    const hold = new Promise((resolve) => (release = resolve));
    fake.write({ from: ana, text: "", files: [{ ...textFile("slow.txt", "first"), hold }] });
    fake.write({ from: ana, text: "second" });
    await fake.until(() => fake.downloads.length > 0);
    fake.write({ from: ben, text: "meanwhile" });
    await fake.posted("meanwhile");
    release();
    await fake.posted("second");
    expect(t.model.requests.at(-1).text).toMatch(/first[^]*second/);
  });

  test("a file that a tool gives follows the reply, once and in its last version", async () => {
    const { t, fake, ana, group, thread } = await connectedPlatform(type);
    t.model.script(obey);
    const text = calling(writing("plan.md", "Old"), writing("plan.md", "New"));
    fake.write({ from: ana, group, thread, mention: true, text });
    await fake.until(() => fake.posts.some(({ file }) => file));
    fake.write({ from: ana, group, thread, mention: true, text: "thanks" });
    await fake.posted("Noted.");
    expect(fake.posts).toMatchObject([
      { text: expect.stringContaining("Saved") },
      { to: group, thread, file: { name: "plan.md", buffer: Buffer.from("New") } },
      { text: "Noted." },
    ]);
  });

  test("a picture goes out, however narrow", async () => {
    const { t, fake, ana } = await connectedPlatform(type);
    await give(t, { channel: type, to: ana }, pngFile("dot.png"));
    await give(t, { channel: type, to: ana }, pngFile("line.png", { width: 100 }));
    const files = fake.posts.flatMap(({ file }) => file ?? []);
    expect(files.map(({ name }) => name)).toEqual(["dot.png", "line.png"]);
    if (type === "telegram") expect(files.map(({ isPhoto }) => isPhoto)).toEqual([true, false]);
  });

  test("a voice note is named as unsupported, until an admin sets up a model for it", async () => {
    const { t, fake, admin, ana } = await connectedPlatform(type, {}, await transcriber());
    fake.write({ from: ana, text: "", files: [voice] });
    await fake.posted("Voice notes and audio are not supported");
    expect([fake.downloads, t.model.requests]).toEqual([[], []]);

    await admin.api.models.setTranscription.mutate({ ref: "ears/whisper-1" });
    fake.write({ from: ana, text: "", files: [voice] });
    await fake.posted("[Voice note, transcribed] /new OggS sound");

    await admin.api.models.setTranscription.mutate({ ref: "ears/misspelt" });
    fake.write({ from: ana, text: "", files: [voice] });
    await fake.posted("could not be transcribed: ears/misspelt answered 404");
    expect(t.model.requests).toHaveLength(1);
  });
});

test("the sender is told of each file that is left out, and the rest is answered", async () => {
  const { t, fake, ana } = await connectedPlatform("discord");
  const files = [
    { ...textFile("honest.txt", "x"), size: 31 * MB },
    { ...textFile("lying.txt", Buffer.alloc(31 * MB, "x")), size: 1 },
    { name: "clip.mp4", mimeType: "video/mp4", buffer: Buffer.from("film") },
    textFile("program.exe", Buffer.from("MZ\0\0\0\0\x01\x02")),
    { ...textFile("code.ts", "let kumquat"), mimeType: "video/mp2t" },
  ];
  fake.write({ from: ana, text: "see these", files });
  await fake.posted("kumquat");
  expect(fake.posts[0].text.split("\n")).toEqual([
    expect.stringMatching(/^honest.txt is over the limit of 30 MB/),
    expect.stringMatching(/^lying.txt .* over the limit of 30 MB/),
    "clip.mp4 was left out. Videos are not supported.",
    expect.stringMatching(/^program.exe/),
  ]);
  expect(fake.downloads).toEqual(["lying.txt", "program.exe", "code.ts"]);
  expect(t.model.requests[0].text).toMatch(/see these[^]*clip.mp4 was left out/);
});

test.each(["slack", "discord"])("%s: nothing is fetched from another address", async (type) => {
  const { fake, ana } = await connectedPlatform(type);
  let requests = 0;
  const elsewhere = await startFake(({ answer }) => answer(200, { requests: ++requests }));
  fake.write({ from: ana, text: "", files: [{ ...textFile("a.txt", "x"), url: elsewhere.url }] });
  await fake.posted("kept outside the platform");
  expect(await (await fetch(elsewhere.url)).json()).toEqual({ requests: 1 });
});

test("a platform's own limits on files are named", async () => {
  const telegram = await connectedPlatform("telegram");
  const big = { ...textFile("big.txt", "x"), size: 21 * MB };
  telegram.fake.write({ from: telegram.ana, text: "", files: [big] });
  await telegram.fake.posted("no file over 20 MB");

  const { t, fake, ana } = await connectedPlatform("discord");
  await give(t, { channel: "discord", to: ana }, textFile("big.bin", Buffer.alloc(11 * MB)));
  expect(fake.posts[1].text).toContain("big.bin is too large to send here");
});

test("Slack: an app without the newer scopes still answers, and says what it lacks", async () => {
  const { fake, ana } = await connectedPlatform("slack");
  fake.scopes = ["chat:write"];
  fake.write({ from: ana, text: "hello", files: [textFile("a.txt", "x")] });
  await fake.posted("the scope files:read");
  await fake.posted("You said");
});

test("only a provider that can transcribe is taken, and its removal switches that off", async () => {
  const { admin } = await testBridge(await transcriber());
  const { setTranscription, removeProvider, overview } = admin.api.models;
  await expect(setTranscription.mutate({ ref: "anthropic/x" })).rejects.toThrow(
    "OpenAI-compatible",
  );
  await expect(setTranscription.mutate({ ref: "nowhere/x" })).rejects.toThrow("no configured");
  await setTranscription.mutate({ ref: "ears/whisper-1" });
  expect((await overview.query()).transcription.ref).toBe("ears/whisper-1");
  await removeProvider.mutate({ id: "ears" });
  expect((await overview.query()).transcription.ref).toBeNull();
});

test("a bridge sends files and quotes, and fetches the files of its own replies", async () => {
  const { t, dm, prompt, callback } = await testBridge({
    session: { identityLinks: { ana: ["bridge:1", "other:2"] } },
  });
  const files = [{ name: "note.txt", data: Buffer.from("kumquat").toString("base64") }];
  const quotes = [{ author: "Ben", text: "Hallo" }];
  expect(await dm("1", "", { files, quotes })).not.toHaveProperty("files");
  expect(prompt()).toMatch(/from Ben.*\n> Hallo[^]*kumquat/);
  expect(await dm("1", "hi", { files: [{ name: "a.txt", data: "" }] })).toMatchObject({
    code: 400,
    error: { message: expect.stringContaining("a.txt is empty") },
  });
  for (const data of ["a3Vt!XVh", "a3Vtc", "YQ==YQ=="]) {
    const { error } = await dm("1", "hi", { files: [{ name: "a.txt", data }] });
    expect(error.message).toContain("must be Base64");
  }

  t.model.script(obey);
  const get = (path: string, channel: string) =>
    fetch(t.url + path, { headers: { authorization: `Bearer ${channel}-token` } });
  const [given] = (await dm("1", calling(writing("plan.md", "Ours")))).files;
  expect(given).toMatchObject({ name: "plan.md", bytes: 4 });
  expect(await (await get(given.path, "bridge")).text()).toBe("Ours");
  expect((await get(given.path, "other")).status).toBe(401);
  expect((await get(given.path.replace("bridge", "other"), "other")).status).toBe(404);

  await dm("1", "/dock-other");
  await dm("1", calling(writing("plan.md", "Docked")));
  const [
    {
      files: [docked],
    },
  ] = await callback.received(1);
  expect(await (await get(docked.path, "other")).text()).toBe("Docked");
});
