import { setImmediate as yieldToOthers } from "node:timers/promises";
import { readableBy } from "../access/review";
import { listedFor } from "../access/visibility";
import type { Actor } from "../core/actor";
import type { Session } from "../core/session";
import { foldForSearch } from "../core/terms";
import type { Titled } from "../store/sessions";
import type { SessionStores } from "../store/stores";

const BATCH = 500;

const wordsIn = (text: string): string[] => foldForSearch(text).match(/\S+/g) ?? [];

/** A conversation on a chat platform has no label, and goes by the end of its key. */
const titleOf = ({ label, kind, key }: Titled): string =>
  label ?? (kind === "dashboard" ? "" : key.split(":").slice(2).join(" "));

/**
 * The sessions of the actor's list, archived or not, whose title holds every word of the query.
 * A title that is the query comes first, so that no number of newer ones can hide it.
 */
export async function searchTitles(
  stores: SessionStores,
  actor: Actor,
  { query, limit }: { query: string; limit: number },
): Promise<Session[]> {
  const words = wordsIn(query);
  if (words.length === 0) return [];
  const [whole, visible] = [words.join(" "), readableBy(actor)];
  const found = new Map<string, Titled & { exact: number }>();
  for (const match of listedFor(actor)) {
    const { sessions } = match.incognito ? stores.memory : stores.durable;
    for await (const batch of sessions.titles(visible, match, BATCH)) {
      for (const row of batch) {
        const title = wordsIn(titleOf(row)).join(" ");
        if (!words.every((word) => title.includes(word))) continue;
        found.set(row.key, { ...row, exact: Number(title === whole) });
      }
      await yieldToOthers();
    }
  }
  const best = [...found.values()].sort((a, b) => b.exact - a.exact || b.updatedAt - a.updatedAt);
  const sessions = await Promise.all(
    best.slice(0, limit).map(({ key }) => stores.of(key).sessions.find(visible, key)),
  );
  return sessions.filter((session) => session !== null);
}
