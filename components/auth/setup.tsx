"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { client, trpc } from "../lib/api";
import { Button, buttonClass } from "../ui/button";
import { Field, Form, Input } from "../ui/field";
import { Doorway } from "../ui/page";
import { Callout } from "../ui/states";
import { signInWith } from "./sign-in";

const PRIMARY = `${buttonClass({ variant: "primary" })} w-full`;

export function Setup({ token = "" }: { token?: string }): ReactNode {
  const { data } = useQuery(trpc.auth.state.queryOptions(undefined, { staleTime: Infinity }));
  const setup = useMutation({
    async mutationFn(account: { username: string; password: string }) {
      await client.auth.setup.mutate({ token, ...account });
      await signInWith(account.username, account.password);
    },
  });

  if (setup.isSuccess) {
    // Plain links, so that the next page starts out knowing who is signed in.
    return (
      <Doorway
        title="You are the admin"
        description="Next, connect the language model that your team will talk to."
      >
        <a href="/admin/models" className={PRIMARY}>
          Connect a model
        </a>
        <a href="/" className={`${buttonClass()} w-full`}>
          Look around first
        </a>
      </Doorway>
    );
  }
  if (data?.needsSetup === false) {
    return (
      <Doorway title="Tacet is already set up" description="The set-up link works only once.">
        <Link href="/sign-in" className={PRIMARY}>
          Sign in
        </Link>
      </Doorway>
    );
  }
  return (
    <Doorway
      title="Set up Tacet"
      description="Create the first admin. You can invite your team afterwards."
    >
      <Form
        onSubmit={(field) =>
          setup.mutate({ username: field("username"), password: field("password") })
        }
      >
        <Field label="Username">
          <Input name="username" autoComplete="username" autoCapitalize="none" required autoFocus />
        </Field>
        <Field label="Password" hint="At least 8 characters.">
          <Input name="password" type="password" autoComplete="new-password" required />
        </Field>
        {setup.error && <Callout tone="danger">{setup.error.message}</Callout>}
        <Button type="submit" variant="primary" busy={setup.isPending} className="w-full">
          Create admin
        </Button>
      </Form>
    </Doorway>
  );
}
