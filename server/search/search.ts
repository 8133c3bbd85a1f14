import { maxBy } from "es-toolkit";
import { type Message, errorTextOf, fullTextOf, textOf } from "../core/messages";
import { pace } from "../core/pace";
import { STRIDE_WORDS, spanOf } from "../core/pieces";
import type { Word } from "../core/terms";
import {
  type Extent,
  type Holder,
  type Located,
  PHRASE_WORDS,
  type SearchIndex,
} from "../store/search-index";
import type { TranscriptFilter } from "../store/transcript-filter";
import { type Query, type Term, parseQuery, phraseOf, withSpeltWords } from "./query";
import { type Ranked, rank, weightOf } from "./rank";
import { findAll, findPhrases, findTerm, snippetAt } from "./snippet";

// These bound the cost of a search, whatever the size of the store. Each word brings its newest
// holders; the most promising of them are ranked, and the very best bring their neighbours along.
const HOLDERS = 1000;
const CANDIDATES = 250;
const CENTRES = 50;

export interface SearchRequest extends Partial<Extent> {
  query: string;
  limit: number;
  offset?: number;

  /** The query is being typed, so its last word may be unfinished. */
  prefix?: boolean;
}

export interface Hit {
  sessionKey: string;
  sessionId: string;
  entryId: string;
  role: Message["role"];
  timestamp: number;
  snippet: string;
  /** Where the snippet starts in the message. */
  offset: number;
  score: number;
}

/** As much of a phrase as the index is asked for. It is whole in one piece, wherever it stands. */
function openingOf(phrase: Word[]): Word[] {
  let span = 0;
  return phrase.slice(0, PHRASE_WORDS).filter(({ form }, i) => {
    span += spanOf(form);
    return i === 0 || span <= STRIDE_WORDS;
  });
}

const idsOf = (holders: Holder[], by: keyof Holder): Set<number> =>
  new Set(holders.map((holder) => holder[by]));

/** The messages that the weightiest lists hold, newer ones first, each as its most promising piece. */
function candidatesOf(lists: Holder[][], weights: number[]): number[] {
  function promiseOf(by: keyof Holder): Map<number, number> {
    const sums = new Map<number, number>();
    for (const [i, list] of lists.entries()) {
      for (const id of idsOf(list, by)) sums.set(id, (sums.get(id) ?? 0) + (weights[i] ?? 0));
    }
    return sums;
  }
  const best = [...promiseOf("entry")].sort((a, b) => b[1] - a[1] || b[0] - a[0]);
  const pieces = new Map(best.slice(0, CANDIDATES).map(([entry]) => [entry, [] as number[]]));
  for (const { seq, entry } of lists.flat()) pieces.get(entry)?.push(seq);
  const promise = promiseOf("seq");
  return [...pieces.values()].flatMap((seqs) => maxBy(seqs, (seq) => promise.get(seq) ?? 0) ?? []);
}

async function findBest(
  index: SearchIndex,
  filter: TranscriptFilter,
  query: Query,
  extent: Extent,
): Promise<Ranked[]> {
  const { whole } = query;
  const quoted = query.phrases.map((words) => ({
    ...phraseOf(openingOf(words)),
    share: 1,
  }));
  const terms: Term[] = [...quoted, ...query.terms];
  const groups = [
    // Each also alone, since the rest may stand in another piece of a long message.
    ...quoted.map((phrase) => [phrase]),
    ...query.terms.map((term) => [...quoted, term]),
    // This finds an old message that has every word, however common each of them is.
    ...(whole.length > 1 ? [[...quoted, ...whole]] : []),
  ];
  const lists = await index.holders(filter, groups, { ...extent, limit: HOLDERS });

  const among = idsOf(lists.flat(), "entry").size;
  const weights = lists.map(
    (list, i) => (terms[i]?.share ?? 1) * weightOf(idsOf(list, "entry").size, among),
  );
  const seqs = candidatesOf(lists, weights);
  if (seqs.length === 0) return [];
  const messages = await index.read(seqs.slice(CENTRES), seqs.slice(0, CENTRES), extent);
  const weighted = terms.map((term, i) => ({ ...term, weight: weights[i] ?? 0 }));
  return rank(messages, weighted, { ...query, includeTools: extent.includeTools });
}

async function toHit(
  { key, sessionId, entry, part }: Located,
  { score, best }: Ranked,
  query: Query,
  includeTools: boolean,
): Promise<Hit | null> {
  if (entry.type !== "message") return null;
  const text = includeTools
    ? [fullTextOf(entry.message), errorTextOf(entry.message)].filter(Boolean).join("\n")
    : textOf(entry.message);
  const isQuoted = query.phrases.length > 0;
  const findBestTerm = (words: Word[]): number => (best ? findTerm(words, best) : 0);
  const found = isQuoted
    ? await findPhrases(text, query, part)
    : await findAll(text, [findBestTerm], { firstPart: part, span: query.span });
  if (isQuoted && found.includes(-1)) return null;
  return {
    sessionKey: key,
    sessionId,
    entryId: entry.id,
    role: entry.message.role,
    timestamp: entry.timestamp,
    ...snippetAt(text, found[0] ?? 0),
    score: Math.round(score * 1000) / 1000,
  };
}

/** The messages within the filter that fit the query best. Rarity is counted within it too. */
export async function searchMessages(
  index: SearchIndex,
  filter: TranscriptFilter,
  {
    query: text,
    limit,
    offset = 0,
    includeTools = false,
    everyVersion = false,
    prefix,
  }: SearchRequest,
): Promise<Hit[]> {
  const parsed = parseQuery(text, prefix);
  const query = (await index.isRebuilding()) ? withSpeltWords(parsed) : parsed;
  const ranked = await findBest(index, filter, query, { includeTools, everyVersion });

  const hits: Hit[] = [];
  // The pieces of a long message make one result, as do an entry and its copy in a successor.
  const seen = new Set<string>();
  const breathe = pace();
  for (const each of ranked) {
    if (hits.length === offset + limit) break;
    await breathe();
    const located = await index.locate(each.seq);
    const name = `${located?.key} ${located?.entry.id} ${located?.entry.timestamp}`;
    if (!located || seen.has(name)) continue;
    seen.add(name);
    const hit = await toHit(located, each, query, includeTools);
    if (hit) hits.push(hit);
  }
  return hits.slice(offset);
}
