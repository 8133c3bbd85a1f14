import type { ReactNode } from "react";

export const percentOf = (used: number, total: number): number => Math.round((used / total) * 100);

export function Ring({ percent }: { percent: number }): ReactNode {
  return (
    <svg
      viewBox="0 0 16 16"
      aria-hidden
      className="size-4 shrink-0 -rotate-90 fill-none stroke-[2.5]"
    >
      <circle cx="8" cy="8" r="6.5" className="stroke-edge/60" />
      <circle
        cx="8"
        cy="8"
        r="6.5"
        pathLength="100"
        strokeDasharray={`${percent} 100`}
        className={percent >= 80 ? "stroke-warning" : "stroke-accent"}
      />
    </svg>
  );
}
