import { AsyncLocalStorage } from "node:async_hooks";

// Before Node 24, every promise of the process is slower for as long as any AsyncLocalStorage is
// enabled: by a fifth of a turn. Next.js and React have several, and never disable them.

/** For what a page still does after its response has ended. */
const GRACE_MS = 250;

const inPage = new AsyncLocalStorage<true>();
const enabled = new Set<AsyncLocalStorage<unknown>>([inPage]);
let pages = 0;

// Only those that a page has used are disabled, and so none of a plugin's.
AsyncLocalStorage.prototype.run = new Proxy(Reflect.get(AsyncLocalStorage.prototype, "run"), {
  apply(run, storage: AsyncLocalStorage<unknown>, args): unknown {
    if (inPage.getStore()) enabled.add(storage);
    return Reflect.apply(run, storage, args);
  },
});

function release(): void {
  if (--pages > 0) return;
  for (const storage of enabled) storage.disable();
}

/** Each storage enables itself again at its next use. */
export function withPageStorage(serve: () => Promise<unknown>): Promise<unknown> {
  pages++;
  return inPage.run(true, serve).finally(() => setTimeout(release, GRACE_MS).unref());
}
