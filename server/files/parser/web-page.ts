import { type Document, damaged } from "./document";
import { decode } from "./text";

/** The main content as Markdown, with whole addresses in its links. It is named by its title. */
export async function readWebPage(name: string, bytes: Buffer, url: string): Promise<Document> {
  const [{ Defuddle }, { parseHTML }] = await Promise.all([
    import("defuddle/node"),
    import("linkedom"),
  ]);
  const html = await decode(bytes);
  if (!html) throw damaged(name);
  // For some sites it would otherwise ask a third party for the content.
  const options = { markdown: true, removeImages: true, useAsync: false };
  const { title, content } = await Defuddle(parseHTML(html.text).document, url, options);
  return { kind: "html", name: title || name, text: content };
}
