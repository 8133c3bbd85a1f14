import { stringify } from "csv-stringify/sync";
import type { Element } from "pptxtojson";
import type { Document } from "./document";
import { htmlToMarkdown } from "./text";

export async function readWord(_name: string, buffer: Buffer): Promise<Document> {
  const { default: mammoth } = await import("mammoth");
  const { value } = await mammoth.convertToHtml(
    { buffer },
    {
      styleMap: ["p[style-name='Title'] => h1:fresh"],
      // Only a picture's description is kept.
      convertImage: mammoth.images.imgElement(() => Promise.resolve({ src: "picture" })),
    },
  );
  return { kind: "word", text: await htmlToMarkdown(value) };
}

const dateText = (date: Date): string => date.toISOString().replace(/(T00:00:00)?\.000Z$/, "");

/** Each sheet becomes CSV. */
export async function readExcel(_name: string, bytes: Buffer): Promise<Document> {
  const { default: readSheets } = await import("read-excel-file/node");
  const sheets = await readSheets(bytes);
  // Excel shows 15 digits. The rest is the noise of binary fractions.
  const number = (value: number): string => String(Number(value.toPrecision(15)));
  const cast = { date: dateText, boolean: String, number };
  return {
    kind: "excel",
    sheets: sheets.map(({ sheet }) => sheet.replace(/\s/g, " ")),
    text: sheets.map(({ data }) => stringify(data, { cast })),
  };
}

const row = (cells: (string | number)[]): string => `| ${cells.join(" | ")} |`;

/** Slides keep their spaces as non-breaking ones. */
const wordsOf = async (html: string): Promise<string> =>
  (await htmlToMarkdown(html.replaceAll("&nbsp;", " "))).trim();

const inOrder = async (elements: Element[]): Promise<string> =>
  (await Promise.all(elements.toSorted((a, b) => a.order - b.order).map(textOf)))
    .filter(Boolean)
    .join("\n\n");

async function textOf(element: Element): Promise<string> {
  switch (element.type) {
    case "text":
    case "shape": {
      const words = await wordsOf(element.content);
      return words && /^title/i.test(element.name) ? `# ${words.replace(/\s+/g, " ")}` : words;
    }
    case "table": {
      const rows = element.data.map((cells) => Promise.all(cells.map(({ text }) => wordsOf(text))));
      return (await Promise.all(rows)).map((cells) => row(cells).replace(/\s+/g, " ")).join("\n");
    }
    case "chart": {
      const series = element.data.map((each) =>
        Array.isArray(each)
          ? row(each)
          : row([each.key, ...each.values.map(({ x, y }) => `${each.xlabels[x] ?? x}: ${y}`)]),
      );
      return ["Chart:", ...series].join("\n");
    }
    case "group":
      return inOrder(element.elements);
    case "diagram":
      return element.textList.join("\n");
    case "math":
      return element.latex;
    default:
      return "";
  }
}

export async function readPowerPoint(_name: string, bytes: Buffer): Promise<Document> {
  const { parse } = await import("pptxtojson/dist/index.js");
  const { slides } = await parse(new Uint8Array(bytes).buffer, { imageMode: "none" });
  const text = slides.map(async ({ elements, note }) => {
    const notes = await wordsOf(note);
    return (await inOrder(elements)) + (notes && `\n\nNotes: ${notes}`);
  });
  return { kind: "powerpoint", text: await Promise.all(text) };
}
