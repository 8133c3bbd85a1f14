import type { ReactNode } from "react";

/** The multi-bar rest, which a musician's part shows where it says "tacet". */
export function Logo({ className = "size-6" }: { className?: string }): ReactNode {
  return (
    <svg viewBox="0 0 24 24" className={className} aria-hidden>
      <rect width="24" height="24" rx="6.5" className="fill-accent" />
      <path d="M5 7.5h1.5V10h11V7.5H19v9h-1.5V14h-11v2.5H5z" className="fill-on-accent" />
    </svg>
  );
}
