"use client";

import type { ReactNode } from "react";
import { useMe } from "../shell/me";
import { Page } from "../ui/page";
import { Password } from "./password";

export function Account(): ReactNode {
  const { username, role } = useMe();
  return (
    <Page title="Account" description={`Signed in as ${username}, with the role ${role}.`}>
      <Password />
    </Page>
  );
}
