import clsx from "clsx";
import type { ReactNode } from "react";
import { Card } from "./page";

export function Stat(props: { label: string; value: string; children?: ReactNode }): ReactNode {
  return (
    <Card className="min-w-0">
      <p className="text-xs font-medium text-soft">{props.label}</p>
      <p className="mt-1 truncate text-2xl font-semibold tracking-tight tabular-nums">
        {props.value}
      </p>
      {props.children && <div className="mt-1 text-xs text-soft">{props.children}</div>}
    </Card>
  );
}

/** Short facts side by side, each under its name. */
export function Facts({ facts }: { facts: Record<string, string> }): ReactNode {
  return (
    <dl className="grid grid-cols-2 gap-4 sm:auto-cols-fr sm:grid-flow-col sm:grid-cols-none">
      {Object.entries(facts).map(([name, value]) => (
        <div key={name}>
          <dt className="text-xs text-soft">{name}</dt>
          <dd className="mt-0.5 text-sm font-medium wrap-anywhere tabular-nums">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A share of a whole, beside the figures that say the same. */
export function Meter({ share, alarm }: { share: number; alarm?: boolean }): ReactNode {
  return (
    <span aria-hidden className="mt-1.5 block h-1 overflow-hidden rounded-full bg-wash">
      <span
        className={clsx("block h-full rounded-full", alarm ? "bg-danger" : "bg-accent")}
        style={{ width: `${Math.min(1, share) * 100}%` }}
      />
    </span>
  );
}
