import { constants, deflateRawSync } from "node:zlib";
import iconv from "iconv-lite";
import sharp from "sharp";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { Parser } from "../../server/files/parser";
import { excelFile, pdfFile, photoFile, powerPointFile, wordFile } from "../support/documents";
import { pngFile, textFile } from "../support/uploads";

const parser = new Parser();
afterAll(() => parser.close());

const parse = ({ name, buffer }, reader = parser) => reader.parse(null, { name, bytes: buffer });
const textOf = async (file) => (await parse(file)).passages.map(({ text }) => text).join("");

const SENTENCE = "The ferry leaves the harbour at half past nine.";
const report = pdfFile("report.pdf", [["#Timetable", SENTENCE], [SENTENCE]]);
const letter = wordFile("letter.docx", "Prices", [
  ["item", "cost"],
  ["rope", "1_200"],
]);

test.each([
  [report, `[Page 1]\n# Timetable\n${SENTENCE}\n\n[Page 2]\n${SENTENCE}\n\n`],
  [letter, "# Prices\n\n| item | cost  |\n| ---- | ----- |\n| rope | 1_200 |"],
  [
    excelFile("book.xlsx", { Şehir: [["a, b", 0.1 + 0.2]], Empty: [] }),
    '[Sheet 1: Şehir]\n"a, b",0.3\n\n[Sheet 2: Empty]\n\n\n',
  ],
  [powerPointFile("talk.pptx", "Our plan"), "[Slide 1]\n# Our plan\n\n"],
  [textFile("page.html", "<!DOCTYPE html><script>x()</script><h2>Tides</h2>"), "## Tides"],
  [textFile("gifts.csv", "GIFT;BM\n"), "GIFT;BM\n"],
  [{ ...letter, name: "misnamed.pdf" }, expect.stringContaining("# Prices")],
])("a document keeps its headings, tables, sheets and pages: %#", async (file, text) => {
  expect(await textOf(file)).toEqual(text);
});

test.each([
  ["utf8", "\ufeffşehir;tutar\r\nİzmir;12,5\r\n"],
  ["utf16le", "\ufeffşehir;tutar\r\nİzmir;12,5\r\n"],
  ["utf16be", "\ufeffşehir;tutar\r\nİzmir;12,5\r\n"],
  ["win1254", "şehir;tutar\r\n"],
  ["win1254", `${"1;2\r\n".repeat(60_000)}şehir;tutar\r\nIğdır;300\r\n`],
  ["win1252", "Straße;Preis\r\nKöln;5 €\r\n"],
  ["win1252", "Það var einu sinni maður sem bjó við sjóinn og þótti gaman að veiða.\r\n"],
  ["win1251", "город;сумма\r\nМосква;5\r\n"],
])("text that was saved in %s reads as it was typed: %#", async (encoding, typed) => {
  const text = await textOf(textFile("list.csv", iconv.encode(typed, encoding)));
  expect(text).toBe(typed.replace("\ufeff", "").replaceAll("\r", ""));
});

const compound = (inside: string) =>
  Buffer.concat([Buffer.from("d0cf11e0a1b11ae1", "hex"), Buffer.from(inside, "utf16le")]);

test.each([
  [textFile("empty.txt", ""), "empty.txt is empty"],
  [textFile("huge.log", Buffer.alloc(30 * 2 ** 20 + 1)), "huge.log is over the limit of 30 MB"],
  [pdfFile("pay.pdf", [[SENTENCE]], { locked: true }), "pay.pdf is locked with a password"],
  [textFile("pay.xlsx", compound("EncryptedPackage")), "pay.xlsx is locked with a password"],
  [textFile("old.doc", compound("WordDocument")), "old.doc is in an old Office format"],
  [textFile("cut.pdf", report.buffer.subarray(0, 100)), "cut.pdf is damaged"],
  [textFile("cut.docx", letter.buffer.subarray(0, 300)), "cut.docx is damaged"],
  [textFile("cut.png", pngFile("").buffer.subarray(0, 40)), "cut.png is damaged"],
  [textFile("program", Buffer.from("7f454c46020101000000ff", "hex")), "is not a kind of file"],
])("a file that cannot be read is refused with its reason: %#", async (file, reason) => {
  await expect(parse(file)).rejects.toThrow(reason);
});

test("a file that takes too long is given up", async () => {
  const hasty = new Parser({ seconds: 0.001, bytes: 2 ** 30 });
  onTestFinished(() => hasty.close());
  for (const name of ["a.pdf", "b.pdf"]) {
    await expect(parse({ ...report, name }, hasty)).rejects.toThrow(
      `${name} could not be read within`,
    );
  }
});

test("a small file that unpacks to gigabytes meets the limit on memory, and the next is read", async () => {
  const spaces = deflateRawSync(Buffer.alloc(2 ** 24, " "), {
    finishFlush: constants.Z_FULL_FLUSH,
  });
  const packed = `789c${spaces.toString("hex").repeat(100)}0300>`;
  const bomb = pdfFile("bomb.pdf", [{ filters: "/ASCIIHexDecode /FlateDecode", stream: packed }]);
  const frugal = new Parser({ seconds: 60, bytes: 200 * 2 ** 20 });
  onTestFinished(() => frugal.close());
  await expect(parse(bomb, frugal)).rejects.toThrow("could not be read within 200 MB of memory");
  expect((await parse(report, frugal)).info.pages).toBe(2);
});

test("a photo of 48 megapixels is turned upright, scaled, and says no more where it was taken", async () => {
  const photo = await photoFile("boat.jpg", { width: 8000, height: 6000 });
  expect(await sharp(photo.buffer).metadata()).toMatchObject({ exif: expect.any(Buffer) });
  const { width, height, exif, orientation } = await sharp((await parse(photo)).content).metadata();
  expect({ width, height, exif, orientation }).toEqual({ width: 1500, height: 2000 });
});
