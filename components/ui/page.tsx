import clsx from "clsx";
import type { ReactNode } from "react";
import { Logo } from "./logo";

interface Props {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

function Header({ description, actions, children }: Omit<Props, "title">): ReactNode {
  return (
    <div className="flex flex-wrap items-end justify-between gap-3">
      <div>
        {children}
        {description && <p className="max-w-2xl text-sm text-soft">{description}</p>}
      </div>
      {actions && <div className="flex flex-wrap gap-2">{actions}</div>}
    </div>
  );
}

/** A scrolling screen with a heading, below the top bar. */
export function Page({ title, children, ...header }: Props): ReactNode {
  return (
    <div className="relative min-h-0 flex-1 overflow-y-auto">
      <title>{`${title} · Tacet`}</title>
      <div className="mx-auto max-w-5xl space-y-6 px-4 py-6 sm:px-8 sm:py-9">
        <Header {...header}>
          <h1 className="mb-1 text-xl font-semibold tracking-tight">{title}</h1>
        </Header>
        {children}
      </div>
    </div>
  );
}

export function Section({ title, children, ...header }: Props): ReactNode {
  return (
    <section className="space-y-3">
      <Header {...header}>
        <h2 className="font-semibold">{title}</h2>
      </Header>
      {children}
    </section>
  );
}

export function Card(props: { className?: string; children: ReactNode }): ReactNode {
  return <div {...props} className={clsx("rounded-xl border bg-raised p-4", props.className)} />;
}

/** A screen for someone who is not signed in. */
export function AuthLayout({ title, description, children }: Props): ReactNode {
  return (
    <main className="grid min-h-dvh place-items-center bg-panel px-4 pt-8 pb-[12dvh]">
      <title>{title}</title>
      <div className="w-full max-w-sm">
        <Logo className="mx-auto size-11" />
        <h1 className="mt-5 text-center text-xl font-semibold tracking-tight">{title}</h1>
        <p className="mt-1.5 text-center text-sm text-balance text-soft">{description}</p>
        <div className="mt-7 space-y-4 rounded-2xl border bg-raised p-6 shadow-card">
          {children}
        </div>
      </div>
    </main>
  );
}
