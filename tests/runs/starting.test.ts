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
