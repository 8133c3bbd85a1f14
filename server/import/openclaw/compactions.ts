import { z } from "zod";
import type { CompactionEntry } from "../../core/entries";
import { LIMITS } from "../../core/limits";
import type { Fields } from "../fields";
import { type EveryField, list, optional } from "./schemas";

/** What OpenClaw stores in place of a summary when its summariser fails. */
const PLACEHOLDER = /^.{0,200}summary unavailable/is;

const many = <T extends z.ZodType>(item: T) => list(item, LIMITS.importListLength);
const strings = many(z.string());

/** The fields that Tacet's own archives add. */
const own = z.object({
  reason: z.enum(["threshold", "overflow", "manual", "bytes", "imported", "forgetting"]),
  model: z.string().nullable(),
  engine: optional(z.string()),
  tokensAfter: z.number(),
  ledger: z.looseObject({
    pins: strings,
    items: many(
      z.looseObject({
        kind: z.enum(["identifier", "file", "failure"]),
        value: z.string(),
        setting: z.string(),
        source: z.enum(["user", "assistant", "toolResult"]),
      }),
    ),
    quotes: many(z.object({ author: z.string().optional(), text: z.string() })).optional(),
    omitted: z.number(),
  }),
  native: optional(
    z.object({
      reader: z.string(),
      item: z.object({ id: z.string().optional(), encrypted_content: z.string() }).optional(),
      userMessages: strings.optional(),
      tokens: z.number().nonnegative(),
    }),
  ),
  recentTurns: optional(z.string()),
  request: optional(z.string()),
  shortened: optional(z.object({ entryIds: strings, length: z.number().nonnegative() })),
  repaired: optional(strings),
  degraded: optional(z.object({ fromEntryId: z.string(), summary: z.string() })),
  outdated: optional(z.boolean()),
} satisfies EveryField<Omit<CompactionEntry, "summary" | "firstKeptEntryId" | "tokensBefore">>);

const schema = z.looseObject({
  summary: z.string(),
  tokensBefore: z.coerce.number().catch(0),
  tacet: optional(own),
});

/** Where the last real summary left off, and that summary. */
export type Summarised = NonNullable<CompactionEntry["degraded"]>;

type Compaction = Omit<CompactionEntry, "id" | "timestamp" | "firstKeptEntryId">;

/** A placeholder is marked as degraded, so that the next compaction summarises its span again. */
export function readCompaction(fields: Fields, summarised: Summarised): Compaction | null {
  const { data } = schema.safeParse(fields);
  if (!data) return null;
  const { summary, tokensBefore, tacet, firstKeptEntryId, firstKeptEntryIndex, ...extra } = data;
  const imported = {
    reason: "imported" as const,
    model: null,
    tokensAfter: typeof extra.tokensAfter === "number" ? extra.tokensAfter : 0,
    ledger: { pins: [], items: [], omitted: 0 },
    ...((!summary.trim() || PLACEHOLDER.test(summary)) && { degraded: summarised }),
  };
  return { ...(tacet ?? imported), type: "compaction", summary, tokensBefore, extra };
}
