"use client";

import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { client, trpc } from "../lib/api";
import { formatNames } from "../lib/format";
import { t } from "../lib/i18n";
import { useChange } from "../lib/use-change";
import { FormDialog } from "../ui/dialog";
import { Radios, Switch } from "../ui/field";
import { Card, Page, Section } from "../ui/page";
import { Callout, Loaded } from "../ui/states";
import { Provider, type Settings } from "./provider";

const TWO_STEP = [
  { value: "optional", label: t("Optional"), hint: t("People turn it on under Settings.") },
  { value: "admins", label: t("Required of admins"), hint: t("It is optional for everyone else.") },
  {
    value: "everyone",
    label: t("Required of everyone"),
    hint: t("Newcomers set it up as they join."),
  },
] as const;

interface DialogProps extends Settings {
  onClose: () => void;
}

function PasswordsDialog({ passwords, unlinked, onClose }: DialogProps): ReactNode {
  const [on] = useState(!passwords);
  const change = useChange(on ? t("Passwords are on.") : t("Passwords are off."), onClose);
  return (
    <FormDialog
      danger={!on}
      title={on ? t("Switch passwords on?") : t("Switch passwords off?")}
      description={
        on
          ? t("Everyone who has a password can sign in with it again.")
          : t(
              "Only single sign-on will let people in. If it ever fails, run “tacet users allow-passwords” on the gateway's machine.",
            )
      }
      action={on ? t("Switch on") : t("Switch off")}
      state={change}
      onClose={onClose}
      onSubmit={() => change.mutate(() => client.signInSetup.setPasswords.mutate({ on }))}
    >
      {!on && unlinked.length > 0 && (
        <Callout tone="warning">
          {t("Those who have not linked their account will need a reset link: {unlinked}.", {
            unlinked: formatNames(unlinked),
          })}
        </Callout>
      )}
    </FormDialog>
  );
}

function TwoStepDialog({ twoStep, onClose }: Pick<DialogProps, "twoStep" | "onClose">): ReactNode {
  const change = useChange(t("The rule for two-step sign-in is saved."), onClose);
  return (
    <FormDialog
      title={t("Change who needs two-step sign-in?")}
      description={
        twoStep === "optional"
          ? t("Those who have set it up keep it.")
          : t(
              "Those who need it, lack it and have only a password are signed out now. They set it up at their next sign-in.",
            )
      }
      action={t("Change")}
      state={change}
      onClose={onClose}
      onSubmit={() => change.mutate(() => client.signInSetup.setTwoStep.mutate({ twoStep }))}
    />
  );
}

function Passwords(settings: Settings): ReactNode {
  const [switching, setSwitching] = useState(false);
  const [chosen, setChosen] = useState<Settings["twoStep"]>();
  return (
    <Section
      title={t("Passwords")}
      description={t(
        "They can be switched off once a test of single sign-on has signed you in as an admin.",
      )}
    >
      <Card className="space-y-4">
        <Switch
          checked={settings.passwords}
          disabled={!settings.hasProvider}
          onChange={() => setSwitching(true)}
        >
          {t("Let people sign in with a password")}
        </Switch>
        {settings.passwords && (
          <Radios
            label={t("Two-step sign-in, after a password")}
            options={TWO_STEP}
            value={settings.twoStep}
            onChange={setChosen}
          />
        )}
      </Card>
      {switching && <PasswordsDialog {...settings} onClose={() => setSwitching(false)} />}
      {chosen && <TwoStepDialog twoStep={chosen} onClose={() => setChosen(undefined)} />}
    </Section>
  );
}

export function SignInSetup(): ReactNode {
  const settings = useQuery(trpc.signInSetup.settings.queryOptions(undefined, { staleTime: 0 }));
  return (
    <Page title={t("Sign-in")} description={t("How people prove who they are.")}>
      <Loaded query={settings}>
        {(saved) => (
          <div className="max-w-2xl space-y-6">
            <Passwords {...saved} />
            <Provider {...saved} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}
