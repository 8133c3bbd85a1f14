import type { ReactNode } from "react";
import { formatRelative, formatTime } from "../lib/format";
import { useNow } from "../lib/use-now";

/** "5 minutes ago" or "in 3 hours", kept current. */
export function RelativeTime({ time }: { time: number }): ReactNode {
  const now = useNow(15_000);
  return (
    <time dateTime={new Date(time).toISOString()} title={formatTime(time)}>
      {formatRelative(time, now)}
    </time>
  );
}
