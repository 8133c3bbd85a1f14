import { z } from "zod";
import { type Tool, defineTool } from "./tool";
import type { Entry } from "../core/entries";
import { GatewayError } from "../core/errors";
import { LIMITS } from "../core/limits";
import { fullTextOf } from "../core/messages";
import { type Hit, searchMessages } from "../search/search";
import type { Base } from "../store/base";
import { linesThatFit, minuteOf, offsetArgument, pageOf } from "../context/pages";

export const RESULTS = 10;

export const queryArgument = z
  .string()
  .refine((query) => query.length <= LIMITS.queryLength, "is too long for a query");

export const describeHit = ({ entryId, role, timestamp, offset, snippet }: Hit): string =>
  `[${entryId} ${role} ${minuteOf(timestamp)}${offset > 0 ? ` offset ${offset}` : ""}] ${snippet}`;

/** Notices and imported oddities are never shown to a model. */
function modelTextOf(entry: Entry): string | undefined {
  if (entry.type === "message") return fullTextOf(entry.message);
  return entry.type === "compaction" ? entry.summary : undefined;
}

export const recallTool = ({ stores }: Base): Tool =>
  defineTool({
    name: "recall",
    description:
      "Search this conversation's full history, compacted parts too (query), or read one entry verbatim (entryId).",
    input: z.object({
      query: queryArgument.optional(),
      entryId: z.string().optional(),
      offset: offsetArgument,
    }),
    async run({ query, entryId, offset }, { session, window }) {
      const { sessions, transcripts, index } = stores.of(session.key);
      // A compaction during this turn may have started a successor transcript.
      const lineage = await transcripts.lineage((await sessions.load(session.key)) ?? session);

      if (entryId) {
        const found = await transcripts.find(lineage, entryId);
        const text = found ? modelTextOf(found.entry) : undefined;
        if (text !== undefined) return pageOf(text, offset, window);
        throw new GatewayError("not_found", "This conversation has no such entry. Try a query.");
      }
      if (!query) throw new GatewayError("bad_request", "Give a query or an entryId.");
      const request = { query, offset, limit: RESULTS, includeTools: true };
      const hits = await searchMessages(index, [{ sessionId: lineage }], request);
      return linesThatFit(hits.map(describeHit), window).join("\n") || "Nothing matches.";
    },
  });
