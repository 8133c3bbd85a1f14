import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { LanguageOptions } from "../settings/language";
import { Field, Options, Select, Switch, Textarea } from "../ui/field";
import type { Draft, FieldsProps } from "./draft";

const DM_POLICIES: Record<Draft["dmPolicy"], string> = {
  pairing: t("People who are approved"),
  allowlist: t("Only listed senders"),
  open: t("Anyone"),
  disabled: t("Nobody"),
};

const GROUP_POLICIES: Record<Draft["groupPolicy"], string> = {
  allowlist: t("Groups that are let in"),
  open: t("Any group"),
  disabled: t("No group"),
};

/** Who may write on a channel. */
export function RuleFields({ draft, onChange }: FieldsProps): ReactNode {
  const { dmPolicy, groupPolicy, allowFrom, requireMention, language } = draft;
  const { available = [language] } = useQuery(trpc.language.get.queryOptions()).data ?? {};
  return (
    <>
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label={t("Direct messages from")}>
          <Select
            value={dmPolicy}
            onChange={({ target }) => onChange({ dmPolicy: target.value as typeof dmPolicy })}
          >
            <Options labels={DM_POLICIES} />
          </Select>
        </Field>
        <Field label={t("Group messages from")}>
          <Select
            value={groupPolicy}
            onChange={({ target }) => onChange({ groupPolicy: target.value as typeof groupPolicy })}
          >
            <Options labels={GROUP_POLICIES} />
          </Select>
        </Field>
      </div>
      {["pairing", "allowlist"].includes(dmPolicy) && (
        <Field
          label={t("Listed senders")}
          hint={t("Their ids on the platform, one to a line. They need no approval.")}
        >
          <Textarea
            name="allowFrom"
            rows={2}
            value={allowFrom}
            onChange={({ target }) => onChange({ allowFrom: target.value })}
          />
        </Field>
      )}
      {groupPolicy !== "disabled" && (
        <div className="flex flex-col *:justify-between">
          <Switch checked={requireMention} onChange={(on) => onChange({ requireMention: on })}>
            {t("In groups, answer only when mentioned")}
          </Switch>
        </div>
      )}
      <Field
        label={t("Language")}
        hint={t(
          "For what Tacet itself says here. In a direct chat, a linked person’s own choice comes first.",
        )}
      >
        <Select
          name="language"
          value={language}
          onChange={({ target }) => onChange({ language: target.value })}
        >
          <LanguageOptions languages={available} />
        </Select>
      </Field>
    </>
  );
}
