// These use only the doors that people use, so that they hold however the inside is rebuilt.
import { get } from "es-toolkit/compat";
import { expect, test } from "vitest";
import { answers, known, upgrade } from "./upgrade";

const { keys, repeats } = known;
const PATIENTLY = { timeout: 30_000 };

/** While the model says nothing, the unfinished work stays as the release last saw it. */
const silence = () => new Promise<void>(() => {});

const textsOf = (entries, role) =>
  entries
    .filter(({ message }) => message?.role === role)
    .map(({ message }) => message.content.map(({ text }) => text).join(""));

test("every answer that the release gave is still given", async () => {
  const { as, model } = await upgrade(silence);
  await expect.poll(() => model.requests, PATIENTLY).toHaveLength(5);

  // The audit log comes first, since an admin's reading adds to it.
  for (const { who, path, input, answer } of answers) {
    const given = await get(as(who).api, path)
      .query(input)
      .catch(({ data }) => ({ refused: data.code }));
    expect
      .soft({ given }, `${who}: ${path} ${JSON.stringify(input)}`)
      .toMatchObject({ given: answer });
  }
});

test("passwords, tokens, codes, archives and the command line work", async () => {
  const { as, signIn, cli, callback, url } = await upgrade(silence);
  const nameOf = async (client) => (await client.api.auth.state.query()).me?.name;
  expect(await nameOf(await signIn("ana", known.password))).toBe("ana");
  expect(await nameOf(await signIn("dan", known.password))).toBeUndefined();
  expect(await Promise.all(["vera", "dan", "revoked"].map(as).map(nameOf))).toEqual([
    "vera",
    undefined,
    undefined,
  ]);
  await expect(as("anaReadOnly").thread()).rejects.toThrow("operator.write");

  const { input: invitation } = answers.find(({ path }) => path === "invitations.open");
  const account = { username: "eve", password: known.password };
  await as("nobody").api.invitations.accept.mutate({ ...invitation, ...account });
  expect(await cli.output(["users", "list"])).toMatch(/eve +member/);
  expect(await cli.json("pairing", "approve", known.pairingCode)).toMatchObject({ name: "Lee" });

  const { api } = as("root");
  const [{ id }] = await api.channels.undelivered.query();
  await api.channels.settle.mutate({ id, resend: true });
  expect(await callback.received(1)).toMatchObject([
    { id, to: "blocked", text: expect.stringContaining("List the open invoices") },
  ]);

  expect(await api.maintenance.storage.query()).toMatchObject({ archiveCount: 2 });
  const download = await fetch(`${url()}/api/export?key=${keys.private}&format=md`, as("ana"));
  expect(await download.text()).toContain("Where do the puffins nest?");
});

test("an admin who wrote in Home before the upgrade is counted beside its sender", async () => {
  const { api } = (await upgrade(silence)).as("root");
  expect(await api.channels.sharedMain.query()).toEqual([
    { agentId: "main", senders: ["bridge:2002", "root"] },
  ]);
  const { findings } = await api.security.audit.query();
  expect(findings.map(({ checkId }) => checkId)).toContain(
    "channels.bridge.dm.scope_main_multiuser",
  );
});

test("old conversations go on with their pins, summaries, files and memory", async () => {
  const { as, model, post } = await upgrade(() => "Noted.");
  const promptOf = (text) => model.requests.find(({ lastUserText }) => lastUserText.includes(text));

  await as("ana").say(keys.private, "Ana again");
  for (const text of ["HX-4471", "Skerry Point", "Marigold", "tea black"]) {
    expect.soft(promptOf("Ana again").text).toContain(text);
  }
  await as("ben").say(keys.compacted, "Ben again");
  for (const text of ["LH-2093", "sails on Fridays", "And after the summary?"]) {
    expect.soft(promptOf("Ben again").text).toContain(text);
  }
  const message = { chatType: "direct", peerId: "2002", text: "Sam again" };
  await post("/channels/bridge/messages", "bridge-token", message);
  expect(promptOf("Sam again").system).toContain("closes at six");
  expect(promptOf("Sam again").lastUserText).toContain("The backup has finished");
});

test("work that the kill cut off is answered once, delivered, and billed to whoever asked", async () => {
  // The costs differ, so that a bill shows which work is on it.
  const costs = {
    turn: 1,
    queued: 10,
    subagent: 100,
    report: 1000,
    home: 1e4,
    cron: 1e4,
    hook: 1e4,
  };
  const workIn = ({ lastUserText }) =>
    lastUserText.includes("Answer to subagent")
      ? "report"
      : /unfinished-(\w+)/.exec(lastUserText)[1];
  const { as, model, callback, post, restart } = await upgrade((request) => ({
    text: `Answer to ${workIn(request)}`,
    usage: { input: 1000, output: costs[workIn(request)] },
  }));
  const root = as("root");
  const repliesIn = async (key) =>
    textsOf(await root.entries(key), "assistant").filter((text) => text.startsWith("Answer to"));

  await callback.received(3);
  await expect.poll(() => repliesIn(keys.team), PATIENTLY).toHaveLength(2);
  await expect.poll(() => repliesIn(keys.delegating), PATIENTLY).toHaveLength(1);
  // Whatever was left in the inbox would now run again.
  await restart();

  for (const { input, result } of [repeats.send, repeats.unfinishedSend]) {
    const sender = as(input.key === keys.team ? "ben" : "ana");
    const again = await sender.api.chat.send.mutate({ ...input, wait: true });
    expect(again).toMatchObject({ status: "ok", reply: "Answer to turn", ...result });
  }
  for (const { input, result } of [repeats.hook, repeats.unfinishedHook]) {
    expect(await post("/hooks/agent", "hook-token", input)).toMatchObject(result);
  }
  const { input, result } = repeats.bridge;
  expect(await post("/channels/bridge/messages", "bridge-token", input)).toMatchObject(result);

  const tasks = await root.api.tasks.list.query();
  expect(tasks.map(({ status }) => status)).toEqual(Array(6).fill("succeeded"));
  const [hook, cron, subagent] = tasks.map(({ childKey }) => childKey);
  const sessions = [keys.team, keys.home, keys.delegating, subagent, cron, hook];
  expect(await Promise.all(sessions.map(repliesIn))).toEqual([
    ["Answer to turn", "Answer to queued"],
    ...["home", "report", "subagent", "cron", "hook"].map((work) => [`Answer to ${work}`]),
  ]);
  const asked = (await root.entries(keys.team)).filter(({ message }) => message?.role === "user");
  expect(asked.map(({ message }) => message.author.name)).toEqual(["ana", "ben", "ben", "ana"]);
  expect(await root.api.cron.list.query()).toMatchObject([
    { name: "Invoices" },
    { name: "Weather", running: false, lastRun: { status: "succeeded", key: cron } },
  ]);
  expect(callback.posts.map(({ to, text }) => `${to}: ${text}`).sort()).toEqual([
    "2002: Answer to home",
    "cron-reader: Answer to cron",
    "hook-reader: Answer to hook",
  ]);
  expect(model.requests.map(workIn).sort()).toEqual(Object.keys(costs).sort());

  const { answer: before } = answers.find(({ path }) => path === "usage.everyone");
  const billed = {};
  for (const { person, output } of (await root.api.usage.everyone.query()).rows) {
    billed[person] = output - (before.rows.find((row) => row.person === person)?.output ?? 0);
  }
  expect(billed).toEqual({
    ben: costs.turn,
    ana: costs.queued,
    cleo: costs.subagent + costs.report,
    dan: 0,
    "(channels and automation)": costs.home + costs.cron + costs.hook,
  });
});
