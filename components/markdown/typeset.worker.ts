import { grammarOf } from "./grammars";

export interface Job {
  source: string;
  language: string;
}

/** `started` comes once the library has loaded, so that a slow network is not taken for slow work. */
export type Report = { started: true } | { markup: string | null };

// The page has to lay out what comes back.
const MAX_SPANS = 20_000;
const MAX_DEPTH = 120;

function fitsPage(html: string): boolean {
  let [spans, depth] = [0, 0];
  for (const [, closes] of html.matchAll(/<(\/?)span/g)) {
    depth += closes ? -1 : 1;
    if (depth > MAX_DEPTH || (!closes && ++spans > MAX_SPANS)) return false;
  }
  return true;
}

async function load({ source, language }: Job): Promise<() => string> {
  const [{ default: hljs }, grammar] = await Promise.all([
    import("highlight.js/lib/core"),
    grammarOf(language)?.(),
  ]);
  if (grammar && !hljs.getLanguage(language)) hljs.registerLanguage(language, grammar.default);
  return () => hljs.highlight(source, { language }).value;
}

const report = (message: Report): void => postMessage(message);

async function work(job: Job): Promise<void> {
  try {
    const toHtml = await load(job);
    report({ started: true });
    const html = toHtml();
    report({ markup: fitsPage(html) ? html : null });
  } catch {
    report({ markup: null });
  }
}

addEventListener("message", ({ data }: MessageEvent<Job>) => void work(data));
