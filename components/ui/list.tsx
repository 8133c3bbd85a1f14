import type { ReactNode } from "react";

export function List({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <ul aria-label={label} className="divide-y rounded-xl border bg-raised">
      {children}
    </ul>
  );
}

interface ItemProps {
  lead?: ReactNode;
  title: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function ListItem({ lead, title, actions, children }: ItemProps): ReactNode {
  return (
    <li className="flex items-center gap-3 px-4 py-3 text-sm">
      {lead && <span className="mt-0.5 self-start text-soft">{lead}</span>}
      <div className="min-w-0 flex-1 wrap-anywhere">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1 font-medium">{title}</div>
        {children && <div className="mt-0.5 text-soft">{children}</div>}
      </div>
      {actions && <div className="flex shrink-0 items-center gap-1">{actions}</div>}
    </li>
  );
}
