// The smallest documents that their formats allow.
import { strToU8, zipSync } from "fflate";
import sharp from "sharp";

/** Lines, of which one that starts with # is set large; a picture; or a stream as it is stored. */
type Page = string[] | "scan" | { filters: string; stream: string };

export function pdfFile(name: string, pages: Page[], { locked = false } = {}) {
  const line = (text: string, i: number) =>
    `BT /F ${text.startsWith("#") ? 24 : 10} Tf 40 ${760 - 30 * i} Td (${text.replace(/^#/, "")}) Tj ET`;
  const picture = "400 0 0 400 50 50 cm BI /W 2 /H 1 /CS /G /BPC 8 /F /AHx ID 00ff> EI";
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, i) => `${4 + 2 * i} 0 R`).join(" ")}] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ...pages.flatMap((page, i) => {
      const stream = page === "scan" ? picture : (page.stream ?? page.map(line).join("\n"));
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents ${5 + 2 * i} 0 R /Resources << /Font << /F 3 0 R >> >> >>`,
        `<< /Length ${stream.length} /Filter [${page.filters ?? ""}] >>\nstream\n${stream}\nendstream`,
      ];
    }),
  ];
  let body = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [i, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${i + 1} 0 obj\n${object}\nendobj\n`;
  }
  const key = `<${"ab".repeat(32)}>`;
  const lock = `/ID [${key} ${key}] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>`;
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R ${locked ? lock : ""} >>`;
  const buffer = Buffer.from(`${body}${table}${trailer}\nstartxref\n${body.length}\n%%EOF\n`);
  return { name, mimeType: "application/pdf", buffer };
}

const SCHEMAS = "http://schemas.openxmlformats.org";
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const OFFICE = "application/vnd.openxmlformats-officedocument";

const relations = (...links: [type: string, target: string][]) =>
  `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${links
    .map(([type, to], i) => `<Relationship Id="r${i}" Type="${RELATIONS}/${type}" Target="${to}"/>`)
    .join("")}</Relationships>`;

function officeFile(name: string, types: Record<string, string>, parts: Record<string, string>) {
  const overrides = Object.entries(types).map(
    ([part, type]) => `<Override PartName="/${part}" ContentType="${OFFICE}.${type}+xml"/>`,
  );
  const all = { "[Content_Types].xml": `<Types>${overrides.join("")}</Types>`, ...parts };
  const entries = Object.entries(all).map(([path, xml]) => [path, strToU8(xml)]);
  return { name, mimeType: "", buffer: Buffer.from(zipSync(Object.fromEntries(entries))) };
}

export function wordFile(name: string, heading: string, rows: string[][]) {
  const paragraph = (text: string, style = "") =>
    `<w:p>${style}<w:r><w:t>${text}</w:t></w:r></w:p>`;
  const row = (cells: string[]) =>
    `<w:tr>${cells.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join("")}</w:tr>`;
  const title = paragraph(heading, `<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>`);
  return officeFile(
    name,
    { "word/document.xml": "wordprocessingml.document.main" },
    {
      "word/document.xml": `<w:document xmlns:w="${SCHEMAS}/wordprocessingml/2006/main"><w:body>${title}<w:tbl>${rows.map(row).join("")}</w:tbl></w:body></w:document>`,
    },
  );
}

export function excelFile(name: string, sheets: Record<string, (string | number)[][]>) {
  const names = Object.keys(sheets);
  const cell = (value: string | number, at: string) =>
    typeof value === "number"
      ? `<c r="${at}"><v>${value}</v></c>`
      : `<c r="${at}" t="inlineStr"><is><t>${value}</t></is></c>`;
  const row = (cells: (string | number)[], y: number) =>
    `<row r="${y + 1}">${cells.map((value, x) => cell(value, `${"ABCDEF"[x]}${y + 1}`)).join("")}</row>`;
  const pages = Object.values(sheets).map((rows, i) => [
    `xl/worksheets/${i}.xml`,
    `<worksheet><sheetData>${rows.map(row).join("")}</sheetData></worksheet>`,
  ]);
  return officeFile(
    name,
    { "xl/workbook.xml": "spreadsheetml.sheet.main" },
    {
      "xl/workbook.xml": `<workbook xmlns:r="${RELATIONS}"><sheets>${names.map((each, i) => `<sheet name="${each}" sheetId="${i + 1}" r:id="r${i}"/>`).join("")}</sheets></workbook>`,
      "xl/_rels/workbook.xml.rels": relations(
        ...names.map((_, i): [string, string] => ["worksheet", `worksheets/${i}.xml`]),
      ),
      ...Object.fromEntries(pages),
    },
  );
}

/** One slide, with one box of text. */
export function powerPointFile(name: string, text: string) {
  const slide = (tag: string, shapes = "") =>
    `<p:${tag}><p:cSld><p:spTree><p:nvGrpSpPr/>${shapes}</p:spTree></p:cSld></p:${tag}>`;
  const box = `<p:sp><p:nvSpPr><p:cNvPr id="2" name="Title 1"/><p:cNvSpPr txBox="1"/><p:nvPr/></p:nvSpPr><p:spPr/><p:txBody><a:bodyPr/><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:txBody></p:sp>`;
  return officeFile(
    name,
    {
      "ppt/presentation.xml": "presentationml.presentation.main",
      "ppt/slides/slide1.xml": "presentationml.slide",
    },
    {
      "ppt/presentation.xml": `<p:presentation><p:sldIdLst><p:sldId id="256" r:id="r1"/></p:sldIdLst><p:sldSz cx="9144000" cy="6858000"/></p:presentation>`,
      "ppt/_rels/presentation.xml.rels": relations(
        ["theme", "theme/theme1.xml"],
        ["slide", "slides/slide1.xml"],
      ),
      "ppt/theme/theme1.xml": "<a:theme><a:themeElements/></a:theme>",
      "ppt/slides/slide1.xml": slide("sld", box),
      "ppt/slides/_rels/slide1.xml.rels": relations([
        "slideLayout",
        "../slideLayouts/slideLayout1.xml",
      ]),
      "ppt/slideLayouts/slideLayout1.xml": slide("sldLayout"),
      "ppt/slideLayouts/_rels/slideLayout1.xml.rels": relations([
        "slideMaster",
        "../slideMasters/slideMaster1.xml",
      ]),
      "ppt/slideMasters/slideMaster1.xml": slide("sldMaster"),
      "ppt/slideMasters/_rels/slideMaster1.xml.rels": relations(["theme", "../theme/theme1.xml"]),
    },
  );
}

/** As a phone held upright saves one: on its side, with a note of that and of where it was taken. */
export async function photoFile(
  name: string,
  { width = 400, height = 300, place = "Harbour" } = {},
) {
  const buffer = await sharp({ create: { width, height, channels: 3, background: "teal" } })
    .withMetadata({ orientation: 6 })
    .withExifMerge({
      IFD0: { ImageDescription: place },
      IFD3: { GPSLatitudeRef: "N", GPSLatitude: "41/1 0/1 30/1" },
    })
    .jpeg()
    .toBuffer();
  return { name, mimeType: "image/jpeg", buffer };
}
