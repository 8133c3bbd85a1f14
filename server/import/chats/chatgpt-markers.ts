import { attempt, memoize } from "es-toolkit";
import { LIMITS } from "../../core/limits";
import { oneLine } from "../../core/text";
import {
  type Fields,
  fieldsOf,
  listOf,
  numberOf,
  parseFields,
  printed,
  recordsOf,
  stringOf,
} from "../fields";
import { citationsIn, link, replaceMarkers, replaceOutsideCode } from "./markdown";

/** A reply that was stopped can end inside one. */
const MARKER = / ?\ue200([^\ue200\ue201]*\ue201|[^\ue200\ue201\s]*)/g;
const OLD_MARKER =
  / ?【[^【】†\n]{1,40}†[^【】]{0,300}】| ?&#8203;``【oaicite:\d+】``&#8203;| ?(&#8203;)?:contentReference\[oaicite:\d+\]\{index=\d+\}/g;
const LEFTOVER = /[\ue200-\ue206]/g;
/** A file that the code interpreter wrote, which no export holds. */
const SANDBOX_LINK = /!?\[(?<label>[^[\]\n]*)\]\(sandbox:[^()\n]*\)/;

const MOST_LINKS = 10;

const firstOf = (list: unknown): unknown[] => listOf(list).slice(0, MOST_LINKS);

function linksOf(reference: Fields): string[] {
  const items = [reference.items, reference.fallback_items].flatMap(firstOf).map(fieldsOf);
  const pages = [
    reference,
    ...items,
    ...items.flatMap((item) => firstOf(item.supporting_websites)),
  ];
  const links = pages.map(fieldsOf).flatMap(({ url, title }) => link(url, title) || []);
  const all = links.length > 0 ? links : firstOf(reference.safe_urls).map((url) => link(url));
  return all.slice(0, MOST_LINKS);
}

/** The words that a marker shows in the sentence, if it is of a kind that does. */
function wordsOf([kind = "", first = "", second]: string[], reference: Fields): string {
  if (kind.endsWith("entity")) {
    const [, value] = attempt((): unknown => JSON.parse(first));
    const name = stringOf(listOf(value)[1] ?? parseFields(first).name ?? reference.name);
    return oneLine(name, LIMITS.labelLength);
  }
  if (!["url", "link_title", "video"].includes(kind)) return "";
  const address = reference.url ?? fieldsOf(reference.item).url ?? listOf(reference.safe_urls)[0];
  return link(second, first) || link(address, first) || first;
}

/** Turns citations into links, and takes out every other marker. */
export function withoutMarkers(text: string, metadata: Fields): string {
  const references = new Map<string, Fields>();
  const citations = recordsOf(metadata.citations).slice(0, LIMITS.importParts);
  for (const each of recordsOf(metadata.content_references)) {
    references.set(stringOf(each.matched_text), each);
  }
  // Older citations give only a place, counted in code points.
  const signs = citations.length > 0 ? Array.from(text.slice(0, LIMITS.messageBytes)) : [];
  for (const { start_ix: start, end_ix: end, metadata: page } of citations) {
    const marker = signs
      .slice(numberOf(start), Math.min(numberOf(end), numberOf(start) + 400))
      .join("");
    if (!references.has(marker)) references.set(marker, fieldsOf(page));
  }
  const numbered = new Map(
    citations.map(({ metadata: page }) => [
      printed(fieldsOf(fieldsOf(page).extra).cited_message_idx),
      fieldsOf(page),
    ]),
  );

  const [cited, linksIn] = [citationsIn(text), memoize(linksOf)];
  let plain = replaceMarkers(text, MARKER, ([found, inside = ""]) => {
    const reference = references.get(found.trimStart()) ?? {};
    const words = wordsOf(inside.replace("\ue201", "").split("\ue202"), reference);
    return words ? (found.startsWith(" ") ? " " : "") + words : cited(linksIn(reference));
  });
  plain = replaceMarkers(plain, OLD_MARKER, ([found]) => {
    const number = /【(\d+)†/.exec(found)?.[1] ?? "";
    return cited(linksIn(references.get(found.trimStart()) ?? numbered.get(number) ?? {}));
  });
  plain = replaceMarkers(plain, LEFTOVER, () => "");
  return replaceOutsideCode(plain, SANDBOX_LINK, ({ label = "" }) => label);
}
