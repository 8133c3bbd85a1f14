import { type ReactNode, useState } from "react";
import type { ServerForm } from "@/server/admin/mcp/edits";
import { formatNames } from "../lib/format";
import { t } from "../lib/i18n";
import { linesOf } from "../lib/text";
import { Button } from "../ui/button";
import { Field, Input, Textarea, type ValueOf } from "../ui/field";
import { type Settings, pairsOf } from "./servers";

const PLAIN = { autoComplete: "off", autoCapitalize: "none", spellCheck: false } as const;

const EXAMPLE = { command: "npx", args: "-y\n@modelcontextprotocol/server-filesystem\n/srv/docs" };

interface SecretsProps {
  name: "env" | "headers";
  label: string;
  example: string;
  /** The names of those that are stored. Their values never come back to a browser. */
  stored?: string[];
}

function Secrets({ name, label, example, stored = [] }: SecretsProps): ReactNode {
  const [replacing, setReplacing] = useState(stored.length === 0);
  if (!replacing) {
    return (
      <div className="flex items-center gap-3 text-sm">
        <p className="min-w-0 flex-1 wrap-anywhere">
          <span className="block font-medium">{label}</span>
          <span className="text-soft">{formatNames(stored)}</span>
        </p>
        <Button size="sm" onClick={() => setReplacing(true)}>
          {t("Replace")}
        </Button>
      </div>
    );
  }
  return (
    <Field label={label} hint={t("Optional, one to a line. The values are never shown again.")}>
      <input type="hidden" name={`${name}Given`} value="yes" />
      <Textarea name={name} rows={2} placeholder={example} className="font-mono" {...PLAIN} />
    </Field>
  );
}

export function ProgramFields({ settings }: { settings?: Settings }): ReactNode {
  return (
    <>
      <Field
        label={t("Command")}
        hint={t("It runs on the gateway's machine, with the gateway's rights.")}
      >
        <Input
          name="command"
          required
          defaultValue={settings?.command}
          placeholder={EXAMPLE.command}
          {...PLAIN}
        />
      </Field>
      <Field label={t("Arguments")} hint={t("One to a line, without quotes.")}>
        <Textarea
          name="args"
          rows={3}
          defaultValue={settings?.args.join("\n")}
          placeholder={EXAMPLE.args}
          className="font-mono"
          {...PLAIN}
        />
      </Field>
      <Secrets name="env" label={t("Variables")} example="API_KEY=…" stored={settings?.env} />
    </>
  );
}

export function RemoteFields({ settings }: { settings?: Settings }): ReactNode {
  return (
    <>
      <Field label={t("Address")}>
        <Input
          name="url"
          required
          inputMode="url"
          defaultValue={settings?.url}
          placeholder="https://mcp.example.com/mcp"
          {...PLAIN}
        />
      </Field>
      <Secrets
        name="headers"
        label={t("Headers")}
        example="Authorization: Bearer …"
        stored={settings?.headers}
      />
    </>
  );
}

/** Most servers need none of this, so it starts folded. */
export function OAuthFields({ settings }: { settings?: Settings }): ReactNode {
  const { clientId, scope, hasSecret } = settings?.oauth ?? {};
  const [open, setOpen] = useState(Boolean(clientId ?? scope));
  if (!open) {
    return (
      <Button size="sm" onClick={() => setOpen(true)}>
        {t("Enter a client ID or scope")}
      </Button>
    );
  }
  return (
    <>
      <Field
        label={t("Client ID")}
        hint={t(
          "Only if the server takes no new clients. Register {origin}/settings/connections as its redirect address.",
          { origin: location.origin },
        )}
      >
        <Input name="clientId" defaultValue={clientId} {...PLAIN} />
      </Field>
      <Field
        label={t("Client secret")}
        hint={hasSecret && t("Leave it empty to keep the stored one.")}
      >
        <Input name="clientSecret" type="password" autoComplete="new-password" />
      </Field>
      <Field label={t("Scope")} hint={t("By default, what the server asks for.")}>
        <Input name="scope" defaultValue={scope} {...PLAIN} />
      </Field>
    </>
  );
}

const secretsIn = (valueOf: ValueOf, name: string, separator: string, label: string) =>
  valueOf(`${name}Given`) ? pairsOf(valueOf(name), separator, label) : undefined;

export const programIn = (valueOf: ValueOf, settings?: Settings): ServerForm => ({
  command: valueOf("command"),
  // Arguments from the file can be empty or have spaces at their ends, which this field would lose.
  args: valueOf("args") === settings?.args.join("\n") ? undefined : linesOf(valueOf("args")),
  env: secretsIn(valueOf, "env", "=", t("Variables")),
});

export function remoteIn(valueOf: ValueOf, usesOAuth: boolean, settings?: Settings): ServerForm {
  const [url, clientId] = [valueOf("url"), valueOf("clientId")];
  const clientSecret = clientId ? valueOf("clientSecret") || undefined : "";
  return {
    // An address from the file can name a variable, and is then no URL as it is written.
    url: url === settings?.url ? undefined : url,
    headers: secretsIn(valueOf, "headers", ":", t("Headers")),
    oauth: usesOAuth ? { clientId, clientSecret, scope: valueOf("scope") } : null,
  };
}
