import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { LIVE, type Outputs, trpc } from "../lib/api";
import { KIND_NAMES, reviewPath } from "../lib/sessions";
import { Badge } from "../ui/badge";
import { Card, Section } from "../ui/page";
import { Loaded } from "../ui/states";
import { type Column, Table } from "../ui/table";
import { RelativeTime } from "../ui/time";

type Task = Outputs["tasks"]["list"][number];

const STATUSES = {
  queued: ["Queued", "neutral"],
  running: ["Running", "accent"],
  succeeded: ["Succeeded", "neutral"],
  failed: ["Failed", "danger"],
  undelivered: ["Not delivered", "danger"],
  timed_out: ["Timed out", "danger"],
  cancelled: ["Cancelled", "neutral"],
  lost: ["Lost", "warning"],
} as const;

export function StatusBadge({ status }: Pick<Task, "status">): ReactNode {
  const [label, tone] = STATUSES[status];
  return <Badge tone={tone}>{label}</Badge>;
}

function formatDuration(ms: number): string {
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  return `${Math.round(ms / 60_000)} min`;
}

const COLUMNS: Column<Task>[] = [
  {
    header: "Task",
    className: "w-full max-w-0",
    cell: ({ name, kind, childKey }) => (
      <Link
        href={reviewPath(childKey)}
        prefetch={false}
        className="block truncate font-medium after:absolute after:inset-0"
      >
        {name ?? KIND_NAMES[kind]}
      </Link>
    ),
  },
  {
    header: "Kind",
    className: "whitespace-nowrap text-soft max-sm:hidden",
    cell: ({ kind }) => KIND_NAMES[kind],
  },
  { header: "Status", cell: ({ status }) => <StatusBadge status={status} /> },
  {
    header: "Started",
    className: "whitespace-nowrap text-soft",
    cell: ({ createdAt }) => <RelativeTime time={createdAt} />,
  },
  {
    header: "Took",
    className: "pr-4 text-right whitespace-nowrap text-soft max-sm:hidden",
    cell: ({ createdAt, endedAt }) => endedAt !== null && formatDuration(endedAt - createdAt),
  },
];

export function Tasks(): ReactNode {
  const tasks = useQuery(trpc.tasks.list.queryOptions({ limit: 50 }, LIVE));
  return (
    <Section
      title="Tasks"
      description="The latest cron runs, webhook turns and sub-agents. Each opens its session."
    >
      <Loaded query={tasks}>
        {(rows) =>
          rows.length === 0 ? (
            <Card className="text-sm text-soft">Nothing has run yet.</Card>
          ) : (
            <Table label="Tasks" columns={COLUMNS} rows={rows} rowKey={({ id }) => id} />
          )
        }
      </Loaded>
    </Section>
  );
}
