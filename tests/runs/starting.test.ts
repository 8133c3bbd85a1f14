import { expect, test } from "vitest";
import { testThread } from "../support/gateway";

test.each([false, true])(
  "a thread starts with its first message, or not at all (incognito: %s)",
  async (incognito) => {
    const { ana, key: earlier } = await testThread();
    const start = (message) =>
      ana.api.chat.start.mutate({ thread: { incognito }, message, wait: true });
    await expect(start(" ")).rejects.toThrow("message: cannot be empty");
    await expect(start("x".repeat(2 ** 20 + 1))).rejects.toThrow("1 MB");
    const { key, status } = await start("Hello");
    expect(status).toBe("ok");
    expect(await ana.row(key)).toMatchObject({ incognito, label: "Hello" });
    const { sessions } = await ana.api.sessions.list.query();
    expect(sessions.map((each) => each.key).sort()).toEqual([earlier, key].sort());
  },
);

test.each([false, true])(
  "a start that is sent again finds its thread, and nobody else's (incognito: %s)",
  async (incognito) => {
    const { t, ana } = await testThread();
    const ben = await t.person("ben");
    const start = ({ api }, idempotencyKey) =>
      api.chat.start.mutate({ thread: { incognito }, message: "Hi", idempotencyKey, wait: true });
    const [first, atOnce] = await Promise.all([start(ana, "a"), start(ana, "a")]);
    expect([atOnce, await start(ana, "a")]).toEqual([first, first]);
    expect((await ana.api.chat.history.query({ key: first.key })).entries).toHaveLength(2);
    const others = [await start(ana, "b"), await start(ben, "a")];
    expect(new Set([first, ...others].map(({ key }) => key)).size).toBe(3);
    if (incognito) return;
    await ana.api.sessions.delete.mutate({ key: first.key, bin: true });
    await expect(start(ana, "a")).rejects.toThrow("no such session");
  },
);
