import type { StructuredTextItem } from "unpdf";
import type { ParsedFile } from "../../core/files";
import { LIMITS } from "../../core/limits";
import { type Document, locked } from "./document";

/** A scanner's stamp or a page number does not make a page of text. */
const FEWEST_CHARACTERS = 40;
const PICTURE_SIDE = 1600;

const SCANNED = "(This page is a scan.)";
const UNSEEN = `(This page has no text. Only the first ${LIMITS.scannedPages} such pages were kept as pictures.)`;

type Line = StructuredTextItem[];

function toLines(items: StructuredTextItem[]): Line[] {
  const lines: Line[] = [[]];
  for (const item of items) {
    lines.at(-1)?.push(item);
    if (item.hasEOL) lines.push([]);
  }
  return lines;
}

/** The size of ordinary text: that of most letters, or of most lines where small print outweighs them. */
function bodySize(lines: Line[]): number {
  const commonest = (items: StructuredTextItem[], weigh: (text: string) => number): number => {
    const weights = new Map<number, number>();
    for (const { fontSize, str } of items) {
      const size = Math.round(fontSize);
      weights.set(size, (weights.get(size) ?? 0) + weigh(str));
    }
    return [...weights].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 0;
  };
  const starts = lines.flatMap((line) => line.find(({ str }) => str.trim()) ?? []);
  return Math.max(
    commonest(lines.flat(), (text) => text.length),
    commonest(starts, (text) => Math.min(text.length, 10)),
  );
}

/** A PDF knows neither headings nor tables. Large type stands for one, and wide gaps for the other. */
function toText(items: Line, body: number): string {
  const words = items.filter(({ str }) => str.trim());
  const scale = words.reduce((least, { fontSize }) => Math.min(least, fontSize), Infinity) / body;
  const isHeading = scale >= 1.15 && words.some(({ str }) => /\p{L}{2}/u.test(str));
  const line = items
    .map(({ str, width }) => (!isHeading && str === " " && width > 1.2 * body ? " | " : str))
    .join("");
  return isHeading ? `${scale >= 1.6 ? "#" : scale >= 1.25 ? "##" : "###"} ${line}` : line;
}

/** Pictures of those pages that hold one. PDFium has the codecs that scanners use, and PDF.js here has not. */
async function drawScans(bytes: Buffer, pages: number[]): Promise<ParsedFile["pictures"]> {
  if (pages.length === 0) return [];
  const [{ PDFiumLibrary }, { default: sharp }] = await Promise.all([
    import("@hyzyla/pdfium"),
    import("sharp"),
  ]);
  const document = await (await PDFiumLibrary.init()).loadDocument(bytes);
  const pictures: ParsedFile["pictures"] = [];
  for (const number of pages) {
    const page = document.getPage(number - 1);
    if ([...page.objects()].every(({ type }) => type === "text")) continue;
    const { originalWidth, originalHeight } = page.getOriginalSize();
    const scale = PICTURE_SIDE / Math.max(originalWidth, originalHeight);
    const { data, width, height } = await page.render({ scale, render: "bitmap" });
    const picture = sharp(data, { raw: { width, height, channels: 4 } });
    pictures.push({ page: number, data: await picture.jpeg().toBuffer() });
  }
  return pictures;
}

export async function readPdf(name: string, bytes: Buffer): Promise<Document> {
  const { extractTextItems } = await import("unpdf");
  const { items } = await extractTextItems(new Uint8Array(bytes)).catch((error: Error) => {
    throw error.name === "PasswordException" ? locked(name) : error;
  });
  const pages = items.map(toLines);
  const body = bodySize(pages.flat());
  const text = pages.map((lines) =>
    lines
      .map((line) => toText(line, body))
      .join("\n")
      .trim(),
  );
  const bare = text.flatMap((words, i) => (words.length < FEWEST_CHARACTERS ? i + 1 : []));
  const pictures = await drawScans(bytes, bare.slice(0, LIMITS.scannedPages));
  const unseen = bare.slice(LIMITS.scannedPages).filter((page) => !text[page - 1]);
  for (const { page } of pictures) text[page - 1] = `${SCANNED}\n${text[page - 1]}`;
  for (const page of unseen) text[page - 1] = UNSEEN;
  return {
    kind: "pdf",
    text,
    pictures,
    scannedPages: pictures.length + unseen.length || undefined,
  };
}
