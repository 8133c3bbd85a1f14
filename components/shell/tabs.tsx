import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";

interface Props {
  label: string;
  tabs: { href: string; name: string }[];
}

/** Links between sibling screens, for the top bar. */
export function Tabs({ label, tabs }: Props): ReactNode {
  const path = usePathname();
  const current = tabs.findLast(({ href }) => path === href || path.startsWith(`${href}/`));
  return (
    <nav
      aria-label={label}
      className="flex h-full [scrollbar-width:none] items-center gap-0.5 overflow-x-auto px-1"
    >
      {tabs.map((tab) => (
        <Link
          key={tab.href}
          href={tab.href}
          prefetch={false}
          aria-current={tab === current ? "page" : undefined}
          ref={tab === current ? (link) => link?.scrollIntoView({ inline: "nearest" }) : undefined}
          className="rounded-lg px-2.5 py-1.5 text-sm font-medium whitespace-nowrap text-soft hover:text-ink aria-[current]:bg-wash aria-[current]:text-ink"
        >
          {tab.name}
        </Link>
      ))}
    </nav>
  );
}
