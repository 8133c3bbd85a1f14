// Threads of odd shapes, which only an upload can make, and what is then done with one.
import { LIMITS } from "../server/core/limits";
import { call } from "../tests/support/transcripts";
import { pngFile } from "../tests/support/uploads";
import { TEXTS, unique } from "./stalls-inputs";
import type { Site } from "./stalls-site";

const TITLE = "An odd shape";

const many = <T>(count: number, make: (at: number) => T): T[] =>
  Array.from({ length: count }, (_, at) => make(at));

const said = (role: string, content: unknown, more = {}) => ({
  type: "message",
  id: unique(),
  message: { role, content },
  ...more,
});
const turn = (at: number, more = {}) => said(at % 2 ? "assistant" : "user", "Hi", more);
const nested = (depth: number, inner: unknown): unknown =>
  depth === 0 ? inner : [nested(depth - 1, inner)];

/** The lines of each, at a share of what the limits allow. */
export const SHAPES: Record<string, (share: number) => object[]> = {
  "many entries": (share) => many(share * LIMITS.importListLength, turn),
  "many versions": (share) =>
    many(share * LIMITS.importListLength, () => turn(0, { parentId: null })),
  "many resets": (share) =>
    many(share * LIMITS.importParts, () => [turn(0), { type: "reset" }]).flat(),
  "calls without results": (share) =>
    many(3, () =>
      said(
        "assistant",
        many(share * LIMITS.importParts, () => call(unique(), "read", {})),
      ),
    ),
  "a deep call": (share) => {
    const value = nested(
      LIMITS.jsonDepth - 10,
      many(share * LIMITS.jsonValues, () => 0),
    );
    return [said("assistant", [call("c", "read", { value })])];
  },
  "a long text": (share) => [said("user", TEXTS.prose(share * 0.95 * LIMITS.uploadEntryLength))],
  // Each sign is a word of the search index, so these have the most distinct words for their size.
  "a long text in Chinese": (share) => [
    said("user", TEXTS.chinese(share * 0.95 * LIMITS.uploadEntryLength)),
  ],
  "short texts in Chinese": (share) =>
    TEXTS.chinese(share * 300_000)
      .match(/.{1,200}/g)
      .map((text) => said("user", text)),
  "a large picture": (share) => {
    const bytes = [pngFile("a.png").buffer, Buffer.alloc(share * LIMITS.fileBytes)];
    const data = Buffer.concat(bytes).toString("base64");
    return [said("user", [{ type: "image", mimeType: "image/png", data }])];
  },
};

export const nativeTranscript = (lines: object[]): string =>
  [
    { type: "session", id: unique(), generator: "tacet", thread: { title: TITLE } },
    ...lines,
    turn(0),
    turn(1),
  ]
    .map((line) => JSON.stringify(line))
    .join("\n");

export async function newestThread({ api }: Site): Promise<string> {
  const { sessions } = await api.sessions.list.query({});
  return sessions.find(({ label }) => label === TITLE).key;
}

export async function useThread({ api }: Site, key: string): Promise<void> {
  const { entries } = await api.chat.history.query({ key, limit: 2 });
  await api.sessions.context.query({ key });
  await api.sessions.export.query({ key, format: "md" });
  await api.chat.regenerate.mutate({ key, wait: true });
  await api.chat.selectVersion.mutate({ key, entryId: entries.at(-1).id });
  await api.sessions.delete.mutate({ key });
}

/** Edits an earlier question, comes back to its first version, and then uses the thread. */
export async function rewindThread(site: Site, key: string, question: number): Promise<void> {
  const { api } = site;
  const { results } = await api.sessions.search.query({ key, query: `"Question ${question}"` });
  const { entryId } = results[0];
  await api.chat.edit.mutate({ key, entryId, message: "Hi", wait: true });
  await api.chat.selectVersion.mutate({ key, entryId });
  await useThread(site, key);
}
