import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

interface Props {
  summary: ReactNode;
  children: ReactNode;
}

/** Renders its content only while open, since that can be megabytes of tool output. */
export function Disclosure({ summary, children }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <div className="text-sm">
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="-ml-1.5 flex h-7 max-w-full items-center gap-2 rounded-lg px-1.5 text-soft hover:bg-wash hover:text-ink"
      >
        {summary}
        <ChevronRight className={clsx("size-3.5 transition-transform", open && "rotate-90")} />
      </button>
      {open && <div className="mt-1 mb-2">{children}</div>}
    </div>
  );
}

export function Verbatim({ label, text }: { label: string; text: string }): ReactNode {
  return (
    <div className="px-3.5 py-2.5">
      <p className="mb-1 text-xs text-soft">{label}</p>
      <pre
        tabIndex={0}
        className="max-h-72 overflow-y-auto text-xs/5 wrap-anywhere whitespace-pre-wrap"
      >
        {text}
      </pre>
    </div>
  );
}
