import { useSyncExternalStore } from "react";

// Over HTTP/1.1 a browser opens six connections to a host, for all its tabs together, and a tab
// holds two event streams. So only the two visible tabs that were used last keep theirs open.
const STREAMING_TABS = 2;

const listeners = new Set<() => void>();
const usedLater = new Set<number>();
const tab = Math.random();
let channel: BroadcastChannel | undefined;

const notify = (): void => listeners.forEach((listener) => listener());

function announce(visible: boolean): void {
  usedLater.clear();
  channel?.postMessage({ tab, visible });
  notify();
}

function connect(): BroadcastChannel {
  const opened = new BroadcastChannel("tacet.tabs");
  opened.onmessage = ({ data }: MessageEvent<{ tab: number; visible: boolean }>) => {
    if (data.visible) usedLater.add(data.tab);
    else usedLater.delete(data.tab);
    notify();
  };
  for (const type of ["visibilitychange", "focus", "pageshow"]) {
    addEventListener(type, () => announce(!document.hidden));
  }
  for (const type of ["pointermove", "keydown"]) {
    addEventListener(type, () => usedLater.size > 0 && announce(true));
  }
  addEventListener("pagehide", () => announce(false));
  opened.postMessage({ tab, visible: !document.hidden });
  return opened;
}

function subscribe(listener: () => void): () => void {
  channel ??= connect();
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Whether this tab may hold event streams now. One that may not catches up when it next may. */
export const useTabMayStream = (): boolean =>
  useSyncExternalStore(
    subscribe,
    () => !document.hidden && usedLater.size < STREAMING_TABS,
    () => false,
  );
