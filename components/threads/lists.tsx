import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronRight, HatGlasses, Users } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { type ReactNode, useState } from "react";
import type { SessionFilter } from "@/server/sessions/directory";
import { type SessionRow, trpc } from "../lib/api";
import { HOME, cacheSession, threadPath, titleOf } from "../lib/sessions";
import { useMe } from "../shell/me";
import { ShowOlder, Skeleton } from "../ui/states";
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

interface GroupProps {
  label: string;
  filter: SessionFilter & { limit: number };
  /** Whether it stands under a heading of its own. */
  headed?: boolean;
  /** Without this, an empty group is not shown. */
  empty?: string;
}

/** Each group is paged by itself, so that a busy one does not push out another. */
function Group({ label, filter, headed = true, empty }: GroupProps): ReactNode {
  const { username, isAdmin } = useMe();
  const list = useInfiniteQuery(
    trpc.sessions.list.infiniteQueryOptions(filter, {
      getNextPageParam: (page) => page.nextCursor,
    }),
  );
  const sessions = list.data?.pages
    .flatMap((page) => page.sessions)
    .filter(({ key, kind }) => !(isAdmin && key === HOME) && kind !== "subagent")
    .filter(({ owner }) => !(filter.team && owner === username));
  if (!empty && !sessions?.length && !list.hasNextPage) return null;
  return (
    <>
      {headed && <h2 className={HEADING}>{label}</h2>}
      {list.isPending && <Skeleton />}
      {list.isLoadingError && <p className={NOTE}>{list.error.message}</p>}
      {sessions?.length === 0 && empty && <p className={NOTE}>{empty}</p>}
      <ul aria-label={label} className="space-y-px">
        {sessions?.map((session) => (
          <Item key={session.key} session={session} />
        ))}
      </ul>
      <ShowOlder list={list} variant="ghost" size="sm" />
    </>
  );
}

/** A group that is loaded only once someone opens it. */
function Folded(props: GroupProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="mt-4 flex h-7 items-center gap-1 rounded-lg px-2.5 text-xs font-medium text-soft hover:text-ink"
      >
        {props.label}
        <ChevronRight className={clsx("size-3", open && "rotate-90")} />
      </button>
      {open && <Group {...props} headed={false} />}
    </>
  );
}

const API_SESSIONS = { team: false, pinned: false, kind: "openai" } as const;

export function ThreadLists(): ReactNode {
  const { canWrite } = useMe();
  const api = useQuery(trpc.sessions.list.queryOptions({ ...API_SESSIONS, limit: 1 }));
  return (
    <nav
      aria-label="Threads"
      className="min-h-0 flex-1 overflow-y-auto px-2 pb-3 -outline-offset-2"
    >
      <Group label="Pinned" filter={{ team: false, pinned: true, limit: 40 }} />
      <Group
        label="Recent"
        filter={{ team: false, pinned: false, exceptKind: "openai", limit: 20 }}
        empty={canWrite ? "Your threads will appear here." : undefined}
      />
      <Group label="Team" filter={{ team: true, limit: 20 }} />
      {api.data?.sessions[0] && (
        <Folded label="API sessions" filter={{ ...API_SESSIONS, limit: 20 }} />
      )}
      <Folded
        label="Archived"
        filter={{ archived: true, limit: 40 }}
        empty="Nothing is archived."
      />
    </nav>
  );
}
