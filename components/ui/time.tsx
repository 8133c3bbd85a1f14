import { type ReactNode, useEffect, useState } from "react";
import { formatRelative, formatTime } from "../lib/format";

/** "5 minutes ago" or "in 3 hours", kept current. */
export function RelativeTime({ time }: { time: number }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 15_000);
    return () => clearInterval(timer);
  }, []);
  return (
    <time dateTime={new Date(time).toISOString()} title={formatTime(time)}>
      {formatRelative(time, now)}
    </time>
  );
}
