import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronRight, HatGlasses, Users } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { type ReactNode, useState } from "react";
import { type SessionRow, trpc } from "../lib/api";
import { cacheSession, threadPath, titleOf } from "../lib/sessions";
import { useMe } from "../shell/me";
import { Button } from "../ui/button";
import { Skeleton } from "../ui/states";
import { ThreadMenu } from "./thread-menu";

const HEADING = "px-2.5 pt-5 pb-1 text-xs font-medium text-soft";
const NOTE = "px-2.5 py-1.5 text-sm text-soft";

function Item({ session }: { session: SessionRow }): ReactNode {
  const { username } = useMe();
  const href = threadPath(session.key);
  const current = usePathname() === href;
  const unread = session.unread && !current;
  const mine = session.owner === username;
  return (
    <li className={clsx("group flex items-center rounded-lg hover:bg-wash", current && "bg-wash")}>
      <Link
        href={href}
        prefetch={false}
        onClick={() => cacheSession(session)}
        aria-current={current ? "page" : undefined}
        className="flex h-8 min-w-0 flex-1 items-center gap-2 rounded-lg px-2.5 text-sm"
      >
        {session.incognito && (
          <HatGlasses role="img" aria-label="Incognito" className="text-veil" />
        )}
        <span className={clsx("flex-1 truncate", (current || unread) && "font-medium")}>
          {titleOf(session)}
        </span>
        {!mine && <span className="max-w-16 truncate text-xs text-soft">{session.owner}</span>}
        {mine && session.visibility !== "private" && (
          <Users role="img" aria-label="Shared" className="size-3.5 text-soft" />
        )}
        {unread && (
          <span role="img" aria-label="Unread" className="size-2 rounded-full bg-accent" />
        )}
      </Link>
      <div className="pointer-fine:w-0 pointer-fine:not-focus-within:overflow-hidden pointer-fine:group-focus-within:w-8 pointer-fine:group-hover:w-8 pointer-fine:has-aria-expanded:w-8">
        <ThreadMenu session={session} label={`Options for ${titleOf(session)}`} />
      </div>
    </li>
  );
}

function Items({ label, sessions }: { label: string; sessions: SessionRow[] }): ReactNode {
  return (
    <ul aria-label={label} className="space-y-px">
      {sessions.map((session) => (
        <Item key={session.key} session={session} />
      ))}
    </ul>
  );
}

function Group(props: { label: string; sessions: SessionRow[] }): ReactNode {
  if (props.sessions.length === 0) return null;
  return (
    <>
      <h2 className={HEADING}>{props.label}</h2>
      <Items {...props} />
    </>
  );
}

interface PagesProps {
  archived: boolean;
  empty: string;
  children: (sessions: SessionRow[]) => ReactNode;
}

function Pages({ archived, empty, children }: PagesProps): ReactNode {
  const list = useInfiniteQuery(
    trpc.sessions.list.infiniteQueryOptions(
      { archived, limit: 40 },
      { getNextPageParam: (page) => page.nextCursor },
    ),
  );
  if (!list.data) return list.error ? <p className={NOTE}>{list.error.message}</p> : <Skeleton />;
  const sessions = list.data.pages
    .flatMap((page) => page.sessions)
    .filter(({ key, kind }) => key !== "agent:main:main" && kind !== "subagent");
  return (
    <>
      {sessions.length > 0 ? (
        children(sessions)
      ) : (
        <p className={clsx(NOTE, !archived && "mt-4")}>{empty}</p>
      )}
      {list.hasNextPage && (
        <Button
          variant="ghost"
          size="sm"
          busy={list.isFetchingNextPage}
          onClick={() => void list.fetchNextPage()}
        >
          Show older
        </Button>
      )}
    </>
  );
}

export function ThreadLists(): ReactNode {
  const { username } = useMe();
  const [showArchived, setShowArchived] = useState(false);
  const isMine = ({ owner, kind }: SessionRow): boolean => owner === username || kind === "main";
  // Asked for apart, since a pinned thread may be older than any page that has loaded.
  const pinned = useQuery(trpc.sessions.list.queryOptions({ pinned: true, limit: 200 }));
  return (
    <nav aria-label="Threads" className="min-h-0 flex-1 overflow-y-auto px-2 pb-3">
      <Group label="Pinned" sessions={pinned.data?.sessions.filter(isMine) ?? []} />
      <Pages archived={false} empty="Your threads will appear here.">
        {(sessions) => (
          <>
            <Group label="Recent" sessions={sessions.filter((s) => isMine(s) && !s.pinned)} />
            <Group label="Team" sessions={sessions.filter((s) => !isMine(s))} />
          </>
        )}
      </Pages>
      <button
        aria-expanded={showArchived}
        onClick={() => setShowArchived(!showArchived)}
        className="mt-4 flex h-7 items-center gap-1 rounded-lg px-2.5 text-xs font-medium text-soft hover:text-ink"
      >
        Archived
        <ChevronRight className={clsx("size-3", showArchived && "rotate-90")} />
      </button>
      {showArchived && (
        <Pages archived empty="Nothing is archived.">
          {(sessions) => <Items label="Archived" sessions={sessions} />}
        </Pages>
      )}
    </nav>
  );
}
