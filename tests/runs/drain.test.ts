import { once } from "node:events";
import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { commandLine } from "../support/command-line";
import { scriptedConfig } from "../support/harness";
import { startScriptedModel } from "../support/scripted-model";

test("SIGTERM lets the running turn finish, and leaves the queued one for the next start", async () => {
  const model = await startScriptedModel();
  onTestFinished(() => model.close());
  const tacet = commandLine({ "tacet.json": JSON.stringify(scriptedConfig(model.url)) });
  const gateway = await tacet.start();
  const { operator, child } = gateway;
  const key = await operator.thread();
  let release;
  const hold = new Promise((resolve) => (release = resolve));
  model.script(({ lastUserText }) => ({ text: `To the ${lastUserText}.`, hold }));
  const feed = await operator.watch("chat.events", { key });
  const running = operator.say(key, "first");
  await feed.until("draft.grew");
  const queued = operator.say(key, "second");
  await feed.until((event) => event.queued?.some(({ text }) => text === "second"));

  const exited = once(child, "exit");
  child.kill("SIGTERM");
  expect((await queued).error).toMatch(/restarting.*is stored/);
  release();

  expect(await running).toMatchObject({ status: "ok", reply: "To the first." });
  expect(await exited).toEqual([0, null]);
  expect(fs.readdirSync(tacet.dir).filter((name) => /-wal|gateway.json/.test(name))).toEqual([]);

  const asked = model.nextRequest();
  await tacet.start();
  const texts = (await asked).messages.map(({ text }) => text);
  expect(texts).toEqual(["first", "To the first.", "second"]);
});
