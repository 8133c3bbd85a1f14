import {
  type InfiniteData,
  type UseInfiniteQueryResult,
  useInfiniteQuery,
} from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import { useMemo, useReducer } from "react";
import type { HistoryPage } from "@/server/sessions/history";
import { type SessionRow, client, codeOf } from "../lib/api";
import { cacheSession, forgetSession } from "../lib/sessions";
import { useStream } from "../lib/use-stream";
import { IDLE, type Live, applyEvent } from "./live";
import { type Row, toRows } from "./rows";

const FIRST_PAGE = 60;
const LATER_PAGES = 200;

export interface Conversation {
  session: SessionRow;
  /** The transcript on screen, which the address can name. */
  sessionId: string;
  isCurrent: boolean;
  history: UseInfiniteQueryResult<InfiniteData<HistoryPage>>;
  rows: Row[];
  live: Live;
}

/** Pages of history going back, joined to the events since. */
export function useConversation(session: SessionRow): Conversation {
  const { key } = session;
  const sessionId = useSearchParams().get("transcript") ?? session.sessionId;
  const [live, dispatch] = useReducer(applyEvent, IDLE);
  const history = useInfiniteQuery({
    queryKey: ["history", key, sessionId],
    queryFn: ({ pageParam: cursor }): Promise<HistoryPage> =>
      client.chat.history.query({
        key,
        sessionId,
        cursor,
        omitFiles: true,
        limit: cursor ? LATER_PAGES : FIRST_PAGE,
      }),
    initialPageParam: null as string | null,
    getNextPageParam: (page) => page.nextCursor,
    staleTime: Infinity,
    gcTime: 0,
  });

  const pages = history.data?.pages;
  const arrived = live.sessionId === sessionId ? live.entries : IDLE.entries;
  const entries = useMemo(() => {
    const stored = pages?.toReversed().flatMap((page) => page.entries) ?? [];
    const newest = stored.at(-1)?.seq ?? 0;
    return [...stored, ...arrived.filter(({ seq }) => seq > newest)];
  }, [pages, arrived]);
  const rows = useMemo(() => toRows(entries), [entries]);

  const isCurrent = sessionId === session.sessionId;
  const lastEventId = isCurrent && pages ? String(entries.at(-1)?.seq ?? 0) : undefined;
  useStream(history.isPending ? undefined : `${sessionId} ${history.status}`, (handlers) =>
    client.chat.events.subscribe(
      { key, lastEventId, omitFiles: true },
      {
        ...handlers,
        onData({ data: event }) {
          if ("session" in event) cacheSession(event.session);
          if (event.type === "session.removed") forgetSession(key);
          dispatch(event);
        },
        onError: (error) =>
          codeOf(error) === "NOT_FOUND" ? forgetSession(key) : handlers.onError(error),
      },
    ),
  );

  return { session, sessionId, isCurrent, history, rows, live };
}
