import { type ReactNode, useState } from "react";
import type { ProviderFields, ProviderForm } from "@/server/admin/sign-in/edits";
import { t } from "../lib/i18n";
import { linesOf, wordsOf } from "../lib/text";
import { Field, Input, Radios, Select, Textarea } from "../ui/field";
import { Card } from "../ui/page";
import { PasswordField } from "../ui/password-field";
import { PRESETS } from "./presets";

type Lists = "allowedDomains" | "scopes" | "admin" | "member" | "viewer";

/** The form as it is typed, with each list as text. */
export type Draft = Omit<ProviderFields, Lists | "roles"> & Record<Lists | "clientSecret", string>;

export function toDraft({ allowedDomains, scopes, roles, ...rest }: ProviderFields): Draft {
  return {
    ...rest,
    clientSecret: "",
    allowedDomains: allowedDomains.join(", "),
    scopes: rest.issuer ? scopes.join(" ") : "profile",
    admin: roles.admin.join("\n"),
    member: roles.member.join("\n"),
    viewer: roles.viewer.join("\n"),
  };
}

export function toForm({ admin, member, viewer, ...draft }: Draft): ProviderForm {
  return {
    ...draft,
    clientSecret: draft.clientSecret || undefined,
    allowedDomains: wordsOf(draft.allowedDomains).map((domain) => domain.replace(/^@/, "")),
    scopes: wordsOf(draft.scopes),
    roles: { admin: linesOf(admin), member: linesOf(member), viewer: linesOf(viewer) },
  };
}

const TRUST = [
  {
    value: "email_verified",
    label: t("When the provider has verified it"),
    hint: t("By the claim email_verified, as Google and Keycloak send it."),
  },
  {
    value: "xms_edov",
    label: t("When Microsoft has verified its domain"),
    hint: t("By the claim xms_edov, which Entra sends in its place."),
  },
  {
    value: "always",
    label: t("Always"),
    hint: t(
      "For a provider that you run, such as Authentik, where people cannot choose their address.",
    ),
  },
] as const;

const ROLE_LISTS = [
  ["admin", t("Values that make an admin")],
  ["member", t("Values that make a member")],
  ["viewer", t("Values that make a viewer")],
] as const;

interface Props {
  draft: Draft;
  isNew: boolean;
  onChange: (change: Partial<Draft>) => void;
}

export function ProviderFieldSet({ draft, isNew, onChange }: Props): ReactNode {
  const [presetIndex, setPresetIndex] = useState(0);
  const preset = isNew ? PRESETS[presetIndex] : undefined;
  const bind = (name: keyof Draft) => ({
    name,
    value: draft[name],
    spellCheck: false,
    autoComplete: "off",
    onChange: ({ target }: { target: { value: string } }) => onChange({ [name]: target.value }),
  });
  function choosePreset(index: number): void {
    setPresetIndex(index);
    onChange({ ...PRESETS[index]?.fields });
  }

  return (
    <>
      <Card className="space-y-4">
        {preset && (
          <Field label={t("Provider")} hint={preset.hint}>
            <Select value={presetIndex} onChange={({ target }) => choosePreset(+target.value)}>
              {PRESETS.map(({ label }, index) => (
                <option key={label} value={index}>
                  {label}
                </option>
              ))}
            </Select>
          </Field>
        )}
        <Field label={t("Issuer")}>
          <Input {...bind("issuer")} placeholder={preset?.issuer} required />
        </Field>
        <div className="grid gap-4 sm:grid-cols-2">
          <Field label={t("Client ID")}>
            <Input {...bind("clientId")} required />
          </Field>
          <PasswordField
            {...bind("clientSecret")}
            label={t("Client secret")}
            hint={!isNew && t("A secret is stored. Leave this empty to keep it.")}
            autoComplete="new-password"
            required={isNew}
          />
          <Field label={t("Name on the button")}>
            <Input {...bind("name")} maxLength={64} />
          </Field>
          <Field label={t("More scopes")} hint={t("The scope profile brings people's names.")}>
            <Input {...bind("scopes")} />
          </Field>
        </div>
      </Card>
      <Card className="space-y-4">
        <Radios
          label={t("Trust an email address")}
          options={TRUST}
          value={draft.emailTrust}
          onChange={(emailTrust) => onChange({ emailTrust })}
        />
        <Field
          label={t("Allowed domains")}
          hint={t("Left empty, anyone whom the provider knows can join.")}
        >
          <Input {...bind("allowedDomains")} placeholder="example.com" />
        </Field>
      </Card>
      <Card className="space-y-4">
        <div className="grid gap-4 sm:grid-cols-2">
          <Field
            label={t("Groups claim")}
            hint={t("Each sign-in puts people in the groups that it names.")}
          >
            <Input {...bind("groupsClaim")} />
          </Field>
          <Field
            label={t("Roles claim")}
            hint={t("Each sign-in sets the role by it, an admin's too.")}
          >
            <Input {...bind("rolesClaim")} />
          </Field>
        </div>
        {draft.rolesClaim && (
          <div className="grid gap-4 sm:grid-cols-3">
            {ROLE_LISTS.map(([role, label]) => (
              <Field key={role} label={label}>
                <Textarea {...bind(role)} rows={2} placeholder={t("One on each line")} />
              </Field>
            ))}
          </div>
        )}
        <Field label={draft.rolesClaim ? t("Role of everyone else") : t("Role of newcomers")}>
          <Select {...bind("role")}>
            <option value="member">{t("Member")}</option>
            <option value="viewer">{t("Viewer")}</option>
          </Select>
        </Field>
      </Card>
    </>
  );
}
