import { isUtf8 } from "node:buffer";
import { maxBy } from "es-toolkit";
import type { Document } from "./document";

export const isPlainUtf8 = (bytes: Buffer): boolean => isUtf8(bytes) && !bytes.includes(0);

/** Null for bytes that are no text in any encoding. */
export async function decode(bytes: Buffer): Promise<{ text: string; encoding?: string } | null> {
  if (isPlainUtf8(bytes)) return { text: new TextDecoder().decode(bytes) };
  const [{ chardet }, { default: iconv }] = await Promise.all([
    import("jschardet"),
    import("iconv-lite"),
  ]);
  // The detector reads only the start of what it is given, and ASCII tells it nothing.
  const first = bytes.findIndex((byte) => byte > 127);
  const guesses = chardet.detectAll(bytes.subarray(Math.max(0, first - (first % 2) - 1024)), {
    encodingEra: chardet.EncodingEra.MODERN_WEB,
    preferSuperset: true,
    ignoreThreshold: true,
  });
  // Icelandic's þ, ð and ý have the bytes of Turkish ş, ğ and ı, and a few rows cannot tell the two
  // apart. Far more people write Turkish, so Icelandic has to win clearly.
  const best = maxBy(
    guesses,
    ({ confidence, language }) => confidence / (language === "is" ? 2 : 1),
  );
  const encoding = best?.encoding;
  if (!encoding || !iconv.encodingExists(encoding)) return null;
  const text = iconv.decode(bytes, encoding);
  return /[^\P{Cc}\s]/u.test(text.slice(0, 4096)) ? null : { text, encoding };
}

export async function htmlToMarkdown(html: string): Promise<string> {
  const { NodeHtmlMarkdown } = await import("node-html-markdown");
  return NodeHtmlMarkdown.translate(html.replace(/^\s*<!doctype[^>]*>/i, ""), {
    // A model reads this, and escapes would only alter the words that it quotes.
    globalEscape: [/(?!)/g, ""],
    lineStartEscape: [/(?!)/g, ""],
  });
}

const MIME_TYPES = new Map([
  ["csv", "text/csv"],
  ["svg", "image/svg+xml"],
]);

/** Null if the file is not text. */
export async function readText(name: string, bytes: Buffer): Promise<Document | null> {
  const decoded = await decode(bytes);
  if (!decoded) return null;
  const { encoding } = decoded;
  const text = decoded.text.replaceAll("\r\n", "\n");
  const extension = name.split(".").at(-1)?.toLowerCase() ?? "";
  if (/^x?html?$/.test(extension)) {
    // A page that is all script has nothing to show but its source.
    const words = (await htmlToMarkdown(text)).trim() || text;
    return { kind: "html", mimeType: "text/html", text: words, encoding };
  }
  return { kind: "text", mimeType: MIME_TYPES.get(extension), text, encoding };
}
