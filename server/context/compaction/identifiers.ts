import { oneLine, sliceText } from "../../core/text";

// Text is first split into words, and only short words meet the patterns, so time stays linear.
const SIGN = String.raw`[\p{Script=Latin}\d_@:/\\.~#?&=%+-]`;
const WORD = new RegExp(`${SIGN}{3,}`, "gu");
const PART = new RegExp(`[^]{1,16384}${SIGN}*`, "gu");
const LONGEST = 400;

const FILE_TYPES =
  "[cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|[ch]|[ch]pp|php|sh|sql|json[5l]?|ya?ml|toml|ini|conf|md|txt|csv|xml|html|css|pdf|docx|xlsx|png|jpe?g|svg|zip|gz";

const SHAPES = [
  /^[a-z][a-z\d+]*:\/\/./i, // URL
  /^[\w.+-]+@[\w-]+\.[\w.-]+$/, // e-mail address
  /^(?:~|\.\.?|[a-z]:)[/\\]\w|^\/[\w.-]+\/./i, // path from a root
  /^[\w.@-]+\/[\w./-]*[./_-]\w+$/, // relative path or branch
  new RegExp(`\\w\\.(?:${FILE_TYPES})(?::\\d+)*$`), // file
  /^[\w.-]+\.(?:com|org|net|io|dev|ai|app|cloud|internal|local|example|test)(?:[:/].*)?$/i, // host
  /^[a-z][\w.-]*:\d{2,5}$/i, // host and port
  /^v?\d+\.\d+\.\d+|^v\d+\.\d+/, // version or IP address
  /^#\w*\d\w*$/, // ticket or order
  /^\+?(?:\d-?){5,}$/, // long number or date
  /^[A-Z]{6}$/, // booking code
  /^[A-Z]{2,}-[A-Z\d-]+$/, // ticket or code word
  /^(?=.*\d)(?=.*[a-z])(?!\d+(?:\.\d+)?-?[a-z]+$).{5,}$/i, // letters with digits, but no quantity
  /^[\da-f]{7,}$/i, // hash
];

export interface Found {
  value: string;
  /** Where it starts in the text. */
  index: number;
}

/** A long text in parts that cut no identifier. */
export const partsOf = (text: string): Iterable<RegExpExecArray> => text.matchAll(PART);

export function* findIdentifiers(text: string): Generator<Found> {
  for (const { 0: word, index } of text.matchAll(WORD)) {
    if (word.length > LONGEST || /^[A-Z]?[a-z]+[.:?]?$/.test(word)) continue;
    const value = word.replace(/[.:?&=\\-]+$/, "");
    if (SHAPES.some((shape) => shape.test(value))) yield { value, index };
  }
}

/** The few words before a value on its line, or else those after it. */
export function settingOf(text: string, { value, index }: Found): string {
  const end = index + value.length;
  const words = (line = ""): string[] => line.split(/\s+/).filter((word) => /\p{L}/u.test(word));
  const before = words(
    sliceText(text, index - 48, index)
      .split("\n")
      .at(-1),
  ).slice(-5);
  const after = words(sliceText(text, end, end + 48).split("\n")[0]).slice(0, 4);
  const [lead, trail] = [before.join(" "), before.length < 2 ? after.join(" ") : ""];
  return oneLine(trail ? `${lead} … ${trail}` : lead, 60);
}
