import { sumBy } from "es-toolkit";
import { pace } from "../core/pace";
import { piecesOf } from "../core/pieces";
import { indexText, wordsOf } from "../core/terms";
import { type Query, opens, parseQuery } from "./query";
import { strengths, weightOf } from "./rank";
import { findPhrase, findPhrases, findTerm, snippetAt } from "./snippet";

export interface Passage {
  path: string;
  snippet: string;
  /** Where the snippet starts in the file. */
  offset: number;
}

/** Lines that hold the same terms as strongly rank alike, so only the first of them are kept. */
interface Kind {
  held: number[];
  count: number;
  lines: { path: string; at: number; line: string; order: number }[];
}

const MOST_KINDS = 2000;

/** Ranks the lines of files the way that messages are ranked, without an index. */
export class PassageSearch {
  private readonly query: Query;
  /** By their `held`. */
  private readonly kinds = new Map<string, Kind>();
  private added = 0;

  constructor(
    query: string,
    private readonly limit: number,
  ) {
    this.query = parseQuery(query);
  }

  async add(path: string, text: string): Promise<void> {
    const { phrases, span } = this.query;
    const breathe = pace();
    for (const { 0: whole, index } of text.matchAll(/.+/g)) {
      if (phrases.length > 1 && (await findPhrases(whole, this.query)).includes(-1)) continue;
      for (const { text: line, start } of piecesOf(whole, span)) {
        this.addLine(path, index + start, line);
        await breathe();
      }
    }
  }

  private addLine(path: string, at: number, line: string): void {
    const { terms, phrases } = this.query;
    const words = wordsOf(line);
    if (!words.some((word) => terms.some((term) => opens(term, word)))) return;
    // The other phrases may stand in other pieces of the line.
    if (phrases.length > 0 && phrases.every((phrase) => findPhrase(words, phrase) < 0)) return;
    const held = strengths(terms, indexText(line));
    if (!held.some(Boolean)) return;
    const kind = this.kinds.get(held.join()) ?? { held, count: 0, lines: [] };
    if (this.kinds.size < MOST_KINDS) this.kinds.set(held.join(), kind);
    if (++kind.count <= this.limit) kind.lines.push({ path, at, line, order: this.added++ });
  }

  /** Of two equal lines, the one added first. */
  best(): Passage[] {
    const { terms } = this.query;
    const kinds = [...this.kinds.values()];
    const all = sumBy(kinds, ({ count }) => count);
    const holders = (i: number): number => sumBy(kinds, ({ held, count }) => (held[i] ? count : 0));
    const weights = terms.map(({ share }, i) => share * weightOf(holders(i), all));
    const ranked = kinds
      .flatMap(({ held, lines }) => {
        const scores = held.map((strength, i) => strength * (weights[i] ?? 0));
        const term = terms[scores.indexOf(Math.max(...scores))];
        const score = scores.reduce((sum, each) => sum + each);
        return lines.map((line) => ({ ...line, term, score }));
      })
      .sort((a, b) => b.score - a.score || a.order - b.order);

    const passages = new Map<string, Passage>();
    for (const { path, at, line, term } of ranked) {
      if (passages.size === this.limit) break;
      const match = term ? findTerm(wordsOf(line), term) : 0;
      const { snippet, offset } = snippetAt(line, match);
      // Pieces overlap, so two may lead to one word.
      const place = `${at + match} ${path}`;
      if (!passages.has(place)) passages.set(place, { path, snippet, offset: at + offset });
    }
    return [...passages.values()];
  }
}
