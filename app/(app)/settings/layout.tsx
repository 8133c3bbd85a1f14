"use client";

import type { ReactNode } from "react";
import { Tabs } from "@/components/shell/tabs";
import { TopBar } from "@/components/shell/top-bar";

const SCREENS = [
  { href: "/settings", name: "Account" },
  { href: "/settings/memory", name: "Memory" },
  { href: "/settings/tokens", name: "API tokens" },
  { href: "/settings/usage", name: "Usage" },
  { href: "/settings/privacy", name: "Privacy" },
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
