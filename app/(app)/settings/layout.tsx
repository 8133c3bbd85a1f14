"use client";

import type { ReactNode } from "react";
import { Tabs } from "@/components/shell/tabs";
import { TopBar } from "@/components/shell/top-bar";

const SCREENS = [
  { href: "/settings", name: "Account" },
  { href: "/settings/memory", name: "Memory" },
];

export default function SettingsLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <>
      <TopBar>
        <Tabs label="Settings" tabs={SCREENS} />
      </TopBar>
      {children}
    </>
  );
}
