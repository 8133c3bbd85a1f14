import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { type Outputs, client, queryClient, trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { createUnsaved, useUnsaved } from "../lib/unsaved";
import { useChange } from "../lib/use-change";
import { Button } from "../ui/button";
import { CopyField } from "../ui/copy";
import { FormDialog } from "../ui/dialog";
import { Form } from "../ui/field";
import { FormError } from "../ui/form-error";
import { Card, Section } from "../ui/page";
import { type Draft, ProviderFieldSet, toDraft, toForm } from "./provider-fields";
import { Outcome, useTest } from "./test";

export type Settings = Outputs["signInSetup"]["settings"];

const unsaved = createUnsaved<Partial<Draft>>();

function RemoveDialog({ onClose }: { onClose: () => void }): ReactNode {
  const change = useChange(t("Single sign-on is removed."), onClose);
  return (
    <FormDialog
      danger
      title={t("Remove single sign-on?")}
      description={t(
        "People without a password keep their accounts, and need a reset link to sign in again.",
      )}
      action={t("Remove")}
      state={change}
      onClose={onClose}
      onSubmit={() => change.mutate(() => client.signInSetup.removeProvider.mutate())}
    />
  );
}

export function Provider({ provider, hasProvider, redirectUri }: Settings): ReactNode {
  const changes = useUnsaved(unsaved).provider;
  const draft = { ...toDraft(provider), ...changes };
  const [removing, setRemoving] = useState(false);
  const test = useTest();
  const save = useMutation(
    trpc.signInSetup.saveProvider.mutationOptions({
      gcTime: 0,
      async onSuccess() {
        await queryClient.invalidateQueries();
        unsaved.set("provider", undefined);
        toast(t("Single sign-on is saved."));
      },
    }),
  );
  function change(more: Partial<Draft>): void {
    unsaved.set("provider", { ...changes, ...more });
    test.reset();
    save.reset();
  }

  return (
    <Section
      title={t("Single sign-on")}
      description={t(
        "People sign in through your OpenID Connect provider. An address never opens an account that exists already: its owner links it under Settings.",
      )}
    >
      <Form onSubmit={() => save.mutate(toForm(draft))} className="space-y-3">
        <Card className="space-y-1.5">
          <p className="text-sm font-medium">{t("Give the provider this redirect URI")}</p>
          <CopyField label={t("Redirect URI")} value={redirectUri} />
        </Card>
        <ProviderFieldSet draft={draft} isNew={!hasProvider} onChange={change} />
        {test.result !== undefined && <Outcome result={test.result} />}
        <FormError error={save.error ?? test.error} />
        <div className="flex flex-wrap gap-2">
          <Button type="submit" variant="primary" busy={save.isPending} disabled={!changes}>
            {t("Save")}
          </Button>
          <Button
            busy={test.isStarting}
            onClick={({ currentTarget }) => {
              save.reset();
              if (currentTarget.form?.reportValidity()) test.start(toForm(draft));
            }}
          >
            {t("Test")}
          </Button>
          {hasProvider && (
            <Button variant="danger" onClick={() => setRemoving(true)} className="ml-auto">
              {t("Remove")}
            </Button>
          )}
        </div>
      </Form>
      {removing && <RemoveDialog onClose={() => setRemoving(false)} />}
    </Section>
  );
}
