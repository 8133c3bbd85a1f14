"use client";

import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { HatGlasses, MessagesSquare } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import type { SessionKind } from "@/server/core/session";
import { type SessionRow, trpc } from "../lib/api";
import { formatCompact, plural } from "../lib/format";
import { KIND_NAMES, reviewPath, titleOf } from "../lib/sessions";
import { useKept } from "../lib/use-kept";
import { Avatar, Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Select } from "../ui/field";
import { Page } from "../ui/page";
import { Ring, percentOf } from "../ui/ring";
import { Empty, Loaded, ShowOlder } from "../ui/states";
import { type Column, Table } from "../ui/table";
import { RelativeTime } from "../ui/time";

const COLUMNS: Column<SessionRow>[] = [
  {
    header: "Session",
    className: "w-full max-w-0",
    cell: (row) => (
      <>
        <div className="flex items-center gap-2">
          <Link
            href={reviewPath(row.key)}
            prefetch={false}
            className="truncate font-medium after:absolute after:inset-0"
          >
            {titleOf(row)}
          </Link>
          {row.incognito && (
            <Badge tone="incognito" icon={HatGlasses}>
              Incognito
            </Badge>
          )}
          {row.visibility !== "private" && <Badge>Shared</Badge>}
        </div>
        <p className="truncate text-xs text-soft">
          <span className="sm:hidden">{row.owner && `${row.owner} · `}</span>
          {[KIND_NAMES[row.kind], row.channel, row.agentId, row.model].filter(Boolean).join(" · ")}
        </p>
        <p className="truncate text-xs text-soft lg:hidden">
          {percentOf(row.totalTokens, row.contextTokens)}% full ·{" "}
          {plural(row.compactionCount, "compaction")}
          <span className="sm:hidden">
            {" · "}
            <RelativeTime time={row.updatedAt} />
          </span>
        </p>
      </>
    ),
  },
  {
    header: "Person",
    className: "max-sm:hidden",
    cell: ({ owner }) => (
      <span className="flex max-w-40 items-center gap-2">
        {owner && <Avatar name={owner} />}
        <span className={owner ? "truncate" : "text-soft"}>{owner ?? "Nobody"}</span>
      </span>
    ),
  },
  {
    header: "Context",
    className: "whitespace-nowrap max-lg:hidden",
    cell: ({ totalTokens, contextTokens }) => (
      <span className="flex items-center gap-1.5">
        <Ring percent={percentOf(totalTokens, contextTokens)} />
        {formatCompact(totalTokens)}
        <span className="text-soft">of {formatCompact(contextTokens)}</span>
      </span>
    ),
  },
  {
    header: "Compactions",
    className: "text-right max-lg:hidden",
    cell: (row) => row.compactionCount,
  },
  {
    header: "Active",
    className: "pr-4 text-right whitespace-nowrap text-soft max-sm:hidden",
    cell: (row) => <RelativeTime time={row.updatedAt} />,
  },
];

const ACTIVITY = {
  5: "Last 5 minutes",
  60: "Last hour",
  1440: "Last day",
  10080: "Last week",
  archived: "Archived",
};

const named = (names: string[]): [string, string][] => names.map((name) => [name, name]);

type Filter = Partial<Record<"owner" | "agentId" | "channel" | "kind" | "activity", string>>;

export function SessionList(): ReactNode {
  const [filter, setFilter] = useKept<Filter>("session filter", {});
  const { activity, kind, ...fields } = filter;
  const options = useQuery(trpc.gateway.options.queryOptions());
  const channels = useQuery(trpc.channels.list.queryOptions());
  const people = useQuery(trpc.users.list.queryOptions());
  const list = useInfiniteQuery(
    trpc.sessions.list.infiniteQueryOptions(
      {
        ...fields,
        everyone: true,
        limit: 50,
        kind: kind as SessionKind | undefined,
        archived: activity === "archived",
        activeMinutes: Number(activity) || undefined,
      },
      { getNextPageParam: (page) => page.nextCursor, placeholderData: keepPreviousData },
    ),
  );

  const rows = list.data?.pages.flatMap((page) => page.sessions) ?? [];

  const select = (name: keyof Filter, label: string, options: [string, string][]): ReactNode => (
    <Select
      aria-label={label}
      value={filter[name] ?? ""}
      onChange={({ target }) => setFilter({ ...filter, [name]: target.value || undefined })}
    >
      <option value="">Any {label.toLowerCase()}</option>
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </Select>
  );

  return (
    <Page
      title="Sessions"
      description="Everyone's conversations, live. Opening one is recorded, and its owner can see that you did."
    >
      <div className="grid grid-cols-2 gap-2 sm:grid-cols-3 lg:grid-cols-5">
        {select("owner", "Person", named(people.data?.map(({ username }) => username) ?? []))}
        {select("agentId", "Agent", named(options.data?.agents.map(({ id }) => id) ?? []))}
        {select("channel", "Channel", named(channels.data?.map(({ id }) => id) ?? []))}
        {select("kind", "Kind", Object.entries(KIND_NAMES))}
        {select("activity", "Activity", Object.entries(ACTIVITY))}
      </div>
      <Loaded query={list}>
        {() => {
          if (rows.length > 0) {
            return (
              <Table label="Sessions" columns={COLUMNS} rows={rows} rowKey={(row) => row.key} />
            );
          }
          return Object.values(filter).some(Boolean) ? (
            <Empty
              icon={MessagesSquare}
              title="No session fits these filters"
              action={<Button onClick={() => setFilter({})}>Clear filters</Button>}
            />
          ) : (
            <Empty icon={MessagesSquare} title="No sessions yet">
              They appear here as soon as someone starts one.
            </Empty>
          );
        }}
      </Loaded>
      <ShowOlder list={list} />
    </Page>
  );
}
