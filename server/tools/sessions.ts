import { DateTime } from "luxon";
import { z } from "zod";
import { type Tool, defineTool } from "./tool";
import type { Stored } from "../core/entries";
import { GatewayError } from "../core/errors";
import { textOf } from "../core/messages";
import { oneLine } from "../core/text";
import type { Models } from "../models/models";
import { searchMessages } from "../search/search";
import type { Base } from "../store/base";
import { linesThatFit, minuteOf, pageSize } from "../context/pages";
import type { Reaches } from "./reach";
import { RESULTS, describeHit, queryArgument } from "./recall";

const LISTED = 50;
const PAGE_ENTRIES = 20;
const AROUND = 3;

/** What people and the agent said. Tool calls and their output stay in their own session. */
function toLine(entry: Stored, length: number): string[] {
  if (entry.type !== "message" || entry.message.role === "toolResult") return [];
  const { message } = entry;
  const text = oneLine(textOf(message), length);
  const speaker = (message.role === "user" && message.author?.name) || message.role;
  return text ? [`[${entry.id} ${speaker} ${minuteOf(entry.timestamp)}] ${text}`] : [];
}

const list = ({ stores }: Base, reaches: Reaches): Tool =>
  defineTool({
    name: "sessions_list",
    description: "List the sessions you can reach.",
    input: z.object({}),
    async run(_, { session, window }) {
      const { index, sessions } = stores.durable;
      const keys = await index.keys(await reaches.scopeOf(session), LISTED);
      const lines = (await Promise.all(keys.map((key) => sessions.load(key)))).flatMap((s) =>
        s ? `${s.key} ${s.kind} ${minuteOf(s.updatedAt)} ${s.label ?? ""}`.trim() : [],
      );
      return linesThatFit(lines, window).join("\n") || "No sessions.";
    },
  });

const search = ({ stores }: Base, reaches: Reaches): Tool =>
  defineTool({
    name: "sessions_search",
    description: "Search messages in the sessions you can reach.",
    input: z.object({ query: queryArgument, sessionKey: z.string().optional() }),
    async run({ query, sessionKey }, { session, window }) {
      const { store, scope } = sessionKey
        ? await reaches.open(session, sessionKey)
        : { store: stores.durable, scope: await reaches.scopeOf(session) };
      const hits = await searchMessages(store.index, scope, { query, limit: RESULTS });
      const lines = hits.map((hit) => `${hit.sessionKey} ${describeHit(hit)}`);
      return linesThatFit(lines, window).join("\n") || "Nothing matches.";
    },
  });

const history = (reaches: Reaches): Tool =>
  defineTool({
    name: "sessions_history",
    description: "Read a session's newest messages, or those around or before an entry id.",
    input: z.object({
      sessionKey: z.string(),
      around: z.string().optional(),
      before: z.string().optional(),
    }),
    async run({ sessionKey, around, before }, { session, window }) {
      const { store, target, scope } = await reaches.open(session, sessionKey);
      const { transcripts } = store;
      const readable = scope.every((clause) => clause.currentOnly)
        ? [target.sessionId]
        : (await transcripts.list(sessionKey)).map((transcript) => transcript.sessionId);
      const id = around || before;
      const anchor = id ? await transcripts.find(readable, id) : undefined;
      if (anchor === null) throw new GatewayError("not_found", "That session has no such entry.");

      const { sessionId } = anchor ?? target;
      const seq = anchor?.entry.seq;
      const entries = await transcripts.page(sessionId, around ? AROUND : PAGE_ENTRIES, seq);
      if (around) {
        for await (const batch of transcripts.read(sessionId, seq)) {
          entries.push(...batch.slice(0, AROUND + 1));
          break;
        }
      }
      // The entry asked for has up to half the page, and the others are cut shorter.
      const lines = entries.flatMap((entry) =>
        toLine(entry, pageSize(window) / (entry.id === around ? 0.5 : around ? 2 * AROUND : 2)),
      );
      const fitting = linesThatFit(lines.reverse(), window).reverse();
      return (
        fitting.join("\n") ||
        (entries[0] ? `Only tool calls back to ${entries[0].id}.` : "No messages.")
      );
    },
  });

const status = ({ clock }: Base, reaches: Reaches, models: Models): Tool =>
  defineTool({
    name: "session_status",
    description: "The date and time, and a session's model, context use and sub-agents.",
    input: z.object({ sessionKey: z.string().optional() }),
    async run({ sessionKey }, { session }) {
      const { store, target } = await reaches.open(session, sessionKey || session.key);
      const { ref, window } = models.of(target);
      const working = await store.tasks.unfinished({ kind: "subagent", requesterKey: target.key });
      return JSON.stringify({
        now: DateTime.fromMillis(clock.now()).toISO(),
        sessionKey: target.key,
        model: ref,
        contextUsed: target.totalTokens,
        window,
        compactions: target.compactionCount,
        subagentsAtWork: working.length,
      });
    },
  });

export const sessionTools = (base: Base, reaches: Reaches, models: Models): Tool[] => [
  list(base, reaches),
  search(base, reaches),
  history(reaches),
  status(base, reaches, models),
];
