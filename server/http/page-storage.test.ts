import { AsyncLocalStorage } from "node:async_hooks";
import { expect, onTestFinished, test, vi } from "vitest";

test("a page's storage is disabled once no page is served, and nobody else's", async () => {
  const { run } = Object.getOwnPropertyDescriptors(AsyncLocalStorage.prototype);
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => {
    vi.useRealTimers();
    Object.defineProperty(AsyncLocalStorage.prototype, "run", run);
  });
  // A copy, which knows of no other test's pages.
  const { withPageStorage } = await import("./page-storage?alone");
  const [ofPage, ofPlugin] = [new AsyncLocalStorage(), new AsyncLocalStorage()];
  const disabled = [ofPage, ofPlugin].map((storage) => vi.spyOn(storage, "disable"));
  const counts = () => (vi.runAllTimers(), disabled.map(({ mock }) => mock.calls.length));

  let end;
  const slow = withPageStorage(() => new Promise((resolve) => (end = resolve)));
  ofPlugin.run("plugin", () => {});
  expect(await withPageStorage(() => ofPage.run("page", async () => ofPage.getStore()))).toBe(
    "page",
  );
  expect(counts()).toEqual([0, 0]);
  end();
  await slow;
  expect(counts()).toEqual([1, 0]);
});
