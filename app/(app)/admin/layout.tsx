"use client";

import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { useMe } from "@/components/shell/me";
import { Tabs } from "@/components/shell/tabs";
import { TopBar } from "@/components/shell/top-bar";
import { Empty } from "@/components/ui/states";

const SCREENS = [
  { href: "/admin", name: "Overview" },
  { href: "/admin/sessions", name: "Sessions" },
  { href: "/admin/people", name: "People" },
  { href: "/admin/models", name: "Models" },
  { href: "/admin/channels", name: "Channels" },
  { href: "/admin/automation", name: "Automation" },
  { href: "/admin/usage", name: "Usage" },
  { href: "/admin/maintenance", name: "Maintenance" },
  { href: "/admin/audit", name: "Audit log" },
];

export default function AdminLayout({ children }: { children: ReactNode }): ReactNode {
  const { isAdmin } = useMe();
  return (
    <>
      <TopBar>{isAdmin && <Tabs label="Admin" tabs={SCREENS} />}</TopBar>
      {isAdmin ? (
        children
      ) : (
        <Empty icon={Lock} title="Only admins can open this">
          <title>Tacet</title>
          Ask an admin if you need something from here.
        </Empty>
      )}
    </>
  );
}
