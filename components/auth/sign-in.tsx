"use client";

import { useQuery } from "@tanstack/react-query";
import { signIn } from "next-auth/react";
import { type ReactNode, useState } from "react";
import { UNREACHABLE, trpc } from "../lib/api";
import { Button } from "../ui/button";
import { Field, Form, Input } from "../ui/field";
import { Doorway } from "../ui/page";
import { Callout } from "../ui/states";
import { OidcButton } from "./oidc-button";

/** Throws the gateway's reason for a refusal. */
export async function signInWith(username: string, password: string): Promise<void> {
  const result = await signIn("credentials", { username, password, redirect: false }).catch(
    () => {},
  );
  if (!result?.ok) throw new Error(result?.error ?? UNREACHABLE);
}

export function SignIn({ next = "/", error }: { next?: string; error?: string }): ReactNode {
  const path = next.startsWith("/") ? next : "/";
  const { data } = useQuery(trpc.auth.state.queryOptions());
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});

  async function submit(field: (name: string) => string): Promise<void> {
    setState({ busy: true });
    try {
      await signInWith(field("username"), field("password"));
      // Joined to the origin, so that a crafted link cannot lead to another site.
      location.replace(location.origin + path);
    } catch (error) {
      setState({ error: (error as Error).message });
    }
  }

  return (
    <Doorway title="Sign in to Tacet" description="No account yet? Ask an admin to invite you.">
      {data?.needsSetup && (
        <Callout>
          This gateway has no admin yet. Open the set-up link that it printed when it started.
        </Callout>
      )}
      {data?.oidc && <OidcButton name={data.oidc} next={path} error={error} />}
      <Form onSubmit={(field) => void submit(field)}>
        <Field label="Username">
          <Input name="username" autoComplete="username" autoCapitalize="none" required autoFocus />
        </Field>
        <Field label="Password">
          <Input name="password" type="password" autoComplete="current-password" required />
        </Field>
        {state.error && <Callout tone="danger">{state.error}</Callout>}
        <Button type="submit" variant="primary" busy={state.busy} className="w-full">
          Sign in
        </Button>
      </Form>
    </Doorway>
  );
}
