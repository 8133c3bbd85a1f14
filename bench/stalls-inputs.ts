// Input that is made from a JSON Schema, so that a new procedure or tool needs no entry anywhere.
import { LIMITS } from "../server/core/limits";

/** Ten times what is usual, or all that a limit allows. */
export type Size = "tenfold" | "limit";

const USUAL_LENGTH = 400;
const USUAL_ITEMS = 2;

let serial = 0;
export const unique = (): string => `x${(serial++).toString(36)}`;

const fill = (length: number, piece: (i: number) => string): string => {
  const pieces: string[] = [];
  for (let i = 0, bytes = 0; bytes < length; i++) {
    pieces.push(piece(i));
    bytes += Buffer.byteLength(pieces[i]);
  }
  return Buffer.from(pieces.join(""))
    .toString("utf8", 0, length)
    .replace(/\uFFFD$/, "");
};
const scatter = (i: number): number => Math.imul(i + 1, 2654435761) >>> 0;
const word = (i: number): string =>
  (scatter(i % (scatter(i) % 4 ? 500 : 20_011)) % 26 ** 5)
    .toString(26)
    .replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);

/** Texts of at most that many bytes, each costly in a way of its own. */
export const TEXTS = {
  prose: (bytes: number) => fill(bytes, (i) => word(i) + (i % 90 === 89 ? ".\n" : " ")),
  ids: (bytes: number) => fill(bytes, (i) => `id-${scatter(i).toString(16)} `),
  zeros: (bytes: number) => `${"0,".repeat((bytes - 1) / 2)}1`,
  chinese: (bytes: number) => fill(bytes, (i) => String.fromCharCode(0x4e00 + (scatter(i) % 3000))),
  markdown: (bytes: number) =>
    fill(bytes, (i) => `- **${word(i)}** [${i}](https://example.com/${i}) \`a\` _b [c\n`),
};

/** Phrases that nearly match at every place in `TEXTS.zeros`. */
export const COSTLY_QUERY = Array.from({ length: 24 }, (_, i) => `"${"0,".repeat(60 + i)}1"`).join(
  " ",
);

/** Values by the name of their field. A function is called with the item's index. */
export type Known = Record<string, unknown>;

const isAddress = (name: string, { format }): boolean =>
  format === "uri" || /(url|root|issuer|origin)$/i.test(name);

/** A value that fits. Every address in it is `known.url`, and a field known as `undefined` is left out. */
export function generate(schema, size: Size, known: Known, name = "", index = 0): unknown {
  const branch = (schema.anyOf ?? schema.oneOf)?.[0];
  if (branch) return generate(branch, size, known, name, index);
  const type = [schema.type].flat()[0];
  const given = known[name];
  const isForItems = type === "array" && typeof given === "function";
  if (name in known && !isForItems) return typeof given === "function" ? given(index) : given;
  if ("const" in schema) return schema.const;
  if (schema.enum) return schema.enum[index % schema.enum.length];
  const upTo = (most: number, usual: number) =>
    size === "limit" ? most : Math.min(most, 10 * usual);

  switch (type) {
    case "object":
      return Object.fromEntries(
        Object.entries(schema.properties ?? {}).map(([field, each]) => [
          field,
          generate(each, size, known, field, index),
        ]),
      );
    case "array":
      return Array.from({ length: upTo(schema.maxItems ?? 1000, USUAL_ITEMS) }, (_, i) =>
        generate(schema.items, size, known, name, i),
      );
    case "string": {
      if (isAddress(name, schema)) return known.url;
      if (schema.pattern) return unique();
      const most = Math.min(schema.maxLength ?? Infinity, LIMITS.messageBytes);
      return `${unique()} ${TEXTS.prose(upTo(most, USUAL_LENGTH))}`.slice(
        0,
        upTo(most, USUAL_LENGTH),
      );
    }
    case "boolean":
      return false;
    default:
      return schema.maximum < 1e9 ? schema.maximum : Math.max(1, schema.minimum ?? 1);
  }
}

const zeros = (count: number): string => `[${"0,".repeat(count - 1)}0]`;

/** JSON that no schema takes, and that is costly to find fault with. */
export const FLOODS = {
  "9,000 zeros": () => zeros(9000),
  "4 MB of zeros": () => zeros(2e6),
  "18 MB of zeros": () => zeros(9e6),
  "18 MB of brackets": () => "[".repeat(9e6) + "]".repeat(9e6),
  "18 MB of Chinese": () => `"${"河".repeat(6e6)}"`,
  "4 million escapes": () => `"${'\\"abc'.repeat(LIMITS.jsonEscapes)}"`,
  "18 MB of escapes": () => `"${'\\"'.repeat(9e6)}"`,
};
