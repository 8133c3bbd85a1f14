import { expect } from "vitest";
import { testGateway } from "./gateway";
import { merge } from "./harness";
import { fakeBridge } from "./platforms/bridge";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const HOOK_TOKEN = "hook-secret";
export const never = new Promise(() => {});

/** A gateway with an admin, webhooks, a bridge named `http`, and time that passes on request. */
export async function testAutomation(config = {}) {
  const bridge = await fakeBridge(() => t.url);
  const channels = { http: { ...bridge.config, dmPolicy: "open" } };
  const t = await testGateway({
    config: merge({ channels, hooks: { enabled: true, token: HOOK_TOKEN } }, config),
  });
  const admin = await t.person("root", "admin");

  function tick(ms: number) {
    t.clock.advance(ms);
    return t.gateway.automation.tick();
  }
  const unfinished = () => t.gateway.stores.durable.runs.unfinished();

  return {
    t,
    admin,
    bridge,
    tick,
    tasks: () => admin.api.tasks.list.query(),
    asked: (count: number) =>
      expect.poll(() => t.model.requests, { timeout: 30_000 }).toHaveLength(count),

    /** Moves the clock, and waits for all that this starts, down to its delivery. */
    async pass(ms: number) {
      await tick(ms);
      await expect.poll(unfinished, { timeout: 30_000, interval: 10 }).toEqual([]);
      await tick(0);
      await t.gateway.channels.outbox.idle();
    },

    async hook(path: string, body: unknown, init = {}) {
      const response = await fetch(`${t.url}/hooks/${path}`, {
        method: "POST",
        headers: { authorization: `Bearer ${HOOK_TOKEN}` },
        body: typeof body === "string" ? body : JSON.stringify(body),
        ...init,
      });
      return { status: response.status, headers: response.headers, ...(await response.json()) };
    },
  };
}
