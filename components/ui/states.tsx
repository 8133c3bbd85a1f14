import clsx from "clsx";
import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../lib/i18n";
import { Button, type Look } from "./button";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, action, children }: EmptyProps): ReactNode {
  return (
    <div className="m-auto flex max-w-sm flex-col items-center px-4 py-14 text-center">
      <span className="mb-4 rounded-xl border bg-raised p-2.5 text-soft shadow-card">
        <Icon className="size-5" />
      </span>
      <h2 className="font-semibold">{title}</h2>
      {children && <p className="mt-1 text-sm text-pretty text-soft">{children}</p>}
      {action && <div className="mt-5">{action}</div>}
    </div>
  );
}

export function Skeleton({ rows = 4 }: { rows?: number }): ReactNode {
  return (
    <div role="status" aria-label={t("Loading")} className="animate-pulse space-y-4 p-3">
      {Array.from({ length: rows }, (_, row) => (
        <div
          key={row}
          className="h-4 rounded-md bg-wash"
          style={{ width: `${90 - ((row * 23) % 45)}%` }}
        />
      ))}
    </div>
  );
}

export interface Query<T> {
  data: T | undefined;
  error: { message: string } | null;
  refetch: () => unknown;
}

export function Failure({ error, refetch }: Omit<Query<unknown>, "data">): ReactNode {
  const action = <Button onClick={() => void refetch()}>{t("Try again")}</Button>;
  return (
    <Empty icon={CircleAlert} title={t("This did not load")} action={action}>
      {error?.message}
    </Empty>
  );
}

/** A query's data, or its loading or error state. */
export function Loaded<T>(props: { query: Query<T>; children: (data: T) => ReactNode }): ReactNode {
  const { data, error, refetch } = props.query;
  if (data !== undefined) return props.children(data);
  return error ? <Failure error={error} refetch={refetch} /> : <Skeleton />;
}

interface Pages {
  data?: { pages: unknown[] };
  hasNextPage: boolean;
  isError: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage: (options: { cancelRefetch: boolean }) => Promise<Pages>;
}

/** It waits for a refresh that is under way. To cancel that would leave the first pages stale. */
async function fetchMore(list: Pages): Promise<void> {
  const after = await list.fetchNextPage({ cancelRefetch: false });
  const hasGrown = after.data?.pages.length !== list.data?.pages.length;
  if (!hasGrown && after.hasNextPage && !after.isError) await fetchMore(list);
}

export function ShowMore(props: { list: Pages; label?: string } & Look): ReactNode {
  const { list, label = t("Show older"), ...look } = props;
  return (
    list.hasNextPage && (
      <Button {...look} busy={list.isFetchingNextPage} onClick={() => void fetchMore(list)}>
        {label}
      </Button>
    )
  );
}

const CALLOUTS = {
  info: [Info, "bg-wash [&>svg]:text-soft"],
  success: [CircleCheck, "bg-accent/8 [&>svg]:text-accent"],
  warning: [TriangleAlert, "bg-warning/10 [&>svg]:text-warning"],
  danger: [CircleAlert, "bg-danger/8 [&>svg]:text-danger"],
} as const;

interface CalloutProps {
  tone?: keyof typeof CALLOUTS;
  action?: ReactNode;
  children: ReactNode;
}

export function Callout({ tone = "info", action, children }: CalloutProps): ReactNode {
  const [Icon, look] = CALLOUTS[tone];
  return (
    <div
      role={tone === "danger" ? "alert" : "status"}
      className={clsx("flex gap-2.5 rounded-xl px-3 py-2.5 text-sm", look)}
    >
      <Icon className="mt-0.5" />
      <div className="min-w-0 flex-1 wrap-anywhere [&_a]:font-medium [&_a]:underline">
        {children}
      </div>
      {action && <div className="-my-1">{action}</div>}
    </div>
  );
}
