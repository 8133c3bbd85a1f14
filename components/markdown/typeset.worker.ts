import { grammarOf } from "./grammars";

export type Job =
  { code: string; language: string } | { tex: string; display: boolean } | { diagram: string };

/** `started` comes once the library has loaded, so that a slow network is not taken for slow work. */
export type Report = { started: true } | { markup: string | null };

// The page has to lay out what comes back.
const MAX_ELEMENTS = 20_000;
const MAX_DEPTH = 120;

function fitsPage(markup: string): boolean {
  let [elements, depth] = [0, 0];
  for (const [sign] of markup.matchAll(/<\/?|\/>/g)) {
    depth += sign === "<" ? 1 : -1;
    if (depth > MAX_DEPTH || (sign === "<" && ++elements > MAX_ELEMENTS)) return false;
  }
  return true;
}

async function loadCode(code: string, language: string): Promise<() => string> {
  const [{ default: hljs }, grammar] = await Promise.all([
    import("highlight.js/lib/core"),
    grammarOf(language)?.(),
  ]);
  if (grammar && !hljs.getLanguage(language)) hljs.registerLanguage(language, grammar.default);
  return () => hljs.highlight(code, { language }).value;
}

async function loadFormula(tex: string, displayMode: boolean): Promise<() => string> {
  const { default: katex } = await import("katex");
  return () => katex.renderToString(tex, { displayMode, maxSize: 20, strict: false });
}

async function loadDiagram(source: string): Promise<() => Promise<string>> {
  const { default: mermaid } = await import("mermaid");
  await mermaid.preload({ types: [mermaid.detectType(source)] });
  return async () => {
    const { svg, width, height } = await mermaid.render("diagram", source);
    // An image needs a size of its own, where Mermaid asks for all of its parent's width.
    return svg.replace(/^(<svg[^>]*?) width="100%"/, `$1 width="${width}" height="${height}"`);
  };
}

function load(job: Job): Promise<() => string | Promise<string>> {
  if ("code" in job) return loadCode(job.code, job.language);
  return "tex" in job ? loadFormula(job.tex, job.display) : loadDiagram(job.diagram);
}

const report = (message: Report): void => postMessage(message);

async function work(job: Job): Promise<void> {
  try {
    const toMarkup = await load(job);
    report({ started: true });
    const markup = await toMarkup();
    report({ markup: fitsPage(markup) ? markup : null });
  } catch {
    report({ markup: null });
  }
}

addEventListener("message", ({ data }: MessageEvent<Job>) => void work(data));
