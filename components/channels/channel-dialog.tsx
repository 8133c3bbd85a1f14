import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useReviewAccess } from "../chat/review-notice";
import { client, trpc } from "../lib/api";
import { language, t } from "../lib/i18n";
import { Button } from "../ui/button";
import { Dialog, DialogActions } from "../ui/dialog";
import { Disclosure } from "../ui/disclosure";
import { Field, Form, Input, Switch } from "../ui/field";
import { FormError } from "../ui/form-error";
import { BotFields, BridgeFields } from "./connection-fields";
import { type Draft, changesOf, newToken } from "./draft";
import { Instructions } from "./instructions";
import { PLATFORMS, canBeTested, nameOf } from "./platforms";
import { REFRESH } from "./refresh";
import { RuleFields } from "./rule-fields";
import { TestResult } from "./test-result";

interface Props {
  before: Draft;
  isNew: boolean;
  onSaved: (draft: Draft) => void;
  onClose: () => void;
}

export function ChannelDialog({ before, isNew, onSaved, onClose }: Props): ReactNode {
  const { type } = before;
  const [draft, setDraft] = useState((): Draft =>
    isNew ? { ...before, language, ...(type === "http" && { token: newToken() }) } : before,
  );
  const isLocked = (useReviewAccess() ?? "open") !== "open";
  const form = { ...changesOf(draft, before), id: draft.id };

  const test = useMutation(trpc.channels.test.mutationOptions());
  const save = useMutation({
    async mutationFn() {
      if (!isNew) return void (await client.channels.update.mutate(form));
      const { wroteDmScope } = await client.channels.add.mutate({ ...form, type });
      if (wroteDmScope) toast(t("Everyone who writes to the bot gets a chat of their own."));
    },
    onMutate: () => test.reset(),
    async onSuccess() {
      await REFRESH.onSettled();
      onSaved(draft);
      onClose();
    },
  });

  function onChange(change: Partial<Draft>): void {
    setDraft((latest) => ({ ...latest, ...change }));
    // Its result was of other settings.
    test.reset();
  }
  function runTest(): void {
    save.reset();
    test.mutate({ ...form, type: isNew ? type : undefined });
  }

  const fields = { draft, onChange, isNew, isLocked };
  const title = isNew
    ? t("Connect {name}", { name: PLATFORMS[type].name })
    : t("Edit {name}", { name: nameOf(before) });
  if (isNew && isLocked && type === "http") {
    return (
      <Dialog title={title} onClose={onClose}>
        <BridgeFields {...fields} />
      </Dialog>
    );
  }
  return (
    <Dialog wide title={title} onClose={onClose}>
      <Form onSubmit={() => save.mutate()}>
        {type !== "http" &&
          (isNew ? (
            <Instructions type={type} />
          ) : (
            <Disclosure summary={t("Setting up the bot on {name}", { name: PLATFORMS[type].name })}>
              <Instructions type={type} />
            </Disclosure>
          ))}
        {isNew && (
          <Field
            label={t("Name")}
            hint={t("Lower-case letters, digits, - and _. It cannot be changed.")}
          >
            <Input
              name="id"
              required
              pattern="[a-z0-9_\-]{1,64}"
              autoComplete="off"
              autoCapitalize="none"
              value={draft.id}
              onChange={({ target }) => onChange({ id: target.value })}
            />
          </Field>
        )}
        {type === "http" ? <BridgeFields {...fields} /> : <BotFields {...fields} type={type} />}
        <RuleFields draft={draft} onChange={onChange} />
        {!isNew && (
          <div className="flex flex-col *:justify-between">
            <Switch checked={draft.enabled} onChange={(enabled) => onChange({ enabled })}>
              {t("Switched on")}
            </Switch>
          </div>
        )}
        {test.data && <TestResult result={test.data} />}
        <FormError error={save.error ?? test.error} />
        <DialogActions>
          {canBeTested(draft) && (
            <Button className="mr-auto" busy={test.isPending} onClick={runTest}>
              {t("Test")}
            </Button>
          )}
          <Button onClick={onClose}>{t("Cancel")}</Button>
          <Button type="submit" variant="primary" busy={save.isPending}>
            {isNew ? t("Connect") : t("Save")}
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}
