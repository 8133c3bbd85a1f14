import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";

interface Props {
  label: string;
  tabs: { href: string; name: string }[];
}

/** Links between sibling screens, for the top bar. Their fading end shows that there are more. */
export function Tabs({ label, tabs }: Props): ReactNode {
  const path = usePathname();
  const current = tabs.findLast(({ href }) => path === href || path.startsWith(`${href}/`));
  return (
    <nav
      aria-label={label}
      className="flex h-full [scrollbar-width:none] items-center gap-0.5 overflow-x-auto mask-r-from-[calc(100%-3rem)] pr-12 pl-1"
    >
      {tabs.map((tab) => (
        <Link
          key={tab.href}
          href={tab.href}
          prefetch={false}
          aria-current={tab === current ? "page" : undefined}
          ref={
            tab === current
              ? (link) => link?.scrollIntoView({ block: "nearest", inline: "center" })
              : undefined
          }
          className="shrink-0 rounded-lg px-2.5 py-1.5 text-sm font-medium whitespace-nowrap text-soft hover:text-ink aria-[current]:bg-wash aria-[current]:text-ink"
        >
          {tab.name}
        </Link>
      ))}
    </nav>
  );
}
