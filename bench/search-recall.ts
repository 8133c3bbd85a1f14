// How much of the evidence for LoCoMo's questions (categories 1 to 4) is among the first ten results.
import fs from "node:fs";
import path from "node:path";
import { DateTime } from "luxon";
import { type MessageEntry, messageEntry } from "../server/core/entries";
import { userMessage } from "../server/core/messages";
import { searchMessages } from "../server/search/search";
import { IN_MEMORY } from "../server/store/database";
import { openStores } from "../server/store/stores";

interface Turn {
  speaker: string;
  dia_id: string;
  text: string;
}

interface Sample {
  sample_id: string;
  conversation: Record<string, string | Turn[]>;
  qa: { question: string; evidence: string[]; category: number }[];
}

/** Each sitting becomes a thread. An entry's id is the one that the questions cite. */
function threadsOf({ conversation }: Sample): MessageEntry[][] {
  return Object.entries(conversation).flatMap(([name, turns]) => {
    if (typeof turns === "string") return [];
    const date = conversation[`${name}_date_time`] as string;
    const at = DateTime.fromFormat(date, "h:mm a 'on' d MMMM, yyyy", {
      locale: "en-US",
    }).toMillis();
    const entryOf = ({ speaker, dia_id: id, text }: Turn): MessageEntry => ({
      ...messageEntry({ ...userMessage(text), author: { id: speaker, name: speaker } }, at),
      id,
    });
    return [turns.map(entryOf)];
  });
}

export async function measureRecall(data: string): Promise<void> {
  const file = path.join(data, "locomo", "first-five.json");
  const { durable, memory } = await openStores(IN_MEMORY);
  const all = { shares: 0, questions: 0, found: 0, cited: 0 };
  const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

  for (const sample of JSON.parse(fs.readFileSync(file, "utf8")) as Sample[]) {
    const ownerId = sample.sample_id;
    const threads = threadsOf(sample);
    for (const entries of threads) {
      const staged = await durable.staging.stage(entries, { startedAt: 0 });
      const key = `agent:main:dashboard:${staged.sessionId}`;
      await durable.sessions.create(
        { ...staged, key, agentId: "main", kind: "dashboard", ownerId },
        0,
      );
    }

    const ids = new Set(threads.flat().map((entry) => entry.id));
    const before = { ...all };
    for (const { question: query, evidence, category } of sample.qa) {
      // A few of the data set's evidence ids name no turn.
      const cited = evidence.filter((id) => ids.has(id));
      if (category > 4 || cited.length === 0) continue;
      const hits = await searchMessages(durable.index, [{ ownerId }], { query, limit: 10 });
      const found = cited.filter((id) => hits.some((hit) => hit.entryId === id)).length;
      all.shares += found / cited.length;
      all.questions++;
      all.found += found;
      all.cited += cited.length;
    }
    const share = (all.shares - before.shares) / (all.questions - before.questions);
    console.log(`${ownerId}: ${percent(share)}`);
  }

  console.log(
    `Evidence in the top 10, mean of ${all.questions} questions: ${percent(all.shares / all.questions)}`,
    `(${percent(all.found / all.cited)} of all ${all.cited} cited turns)`,
  );
  await Promise.all([durable.close(), memory.close()]);
}
