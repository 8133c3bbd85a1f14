"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useSyncExternalStore } from "react";
import { client } from "../lib/api";
import { ROLE_HINTS } from "../people/roles";
import { Button, buttonClass } from "../ui/button";
import { Field, Form, Input } from "../ui/field";
import { Doorway } from "../ui/page";
import { Callout, Skeleton } from "../ui/states";
import { signInWith } from "./sign-in";

function onHashChange(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

export function Join(): ReactNode {
  const token = useSyncExternalStore(
    onHashChange,
    () => location.hash.slice(1),
    () => "",
  );
  const invitation = useQuery({
    queryKey: ["invitation", token],
    queryFn: () => client.invitations.open.query({ token: location.hash.slice(1) }),
    staleTime: Infinity,
  });
  const join = useMutation({
    async mutationFn(account: { username: string; password: string }) {
      await client.invitations.accept.mutate({ token, ...account });
      await signInWith(account.username, account.password);
      location.replace("/");
    },
  });

  if (invitation.error) {
    return (
      <Doorway title="This invitation does not work">
        <Callout tone="warning">{invitation.error.message}</Callout>
        <a href="/sign-in" className={`${buttonClass()} w-full`}>
          I already have an account
        </a>
      </Doorway>
    );
  }
  if (!invitation.data) {
    return (
      <Doorway title="Join Tacet">
        <Skeleton />
      </Doorway>
    );
  }
  const { invitedBy, role } = invitation.data;
  return (
    <Doorway
      title="Join Tacet"
      description={`${invitedBy} invited you as ${role === "admin" ? "an" : "a"} ${role}. ${ROLE_HINTS[role]}`}
    >
      <Form
        onSubmit={(field) =>
          join.mutate({ username: field("username"), password: field("password") })
        }
      >
        <Field label="Username" hint="Your team sees it, and it cannot be changed.">
          <Input name="username" autoComplete="username" autoCapitalize="none" required autoFocus />
        </Field>
        <Field label="Password" hint="At least 8 characters.">
          <Input name="password" type="password" autoComplete="new-password" required />
        </Field>
        {join.error && <Callout tone="danger">{join.error.message}</Callout>}
        <Button
          type="submit"
          variant="primary"
          busy={join.isPending || join.isSuccess}
          className="w-full"
        >
          Create account
        </Button>
      </Form>
    </Doorway>
  );
}
