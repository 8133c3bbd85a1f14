"use client";

import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { useMe } from "@/components/shell/me";
import { ADMIN_SCREENS } from "@/components/shell/screens";
import { Tabs } from "@/components/shell/tabs";
import { TopBar } from "@/components/shell/top-bar";
import { Empty } from "@/components/ui/states";

export default function AdminLayout({ children }: { children: ReactNode }): ReactNode {
  const { isAdmin } = useMe();
  return (
    <>
      <TopBar>{isAdmin && <Tabs label="Admin" tabs={ADMIN_SCREENS} />}</TopBar>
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
