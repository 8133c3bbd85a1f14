import { expect, test } from "vitest";
import { commandLine } from "../support/command-line";
import { testThread } from "../support/gateway";
import { pngFile } from "../support/uploads";

const config = { agents: { defaults: { model: "test/main" } } };

test("an export follows the access rule, and an admin's is recorded", async () => {
  const { t, ana, key } = await testThread({ config });
  const [bo, root] = [await t.person("bo"), await t.person("root", "admin")];
  const download = async ({ headers }, query = {}) => {
    const response = await fetch(`${t.url}/api/export?${new URLSearchParams({ key, ...query })}`, {
      headers,
    });
    return response.ok ? response.text() : response.status;
  };
  await ana.say(key, "kumquat");
  const { sessionId } = await ana.row(key);

  const lines = (await download(ana)).trim().split("\n").map(JSON.parse);
  expect(lines).toMatchObject([
    { type: "session", version: 3, id: sessionId },
    { type: "message" },
    { type: "message" },
  ]);
  expect([
    await download(t.anonymous),
    await download(bo),
    await download(ana, { format: "pdf" }),
  ]).toEqual([401, 404, 400]);
  expect(await ana.api.sessions.reviews.query({ key })).toEqual([]);
  expect(await download(root)).toContain("kumquat");
  expect(await ana.api.sessions.reviews.query({ key })).toMatchObject([
    { actor: "root", action: "session.export" },
  ]);

  await ana.say(key, "/new quince");
  await ana.api.sessions.patch.mutate({ key, visibility: "team-read", label: "<b>Fruit</b>" });
  expect(await download(bo, { format: "md" })).toMatch(
    /^# \\<b\\>Fruit[^]*## ana · 2030-01-15 12:00 UTC\n\nquince\n/,
  );
  expect(await download(bo, { sessionId })).toBe(404);
  expect(await download(ana, { sessionId })).toContain("kumquat");
});

test("the command line pairs a sender, exports their chat and cleans it up", async () => {
  const session = {
    dmScope: "per-peer",
    maintenance: { mode: "warn", conversations: "prune", pruneAfter: "1ms" },
  };
  const channels = { bridge: { type: "http", token: "secret" } };
  const cli = commandLine({ "tacet.json": JSON.stringify({ session, channels }) });
  const gateway = await cli.start();
  const send = () =>
    fetch(`${gateway.url}/channels/bridge/messages`, {
      method: "POST",
      headers: { authorization: "Bearer secret" },
      body: JSON.stringify({ chatType: "direct", peerId: "7", text: "kumquat" }),
    }).then((response) => response.json());

  await send();
  const { requests } = await cli.json("pairing", "list");
  expect(await cli.output(["pairing", "approve", requests[0].code])).toContain("bridge:7");
  const { sessionKey: key } = await send();
  expect(await cli.output(["sessions", "export", key, "--format", "md"])).toContain("kumquat");
  expect(await cli.output(["sessions", "cleanup"])).toContain("--enforce");
  await gateway.stop();

  expect(await cli.json("sessions", "cleanup", "--enforce")).toMatchObject({
    mode: "enforce",
    beforeCount: 1,
    afterCount: 0,
    actions: [{ key, action: "prune-stale" }],
  });
  expect(await cli.run(["sessions", "export", key])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no such session"),
  });
});

test("Markdown names an image, and marks a reply that was stopped", async () => {
  const { t, ana, key } = await testThread({ config });
  t.model.script(() => ({ text: "Once upon a time", chunks: 2, hold: new Promise(() => {}) }));
  const feed = await ana.watch("chat.events", { key });
  const attachments = [{ name: "cat.png", data: pngFile("cat.png").buffer.toString("base64") }];
  await ana.api.chat.send.mutate({ key, message: "Look", attachments });
  await feed.until("draft.grew");
  await ana.api.chat.abort.mutate({ key });
  await feed.until("run.ended");
  const { text } = await ana.api.sessions.export.query({ key, format: "md" });
  expect(text).toMatch(/image: cat\.png.*Once upo.*This reply was stopped/s);
});
