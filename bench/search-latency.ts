// Search times over 50,000 and then 500,000 generated messages in a store on disk.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { messageEntry } from "../server/core/entries";
import { userMessage } from "../server/core/messages";
import { formatCount } from "../server/core/text";
import { searchMessages } from "../server/search/search";
import type { TranscriptFilter } from "../server/store/transcript-filter";
import { type DurableStore, openStores } from "../server/store/stores";

const SIZES = [50_000, 500_000];
const PER_THREAD = 100;
const PEOPLE = 20;
const VOCABULARY = 100_000;
/** Each is in most messages, as no word of a real language is. */
const COMMON = ["bir", "için", "и", "的", "我们", "ของ"];
const RUNS = 100;

let seed = 1;
const random = (): number => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;

const SYLLABLES = [..."bdfghklmnprstvz"].flatMap((c) => [..."aiou"].map((vowel) => c + vowel));
const spell = (rank: number): string =>
  rank === 0 ? "" : SYLLABLES[rank % SYLLABLES.length] + spell(Math.floor(rank / SYLLABLES.length));

/** Ranks follow Zipf's law, as words do. */
const word = (): string => spell(Math.floor(VOCABULARY ** random()));
const words = (count: number): string => Array.from({ length: count }, word).join(" ");
const message = (): string =>
  [words(5 + Math.floor(random() * 50)), ...COMMON.filter(() => random() < 0.6)].join(" ");

async function addThread(store: DurableStore, number: number): Promise<void> {
  const texts = Array.from({ length: PER_THREAD }, message);
  const ownerId = `person${number % PEOPLE}`;
  if (number === 0) texts.forEach((_, i) => (texts[i] += ` rare${i} rare${i + PER_THREAD}`));
  const entries = texts.map((text) => messageEntry(userMessage(text), number));
  const staged = await store.staging.stage(entries, { startedAt: number });
  const key = `agent:main:dashboard:${number}`;
  await store.sessions.create({ ...staged, key, agentId: "main", kind: "dashboard", ownerId }, 0);
}

const QUERIES: Record<string, (i: number) => { query: string; prefix?: boolean }> = {
  "rare word": (i) => ({ query: `rare${i}` }),
  "one word": () => ({ query: words(1) }),
  "question of five words": () => ({ query: `what did the ${words(5)}?` }),
  "typed prefix": () => ({ query: words(1).slice(0, 4), prefix: true }),
  "very common word, typed": (i) => ({ query: COMMON[i % COMMON.length] ?? "", prefix: true }),
};

const SCOPES: Record<string, TranscriptFilter> = {
  member: [{ ownerId: "person0" }, { visibility: ["team-read", "team"], currentOnly: true }],
  "one thread": [{ key: "agent:main:dashboard:0" }],
  admin: [{ incognito: false }],
};

async function timeSearches(store: DurableStore, size: number): Promise<void> {
  for (const [who, scope] of Object.entries(SCOPES)) {
    for (const [name, make] of Object.entries(QUERIES)) {
      const times: number[] = [];
      let results = 0;
      for (let i = 0; i < RUNS; i++) {
        const start = performance.now();
        results += (await searchMessages(store.index, scope, { ...make(i), limit: 20 })).length;
        times.push(performance.now() - start);
      }
      times.sort((a, b) => a - b);
      const at = (share: number): string | undefined => times[times.length * share]?.toFixed(1);
      console.log(
        `${formatCount(size)} messages, ${who}, ${name}: median ${at(0.5)} ms, p95 ${at(0.95)} ms,`,
        `${(results / times.length).toFixed(1)} results`,
      );
    }
  }
}

export async function measureLatency(): Promise<void> {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "tacet-bench-"));
  const { durable, memory } = await openStores(path.join(dir, "tacet.sqlite"));
  try {
    let threads = 0;
    for (const size of SIZES) {
      while (threads * PER_THREAD < size) await addThread(durable, threads++);
      await timeSearches(durable, size);
    }
  } finally {
    await Promise.all([durable.close(), memory.close()]);
    fs.rmSync(dir, { recursive: true });
  }
}
