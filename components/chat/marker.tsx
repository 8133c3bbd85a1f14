import type { ReactNode } from "react";

/** A break in the conversation. */
export function Marker({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="flex items-center gap-3 py-4 text-xs text-soft">
      <span className="h-px flex-1 bg-line" />
      {children}
      <span className="h-px flex-1 bg-line" />
    </div>
  );
}

export const PILL =
  "flex min-h-7 items-center gap-1.5 rounded-full border bg-raised px-3 py-1 hover:border-edge hover:text-ink";
