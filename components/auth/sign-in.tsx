"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "../lib/api";
import { Doorway } from "../ui/page";
import { Callout } from "../ui/states";
import { AccountForm } from "./account-form";
import { OidcButton } from "./oidc-button";

export function SignIn({ next = "/", error }: { next?: string; error?: string }): ReactNode {
  const path = next.startsWith("/") ? next : "/";
  const { data } = useQuery(trpc.auth.state.queryOptions());
  return (
    <Doorway title="Sign in to Tacet" description="No account yet? Ask an admin to invite you.">
      {data?.needsSetup && (
        <Callout>
          This gateway has no admin yet. Open the set-up link that it printed when it started.
        </Callout>
      )}
      {data?.oidc && <OidcButton name={data.oidc} next={path} error={error} />}
      <AccountForm action="Sign in" next={path} />
    </Doorway>
  );
}
