// For how many of XQuAD's questions the right paragraph comes first, beside plain BM25.
import fs from "node:fs";
import path from "node:path";
import { countBy, maxBy, sumBy, zip } from "es-toolkit";
import { messageEntry } from "../server/core/entries";
import { userMessage } from "../server/core/messages";
import { searchMessages } from "../server/search/search";
import { IN_MEMORY } from "../server/store/database";
import { openStores } from "../server/store/stores";

interface Paragraph {
  id: string;
  language: string;
  text: string;
  questions: string[];
}

/** Gives the id of the best paragraph. */
type Search = (question: string, language: string) => Promise<string | undefined>;

function readLanguages(data: string): Paragraph[][] {
  const dir = path.join(data, "xquad");
  return fs
    .readdirSync(dir)
    .filter((name) => name.endsWith(".json"))
    .map((name) => {
      const language = path.basename(name, ".json");
      const all = JSON.parse(fs.readFileSync(path.join(dir, name), "utf8")) as Paragraph[];
      return all.map((paragraph, i) => ({ ...paragraph, language, id: `${language}${i}` }));
    });
}

/** BM25 with its usual constants, over words from `Intl.Segmenter` cut to five letters. */
function baseline(paragraphs: Paragraph[]): Search {
  const wordsOf = (text: string, language: string): string[] =>
    [...new Intl.Segmenter(language, { granularity: "word" }).segment(text)]
      .filter(({ isWordLike }) => isWordLike)
      .map(({ segment }) => ` ${segment.toLocaleLowerCase(language).slice(0, 5)}`);
  const documents = paragraphs.map(({ id, text, language }) => {
    const words = wordsOf(text, language);
    return { id, length: words.length, counts: countBy(words, (word) => word) };
  });
  const average = sumBy(documents, ({ length }) => length) / documents.length;
  const holders = countBy(
    documents.flatMap(({ counts }) => Object.keys(counts)),
    (word) => word,
  );
  const weightOf = (word: string): number =>
    Math.log((documents.length + 1) / ((holders[word] ?? 0) + 0.5));

  return (question, language) => {
    const words = [...new Set(wordsOf(question, language))];
    const best = maxBy(documents, ({ counts, length }) =>
      sumBy(words, (word) => {
        const count = counts[word] ?? 0;
        return (weightOf(word) * count) / (count + 1.2 * (0.25 + (0.75 * length) / average));
      }),
    );
    return Promise.resolve(best?.id);
  };
}

async function shareFound(search: Search, paragraphs: Paragraph[]): Promise<string> {
  let found = 0;
  for (const { id, language, questions } of paragraphs) {
    for (const question of questions) if ((await search(question, language)) === id) found++;
  }
  return ((100 * found) / sumBy(paragraphs, ({ questions }) => questions.length)).toFixed(1);
}

export async function measureLanguages(data: string): Promise<void> {
  const { durable, memory } = await openStores(IN_MEMORY);
  async function tacet(ownerId: string, threads: Paragraph[][]): Promise<Search> {
    for (const paragraphs of threads) {
      const entries = paragraphs.map(({ id, text }) => ({
        ...messageEntry(userMessage(text), 0),
        id,
      }));
      const staged = await durable.staging.stage(entries, { startedAt: 0 });
      const key = `agent:main:dashboard:${staged.sessionId}`;
      const fields = { key, agentId: "main", kind: "dashboard", ownerId } as const;
      await durable.sessions.create({ ...staged, ...fields }, 0);
    }
    return async (query) =>
      (await searchMessages(durable.index, [{ ownerId }], { query, limit: 1 }))[0]?.entryId;
  }

  const languages = readLanguages(data);
  const all = zip(...languages).flat();
  const [mixed, mixedBaseline] = [await tacet("mixed", [all]), baseline(all)];
  const rows: Record<string, Record<string, string>> = {};
  for (const paragraphs of languages) {
    const language = paragraphs[0]?.language ?? "";
    const apart = paragraphs.map((each) => [each]);
    rows[language] = {
      BM25: await shareFound(baseline(paragraphs), paragraphs),
      "one thread": await shareFound(await tacet(language, [paragraphs]), paragraphs),
      "a thread each": await shareFound(await tacet(`${language} apart`, apart), paragraphs),
      "mixed: BM25": await shareFound(mixedBaseline, paragraphs),
      "mixed: one thread": await shareFound(mixed, paragraphs),
    };
  }
  console.log("XQuAD: the share of questions whose paragraph comes first");
  console.table(rows);
  await Promise.all([durable.close(), memory.close()]);
}
