const READER_INPUT = ["wheel", "touchstart", "pointerdown", "keydown"];

/** Calls `show` now and as rows and Markdown arrive, until the reader takes over or it is undone. */
export function keepInView(box: HTMLElement, show: () => void): () => void {
  const changes = new MutationObserver(show);
  changes.observe(box, { subtree: true, childList: true, attributeFilter: ["style"] });
  const shown = new AbortController();
  for (const type of READER_INPUT) {
    addEventListener(type, () => changes.disconnect(), { signal: shown.signal, passive: true });
  }
  show();
  return () => {
    shown.abort();
    changes.disconnect();
  };
}
