import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { recheckAccess, trpc } from "../lib/api";
import { useMe } from "../shell/me";
import { Button } from "../ui/button";
import { Field, Form, Input } from "../ui/field";
import { FormError } from "../ui/form-error";
import { Card, Section } from "../ui/page";

export function Password(): ReactNode {
  const { username } = useMe();
  const change = useMutation(
    trpc.auth.changePassword.mutationOptions({ onSuccess: recheckAccess }),
  );
  return (
    <Section title="Password" description="Changing it signs you out everywhere, here too.">
      <Card>
        <Form
          onSubmit={(field) =>
            change.mutate({ current: field("current"), password: field("password") })
          }
        >
          <input hidden readOnly autoComplete="username" value={username} />
          <div className="grid gap-4 sm:grid-cols-2">
            <Field label="Current password">
              <Input name="current" type="password" autoComplete="current-password" required />
            </Field>
            <Field label="New password" hint="At least 8 characters.">
              <Input name="password" type="password" autoComplete="new-password" required />
            </Field>
          </div>
          <FormError error={change.error} />
          <Button type="submit" busy={change.isPending}>
            Change password
          </Button>
        </Form>
      </Card>
    </Section>
  );
}
