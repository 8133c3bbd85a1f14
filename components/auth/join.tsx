"use client";

import { skipToken, useQuery } from "@tanstack/react-query";
import { type ReactNode, useSyncExternalStore } from "react";
import { client } from "../lib/api";
import { ROLES } from "../people/roles";
import { buttonClass } from "../ui/button";
import { AuthLayout } from "../ui/page";
import { Callout, Skeleton } from "../ui/states";
import { AccountForm } from "./account-form";

function onHashChange(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

export function Join(): ReactNode {
  const token = useSyncExternalStore(
    onHashChange,
    () => location.hash.slice(1),
    () => null,
  );
  const invitation = useQuery({
    queryKey: ["invitation", token],
    queryFn: token === null ? skipToken : () => client.invitations.open.query({ token }),
    staleTime: Infinity,
  });

  if (invitation.error) {
    return (
      <AuthLayout title="This invitation does not work">
        <Callout tone="warning">{invitation.error.message}</Callout>
        <a href="/sign-in" className={`${buttonClass()} w-full`}>
          I already have an account
        </a>
      </AuthLayout>
    );
  }
  if (token === null || !invitation.data) {
    return (
      <AuthLayout title="Join Tacet">
        <Skeleton />
      </AuthLayout>
    );
  }
  const { invitedBy, role } = invitation.data;
  const hint = ROLES.find(({ value }) => value === role)?.hint;
  return (
    <AuthLayout
      title="Join Tacet"
      description={`${invitedBy} invited you as ${role === "admin" ? "an" : "a"} ${role}. ${hint}`}
    >
      <AccountForm
        action="Create account"
        create={(account) => client.invitations.accept.mutate({ token, ...account })}
        next="/"
      />
    </AuthLayout>
  );
}
