import { useMutation } from "@tanstack/react-query";
import { Lock } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { type SessionRow, trpc } from "../lib/api";
import { formatTime } from "../lib/format";
import { t } from "../lib/i18n";
import { refreshSession } from "../lib/sessions";
import { Button, buttonClass } from "../ui/button";
import { Field, Form, Textarea } from "../ui/field";
import { FormError } from "../ui/form-error";

function ReasonForm({ session: { key, owner } }: { session: SessionRow }): ReactNode {
  const state = useMutation(
    trpc.sessions.stateReason.mutationOptions({ onSuccess: () => refreshSession(key) }),
  );
  return (
    <Form onSubmit={(valueOf) => state.mutate({ key, reason: valueOf("reason") })}>
      <Field
        label={t("Reason")}
        hint={t(
          "{owner} sees it with your name, and it stays in the audit log. The thread then opens for an hour.",
          { owner },
        )}
      >
        <Textarea name="reason" required maxLength={500} rows={3} />
      </Field>
      <FormError error={state.error} />
      <Button type="submit" variant="primary" busy={state.isPending}>
        {t("Open the thread")}
      </Button>
    </Form>
  );
}

/** Stands in for the messages of a session that `review.access` keeps from this admin. */
export function ReviewLock({ session }: { session: SessionRow }): ReactNode {
  const { locked, owner, model, totalTokens, updatedAt } = session;
  return (
    <div className="min-h-0 flex-1 overflow-y-auto">
      <section aria-label={t("Private thread")} className="mx-auto max-w-md space-y-4 px-4 py-12">
        <Lock className="size-5 text-soft" />
        <h2 className="font-semibold wrap-anywhere">
          {locked === "reason"
            ? t("Say why you need to read {owner}'s thread", { owner })
            : t("You cannot read {owner}'s thread", { owner })}
        </h2>
        <p className="text-sm wrap-anywhere text-soft">
          {t("{totalTokens, number} tokens on {model}, last active {time}.", {
            totalTokens,
            model,
            time: formatTime(updatedAt),
          })}{" "}
          {locked === "off" &&
            t(
              "On this gateway, admins get the figures of a private thread, but not its title or text.",
            )}
        </p>
        {locked === "reason" && <ReasonForm session={session} />}
        <Link href="/admin/sessions" prefetch={false} className={buttonClass({ size: "sm" })}>
          {t("All sessions")}
        </Link>
      </section>
    </div>
  );
}
