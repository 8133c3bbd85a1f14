import { useMutation } from "@tanstack/react-query";
import { signIn } from "next-auth/react";
import type { ReactNode } from "react";
import { UNREACHABLE } from "../lib/api";
import { Button } from "../ui/button";
import { Field, Form, Input } from "../ui/field";
import { Callout } from "../ui/states";

type Account = Record<"username" | "password", string>;

interface Props {
  action: string;
  /** For an account that does not exist yet. */
  create?: (account: Account) => Promise<unknown>;
  /** The path to open once signed in. */
  next: string;
}

export function AccountForm({ action, create, next }: Props): ReactNode {
  const enter = useMutation({
    async mutationFn(account: Account) {
      await create?.(account);
      const result = await signIn("credentials", { ...account, redirect: false }).catch(() => {});
      if (!result?.ok) throw new Error(result?.error ?? UNREACHABLE);
      // Joined to the origin, so that a crafted link cannot lead to another site.
      location.replace(location.origin + next);
    },
  });
  return (
    <Form
      onSubmit={(field) =>
        enter.mutate({ username: field("username"), password: field("password") })
      }
    >
      <Field label="Username" hint={create && "Your team sees it, and it cannot be changed."}>
        <Input name="username" autoComplete="username" autoCapitalize="none" required autoFocus />
      </Field>
      <Field label="Password" hint={create && "At least 8 characters."}>
        <Input
          name="password"
          type="password"
          autoComplete={create ? "new-password" : "current-password"}
          required
        />
      </Field>
      {enter.error && <Callout tone="danger">{enter.error.message}</Callout>}
      <Button
        type="submit"
        variant="primary"
        busy={enter.isPending || enter.isSuccess}
        className="w-full"
      >
        {action}
      </Button>
    </Form>
  );
}
