import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useRef } from "react";
import { Button } from "../ui/button";
import { Field, Form, Input } from "../ui/field";
import { FormError } from "../ui/form-error";
import { requestSignIn } from "./request-sign-in";

type Account = Record<"username" | "password", string>;

interface Props {
  action: string;
  /** For an account that does not exist yet. */
  create?: (account: Account) => Promise<unknown>;
  /** The path to open once signed in. */
  next: string;
}

export function AccountForm({ action, create, next }: Props): ReactNode {
  // A link makes only one account, so a second try after a failed sign-in only signs in.
  const isCreated = useRef(false);
  const enter = useMutation({
    async mutationFn(account: Account) {
      if (!isCreated.current) await create?.(account);
      isCreated.current = true;
      const { searchParams } = await requestSignIn("callback/credentials", {
        ...account,
        callbackUrl: "/",
      });
      const refusal = searchParams.get("error");
      if (refusal) throw new Error(refusal);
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
      <FormError error={enter.error} />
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
