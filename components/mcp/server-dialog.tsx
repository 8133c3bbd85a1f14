import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Openness } from "@/server/config/tools";
import { client } from "../lib/api";
import { t } from "../lib/i18n";
import { GranteePicker } from "../people/grantee-picker";
import { FormDialog } from "../ui/dialog";
import { Field, Input, Radios, Switch, type ValueOf } from "../ui/field";
import { OAuthFields, ProgramFields, RemoteFields, programIn, remoteIn } from "./server-fields";
import { POLICIES, type Server, refresh } from "./servers";

const KINDS = [
  {
    value: "remote",
    label: t("Remote server"),
    hint: t("An address that speaks streamable HTTP."),
  },
  { value: "program", label: t("Program"), hint: t("A command that speaks stdio.") },
] as const;

const ADMINS_ONLY: Openness = {
  roles: ["admin"],
  groups: [],
  people: [],
  allowChannels: false,
  allowHooks: false,
};

interface OpennessProps {
  value: Openness;
  usesOAuth: boolean;
  onChange: (change: Partial<Openness>) => void;
}

function OpennessFields({ value, usesOAuth, onChange }: OpennessProps): ReactNode {
  const everyMember = value.roles.includes("member");
  return (
    <fieldset className="space-y-3">
      <legend className="mb-0 text-sm font-medium">{t("Who may use it, besides admins")}</legend>
      <p className="text-xs text-soft">
        {usesOAuth
          ? t("Each has a connection of their own, in their private threads.")
          : t("They share one connection, so each can reach all that the server can.")}
      </p>
      <div className="flex flex-col gap-2.5 *:justify-between **:font-normal!">
        <Switch
          checked={everyMember}
          onChange={(on) => onChange({ roles: on ? ["admin", "member"] : ["admin"] })}
        >
          {t("Every member")}
        </Switch>
        {!usesOAuth && (
          <>
            <Switch
              checked={value.allowChannels}
              onChange={(allowChannels) => onChange({ allowChannels })}
            >
              {t("Anyone who reaches the agent on a chat platform")}
            </Switch>
            <Switch checked={value.allowHooks} onChange={(allowHooks) => onChange({ allowHooks })}>
              {t("Webhooks and heartbeats")}
            </Switch>
          </>
        )}
      </div>
      {!everyMember && (
        <GranteePicker label={t("Groups and people")} value={value} onChange={onChange} />
      )}
    </fieldset>
  );
}

interface Props {
  /** Missing for a new one. */
  server?: Server;
  own: boolean;
  onClose: () => void;
}

export function ServerDialog({ server, own, onClose }: Props): ReactNode {
  const settings = server?.settings ?? undefined;
  const [kind, setKind] = useState<"remote" | "program">(settings?.command ? "program" : "remote");
  const [signsIn, setSignsIn] = useState(Boolean(settings?.oauth));
  const [approval, setApproval] = useState(settings?.approval ?? "writes");
  const [openness, setOpenness] = useState<Openness>(settings ?? ADMINS_ONLY);
  const usesOAuth = kind === "remote" && signsIn;

  const save = useMutation({
    async mutationFn(valueOf: ValueOf) {
      const { roles, groups, people, allowChannels, allowHooks } = openness;
      const form = {
        ...(kind === "program"
          ? programIn(valueOf, settings)
          : remoteIn(valueOf, usesOAuth, settings)),
        ...(!own && { roles, groups, people, allowChannels, allowHooks }),
        approval,
      };
      const { id } =
        server ?? (await client.mcp.add.mutate({ ...form, name: valueOf("name"), own }));
      if (server) await client.mcp.update.mutate({ ...form, id });
      // The card says how this went.
      void client.mcp.test.mutate({ id }).then(refresh, refresh);
      await refresh();
    },
    onSuccess: onClose,
  });

  return (
    <FormDialog
      title={server ? t("Edit {name}", { name: server.name }) : t("Add an MCP server")}
      description={own && t("The agent can send it anything from your private threads.")}
      action={server ? t("Save") : t("Add")}
      state={save}
      onClose={onClose}
      onSubmit={save.mutate}
    >
      {!server && (
        <Field label={t("Name")} hint={t("Its tools' names begin with this.")}>
          <Input name="name" required maxLength={32} autoComplete="off" autoCapitalize="none" />
        </Field>
      )}
      {!server && !own && (
        <Radios label={t("Kind")} options={KINDS} value={kind} onChange={setKind} />
      )}
      {kind === "program" ? (
        <ProgramFields settings={settings} />
      ) : (
        <>
          <RemoteFields settings={settings} />
          <div className="flex flex-col *:justify-between">
            <Switch checked={signsIn} onChange={setSignsIn}>
              {own ? t("Sign in with OAuth") : t("Each person signs in with OAuth")}
            </Switch>
          </div>
          {signsIn && <OAuthFields settings={settings} />}
        </>
      )}
      <Radios label={t("Approval")} options={POLICIES} value={approval} onChange={setApproval} />
      {!own && (
        <OpennessFields
          value={openness}
          usesOAuth={usesOAuth}
          onChange={(change) => setOpenness({ ...openness, ...change })}
        />
      )}
    </FormDialog>
  );
}
