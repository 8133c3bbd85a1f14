import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { writePrivateJson } from "../../server/config/state";
import { PROGRAM } from "../support/gateway-process";
import { scriptedConfig } from "../support/harness";
import { install } from "../support/installation";
import { startMcpServer } from "../support/mcp";
import { fakeBridge } from "../support/platforms/bridge";
import { eventually } from "../support/platforms/connect";
import { fakeDiscord } from "../support/platforms/discord";
import { startFake } from "../support/platforms/fake";
import { fakeSlack } from "../support/platforms/slack";
import { fakeTelegram } from "../support/platforms/telegram";
import { isMissing } from "../support/programs";
import { behindProxy, startProxy } from "../support/proxy";

/** The built gateway, whose model is behind a proxy. */
async function setUp(config = {}, { protocol = "https", api = undefined } = {}) {
  const [proxy, site] = [await startProxy(), await install({ people: 1 })];
  onTestFinished(() => site.remove());
  const baseUrl = behindProxy(site.model.url, protocol);
  writePrivateJson(site.state.config, scriptedConfig(baseUrl, { config, api }));
  site.model.script(() => "Got through.");
  const [root] = site.people;
  const start = (env = {}) => site.start({ env: { ...proxy.env, ...env } });
  return { proxy, site, root, start, ask: async () => root.say(await root.thread(), "Hi") };
}

describe.skipIf(isMissing("openssl"))("through a proxy", () => {
  test.each([
    ["https", "anthropic-messages"],
    ["http", "ollama"],
  ])("a model is reached by %s, unless NO_PROXY names it", async (protocol, api) => {
    const { proxy, start, ask } = await setUp({}, { protocol, api });
    const gateway = await start();
    expect(await ask()).toMatchObject({ reply: "Got through." });

    await gateway.stop();
    await start({ no_proxy: "other.test, proxied.test" });
    expect((await ask()).error).toContain("ENOTFOUND");
    expect(proxy.asked).toHaveLength(1);
  });

  test.each([
    ["telegram", fakeTelegram],
    ["slack", fakeSlack],
    ["discord", fakeDiscord],
  ])("%s takes a message and posts the reply", async (type, startPlatform) => {
    const fake = await startPlatform();
    const channel = { ...fake.config, apiRoot: behindProxy(fake.url), dmPolicy: "open" };
    const { root, start } = await setUp({ channels: { [type]: channel } });
    await start();
    await eventually(() => root.api.channels.list.query()).toMatchObject([{ state: "connected" }]);
    await fake.write({ from: fake.ids.ana, text: "Hi" });
    expect(await fake.posted("Got through")).toMatchObject({ to: fake.ids.ana });
  });

  test("a bridge's callback is called", async () => {
    const fake = await fakeBridge(() => gateway.url);
    const http = { ...fake.config, callbackUrl: behindProxy(fake.url), dmPolicy: "open" };
    const hooks = { enabled: true, token: "a-long-secret-for-the-hooks" };
    const gateway = await (await setUp({ channels: { http }, hooks })).start();
    const response = await fetch(`${gateway.url}/hooks/agent`, {
      method: "POST",
      headers: { authorization: `Bearer ${hooks.token}` },
      body: JSON.stringify({ message: "Report", deliver: true, channel: "http", to: "ana" }),
    });
    expect(response.ok, await response.text()).toBe(true);
    expect(await fake.posted("Got through")).toMatchObject({ to: "ana" });
  });

  test("an MCP server's tool is used", async () => {
    const { server, stop } = await startMcpServer();
    onTestFinished(stop);
    const box = { ...server, url: behindProxy(server.url) };
    const { site, start, ask } = await setUp({ mcp: { servers: { box } } });
    await start();
    const toolCalls = [{ name: "box__echo", arguments: { text: "walrus" } }];
    site.model.script(({ messages: [, , result] }) => result?.text ?? { toolCalls });
    await eventually(ask).toMatchObject({ reply: "echo: walrus" });
  });

  test("an identity provider is discovered", async () => {
    const provider = await startFake(({ answer }) =>
      answer(200, { issuer, authorization_endpoint: `${issuer}/log-in` }),
    );
    const issuer = behindProxy(provider.url);
    const oidc = { issuer, clientId: "tacet", clientSecret: "secret" };
    const { url } = await (await setUp({ gateway: { auth: { oidc } } })).start();

    const csrf = await fetch(`${url}/api/auth/csrf`);
    const cookies = csrf.headers.getSetCookie().map((cookie) => cookie.split(";")[0]);
    const response = await fetch(`${url}/api/auth/signin/oidc`, {
      method: "POST",
      headers: { cookie: cookies.join("; ") },
      body: new URLSearchParams(await csrf.json()),
      redirect: "manual",
    });
    expect(response.headers.get("location")).toContain(`${issuer}/log-in?`);
  });

  test("the command line still reaches its gateway directly", async () => {
    const { proxy, site, start } = await setUp();
    await start();
    const env = { ...proxy.env, TACET_STATE_DIR: site.state.dir };
    const { stdout } = await promisify(execFile)(process.execPath, [PROGRAM, "status"], { env });
    expect(stdout).toContain("http://127.0.0.1:");
    expect(proxy.asked).toEqual([]);
  });
});
