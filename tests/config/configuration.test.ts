import fs from "node:fs";
import { expect, test, vi } from "vitest";
import { ConfigFile } from "../../server/config/file";
import { openState } from "../../server/config/state";
import { temporaryFolder } from "../support/folders";
import { testGateway, testThread } from "../support/gateway";

const allow = (value) => [{ path: ["session", "incognito", "allow"], value }];

test("a saved file applies live, and a broken or emptied one leaves the last in force", async () => {
  const { gateway, logs } = await testGateway();
  const event = new Promise((resolve) => gateway.events.config.on(resolve));
  fs.writeFileSync(gateway.state.config, "{ session: { dmScope: 'per-peer' } }");
  const { changed } = await event;
  expect(["session", "channels"].filter(changed)).toEqual(["session"]);

  for (const [text, problem] of [
    ["{ session: { dmScop: 'main' } }", "dmScop"],
    ["", "missing or empty"],
  ]) {
    fs.writeFileSync(gateway.state.config, text);
    await vi.waitFor(() => expect(logs.join()).toContain(problem), 5000);
    expect(gateway.configFile.problem).toContain(problem);
    expect(gateway.config().session.dmScope).toBe("per-peer");
  }
});

test("an edit keeps comments and links, and one that is not valid writes nothing", async () => {
  const { gateway, dir } = await testGateway();
  const real = `${dir}/linked.json5`;
  fs.writeFileSync(real, "{ /* ours */ }");
  fs.rmSync(gateway.state.config);
  fs.symlinkSync(real, gateway.state.config);

  expect(() => gateway.configFile.edit(allow("nobody"))).toThrow("session.incognito.allow");
  expect(fs.readFileSync(real, "utf8")).toBe("{ /* ours */ }");
  gateway.configFile.edit(allow("off"));
  expect(fs.readFileSync(real, "utf8")).toMatch(/ours[^]*"off"/);
  expect(gateway.config().session.incognito.allow).toBe("off");
});

test("TACET_CONFIG_PATH moves the file, and the first edit makes its folder", () => {
  const dir = temporaryFolder();
  const file = `${dir}/etc/tacet.json5`;
  const state = openState({ TACET_STATE_DIR: `${dir}/state`, TACET_CONFIG_PATH: file });
  new ConfigFile(state.config, {}).edit(allow("off"));
  expect(fs.readFileSync(file, "utf8")).toContain('"off"');
});

test("allowing less incognito closes the streams of those who lose it", async () => {
  const { t, ana, key } = await testThread({ incognito: true });
  const root = await t.person("root", "admin");
  const [hers, his] = [
    await ana.watch("chat.events", { key }),
    await root.watch("chat.events", { key }),
  ];
  t.gateway.configFile.edit(allow("admins"));
  expect(await hers.until("error")).toMatchObject({ code: "SERVICE_UNAVAILABLE" });
  expect((await ana.watch("chat.events", { key })).events[0]).toMatchObject({ code: "NOT_FOUND" });
  await root.api.sessions.delete.mutate({ key });
  await his.until("session.removed");
});
