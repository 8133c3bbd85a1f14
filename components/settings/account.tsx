"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "../lib/api";
import { useMe } from "../shell/me";
import { Page } from "../ui/page";
import { Identities } from "./identities";
import { Password } from "./password";

export function Account(): ReactNode {
  const { username, role } = useMe();
  const byOidc = useQuery(trpc.auth.profile.queryOptions()).data?.signsInBy === "oidc";
  return (
    <Page
      title="Account"
      description={`Signed in as ${username} (${role})${byOidc ? ", by single sign-on" : ""}.`}
    >
      {!byOidc && <Password />}
      <Identities />
    </Page>
  );
}
