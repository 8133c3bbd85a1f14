import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronRight, Folder, FolderOpen } from "lucide-react";
import { type ReactNode, use, useState } from "react";
import { toast } from "sonner";
import type { SessionFilter } from "@/server/sessions/directory";
import { type Outputs, type SessionRow, trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { HOME } from "../lib/sessions";
import { useMe } from "../shell/me";
import { Button } from "../ui/button";
import { ShowMore, Skeleton } from "../ui/states";
import { FolderMenu } from "./folder-menu";
import { Item, ON_HOVER, ROW } from "./item";
import { MOST_SELECTED, Selection } from "./selection";
import { SelectionBar } from "./selection-bar";

const HEADING = "px-2.5 pt-5 pb-1 text-xs font-medium text-soft";
const NOTE = "px-2.5 py-1.5 text-sm text-soft";

function SelectAll({ label, sessions }: { label: string; sessions: SessionRow[] }): ReactNode {
  const { selected, select } = use(Selection);
  if (!selected || sessions.length < 2) return null;
  const hasAll = sessions.every(({ key }) => selected.some((each) => each.key === key));
  const text = hasAll ? t("Select none") : t("Select these {count}", { count: sessions.length });
  return (
    <Button
      variant="ghost"
      size="sm"
      aria-label={t("{action} in {list}", { action: text, list: label })}
      onClick={() => select(sessions, !hasAll)}
    >
      {text}
    </Button>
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
      <SelectAll label={label} sessions={sessions ?? []} />
      <ShowMore list={list} variant="ghost" size="sm" />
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

function FolderGroup({ folder }: { folder: Outputs["folders"]["list"][number] }): ReactNode {
  const [open, setOpen] = useState(false);
  const Icon = open ? FolderOpen : Folder;
  return (
    <>
      <div className="group flex items-center rounded-lg hover:bg-wash">
        <button aria-expanded={open} onClick={() => setOpen(!open)} className={ROW}>
          <Icon className="text-soft" />
          <span className="truncate">{folder.name}</span>
        </button>
        <div className={ON_HOVER}>
          <FolderMenu folder={folder} />
        </div>
      </div>
      {open && (
        <div className="ml-4 border-l pl-1">
          <Group
            label={folder.name}
            filter={{ folderId: folder.id, limit: 40 }}
            headed={false}
            empty={t("No threads here.")}
          />
        </div>
      )}
    </>
  );
}

const API_SESSIONS = { team: false, pinned: false, kind: "openai", folderId: null } as const;

export function ThreadLists(): ReactNode {
  const { canWrite } = useMe();
  const api = useQuery(trpc.sessions.list.queryOptions({ ...API_SESSIONS, limit: 1 }));
  const folders = useQuery(trpc.folders.list.queryOptions()).data ?? [];
  const [selected, setSelected] = useState<SessionRow[] | null>(null);

  function select(sessions: SessionRow[], isOn: boolean): void {
    const others = (selected ?? []).filter(({ key }) => !sessions.some((each) => each.key === key));
    const next = isOn ? [...others, ...sessions] : others;
    if (next.length > MOST_SELECTED)
      toast(t("You can select {mostSelected} threads at a time.", { mostSelected: MOST_SELECTED }));
    setSelected(next.slice(0, MOST_SELECTED));
  }

  return (
    <Selection value={{ selected, select }}>
      <nav
        aria-label={t("Threads")}
        className="min-h-0 flex-1 overflow-y-auto px-2 pb-3 -outline-offset-2"
      >
        <Group label={t("Pinned")} filter={{ team: false, pinned: true, limit: 40 }} />
        {folders.length > 0 && <h2 className={HEADING}>{t("Folders")}</h2>}
        {folders.map((folder) => (
          <FolderGroup key={folder.id} folder={folder} />
        ))}
        <Group
          label={t("Recent")}
          filter={{ team: false, pinned: false, exceptKind: "openai", folderId: null, limit: 20 }}
          empty={canWrite && folders.length === 0 ? t("Your threads will appear here.") : undefined}
        />
        <Group label={t("Team")} filter={{ team: true, folderId: null, limit: 20 }} />
        {api.data?.sessions[0] && (
          <Folded label={t("API sessions")} filter={{ ...API_SESSIONS, limit: 20 }} />
        )}
        <Folded
          label={t("Archived")}
          filter={{ archived: true, limit: 40 }}
          empty={t("Nothing is archived.")}
        />
      </nav>
      {selected && <SelectionBar selected={selected} onDone={() => setSelected(null)} />}
    </Selection>
  );
}
