import { useMutation } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useState } from "react";
import { describeRefusal, providerUrl } from "../auth/oidc";
import { client, queryClient, trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { FormDialog } from "../ui/dialog";
import { List, ListItem } from "../ui/list";
import { Section } from "../ui/page";
import { PasswordField } from "../ui/password-field";
import { Callout } from "../ui/states";

interface DialogProps {
  name: string;
  onClose: () => void;
}

function LinkDialog({ name, onClose }: DialogProps): ReactNode {
  const link = useMutation({
    async mutationFn(password: string) {
      await client.auth.beginLink.mutate({ password });
      location.assign(await providerUrl({ next: "/settings", purpose: "link", choose: true }));
    },
  });
  return (
    <FormDialog
      title={t("Link to {name}", { name })}
      description={t("You sign in there next. From then on, that identity opens this account.")}
      action={t("Continue")}
      state={link}
      onClose={onClose}
      onSubmit={(field) => link.mutate(field("password"))}
    >
      <PasswordField label={t("Your password")} name="password" autoComplete="current-password" />
    </FormDialog>
  );
}

function UnlinkDialog({ name, onClose }: DialogProps): ReactNode {
  const unlink = useMutation(
    trpc.auth.unlink.mutationOptions({
      onSuccess() {
        onClose();
        return queryClient.invalidateQueries(trpc.auth.profile.queryFilter());
      },
    }),
  );
  return (
    <FormDialog
      danger
      title={t("Unlink from {name}?", { name })}
      description={t("Only your password will open this account.")}
      action={t("Unlink")}
      state={unlink}
      onClose={onClose}
      onSubmit={() => unlink.mutate()}
    />
  );
}

interface Props {
  name: string;
  linked: boolean;
  mayUnlink: boolean;
}

export function SingleSignOn({ name, linked, mayUnlink }: Props): ReactNode {
  const code = useSearchParams().get("error");
  const [asking, setAsking] = useState(false);
  const Ask = linked ? UnlinkDialog : LinkDialog;
  return (
    <Section
      title={t("Single sign-on")}
      description={t("Link your account, and sign in through your team's identity provider.")}
    >
      {code && !linked && <Callout tone="danger">{describeRefusal(code)}</Callout>}
      <List label={t("Single sign-on")}>
        <ListItem
          lead={<KeyRound />}
          title={
            <>
              {name}{" "}
              {linked ? (
                <Badge tone="accent">{t("Linked")}</Badge>
              ) : (
                <Badge>{t("Not linked")}</Badge>
              )}
            </>
          }
          actions={
            (!linked || mayUnlink) && (
              <Button size="sm" onClick={() => setAsking(true)}>
                {linked ? t("Unlink") : t("Link it")}
              </Button>
            )
          }
        />
      </List>
      {asking && <Ask name={name} onClose={() => setAsking(false)} />}
    </Section>
  );
}
