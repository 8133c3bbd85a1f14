import {
  type InfiniteData,
  type UseInfiniteQueryResult,
  useInfiniteQuery,
} from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import { useMemo, useReducer } from "react";
import type { Stored } from "@/server/core/entries";
import type { HistoryPage } from "@/server/sessions/history";
import { type SessionRow, client, codeOf } from "../lib/api";
import { cacheSession, forgetSession, refreshSession } from "../lib/sessions";
import { useStream } from "../lib/use-stream";
import { IDLE, type Live, applyEvent, pathIdOf } from "./live";
import { type Row, type Shown, toRows } from "./rows";

const FIRST_PAGE = 60;
const LATER_PAGES = 200;

export interface Conversation {
  session: SessionRow;
  /** The transcript on screen, which the address can name. */
  sessionId: string;
  /** False for an earlier transcript, and for a version that the thread has left. */
  isCurrent: boolean;
  history: UseInfiniteQueryResult<InfiniteData<HistoryPage>>;
  rows: Row[];
  live: Live;
}

/** The first message to arrive joins the versions that already follow the last one stored. */
function join(pages: HistoryPage[], arrived: Stored[]): Shown[] {
  const stored = pages.toReversed().flatMap((page) => page.entries);
  const newest = stored.at(-1)?.seq ?? 0;
  const added = arrived.filter(({ seq }) => seq > newest);
  const first = added.find(({ type }) => type === "message");
  const earlier = pages[0]?.nextSiblings ?? [];
  return [
    ...stored,
    ...added.map((entry) =>
      entry === first ? { ...entry, siblings: [...earlier, entry.id] } : entry,
    ),
  ];
}

/** Pages of history going back, joined to the events since. */
export function useConversation(session: SessionRow): Conversation {
  const { key, generation } = session;
  const address = useSearchParams();
  const sessionId = address.get("transcript") ?? session.sessionId;
  const through = address.get("version") ?? address.get("at") ?? undefined;
  const pathId = pathIdOf(sessionId, generation);
  const [live, dispatch] = useReducer(applyEvent, IDLE);
  const history = useInfiniteQuery({
    queryKey: ["history", key, pathId, through],
    queryFn: async ({ pageParam: cursor }): Promise<HistoryPage & { pathId: string }> => {
      const limit = cursor ? LATER_PAGES : FIRST_PAGE;
      const query = { key, sessionId, through, cursor, limit, omitFiles: true };
      return { ...(await client.chat.history.query(query)), pathId };
    },
    initialPageParam: null as string | null,
    getNextPageParam: (page) => page.nextCursor,
    // One version stays on screen until the next has loaded.
    placeholderData: (before) =>
      before?.pages[0]?.transcript.sessionId === sessionId ? before : undefined,
    staleTime: Infinity,
    gcTime: 0,
  });

  const pages = history.data?.pages;
  const isCurrent = sessionId === session.sessionId && pages?.[0]?.isCurrentPath !== false;
  const isLoading = history.isPending || history.isPlaceholderData;
  const arrived = isCurrent && live.pathId === pages?.[0]?.pathId ? live.entries : IDLE.entries;
  const entries = useMemo(() => join(pages ?? [], arrived), [pages, arrived]);
  const rows = useMemo(() => toRows(entries), [entries]);

  const lastEventId = isCurrent && pages ? String(entries.at(-1)?.seq ?? 0) : undefined;
  useStream(isLoading ? undefined : `${pathId} ${history.status}`, (handlers) =>
    client.chat.events.subscribe(
      { key, lastEventId, omitFiles: true },
      {
        ...handlers,
        onData({ data: event }) {
          if ("session" in event) cacheSession(event.session);
          if (event.type === "session.removed") forgetSession(key);
          dispatch({ ...event, generation });
        },
        onError(error) {
          if (codeOf(error) === "NOT_FOUND") return forgetSession(key);
          // It has become locked to this admin, which its row will say.
          if (codeOf(error) === "FORBIDDEN") void refreshSession(key);
          handlers.onError(error);
        },
      },
    ),
  );

  return { session, sessionId, isCurrent, history, rows, live };
}
