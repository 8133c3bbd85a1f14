import { EventEmitter, once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { testGateway } from "./gateway";
import { type HarnessOptions, merge } from "./harness";

export const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

/** A bridge's own server, which takes what the gateway posts to `callbackUrl`. */
export async function startCallback() {
  const arrivals = new EventEmitter();
  const callback = {
    url: "",
    posts: [],
    answer: (response: http.ServerResponse) => void response.end(),
    async received(count: number) {
      while (callback.posts.length < count) await once(arrivals, "post");
      return callback.posts;
    },
  };
  const server = http.createServer(async (request, response) => {
    const { authorization } = request.headers;
    callback.posts.push({ channel: request.url.slice(1), authorization, ...(await json(request)) });
    callback.answer(response);
    arrivals.emit("post");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  callback.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  onTestFinished(() => void server.close().closeAllConnections());
  return callback;
}

/** A gateway with an admin and two http channels, `bridge` and `other`, that are open to all. */
export async function testBridge(config: object = {}, options: HarnessOptions = {}) {
  const callback = await startCallback();
  const channel = (id: string) => ({
    type: "http",
    token: `${id}-token`,
    callbackUrl: `${callback.url}/${id}`,
    dmPolicy: "open",
    groupPolicy: "open",
    requireMention: false,
  });
  const base = {
    agents: { defaults: { model: "test/main" } },
    session: { dmScope: "per-channel-peer" },
    channels: { bridge: channel("bridge"), other: channel("other") },
  };
  const t = await testGateway({ ...options, config: merge(base, config) });

  async function post({ channel = "bridge", ...message }, init: RequestInit = {}) {
    const response = await fetch(`${t.url}/channels/${channel}/messages`, {
      method: "POST",
      headers: { authorization: `Bearer ${channel}-token` },
      body: JSON.stringify(message),
      ...init,
    });
    return { code: response.status, ...(await response.json()) };
  }

  return {
    t,
    callback,
    post,
    admin: await t.person("root", "admin"),
    dm: (peerId: string, text: string, rest = {}) =>
      post({ chatType: "direct", peerId, text, ...rest }),
    group: (groupId: string, text: string, rest = {}) =>
      post({ chatType: "group", groupId, peerId: "1", text, ...rest }),
    /** What the model was last sent. */
    prompt: () => t.model.requests.at(-1).text,
    /** Makes the model keep its next reply back until `release` is called. */
    holdNextReply() {
      let release: () => void;
      const released = new Promise<void>((resolve) => (release = resolve));
      t.model.script(() => {
        t.model.script(() => undefined);
        return released;
      });
      return { asked: t.model.nextRequest(), release };
    },
  };
}
