import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { client, trpc } from "../lib/api";
import { formatTime } from "../lib/format";
import { t } from "../lib/i18n";
import { useChange } from "../lib/use-change";
import { TokenList } from "../settings/tokens";
import { Dialog, FormDialog } from "../ui/dialog";
import { SecretDialog } from "../ui/secret-dialog";
import { Loaded } from "../ui/states";
import type { PersonDialogProps } from "./dialogs";

export function ResetLinkDialog({ person: { username }, onClose }: PersonDialogProps): ReactNode {
  const create = useMutation(trpc.resetLinks.create.mutationOptions({ gcTime: 0 }));
  if (create.data) {
    const { url, path, expiresAt } = create.data;
    return (
      <SecretDialog
        title={t("Send this link to {username}", { username })}
        description={t("It works once, until {time}, and is not shown again.", {
          time: formatTime(expiresAt),
        })}
        label={t("Reset link")}
        value={url ?? location.origin + path}
        onClose={onClose}
      />
    );
  }
  return (
    <FormDialog
      title={t("Make a reset link for {username}?", { username })}
      description={t(
        "With it they choose a new password, even if they are locked out, or link single sign-on. An earlier link stops working.",
      )}
      action={t("Create link")}
      state={create}
      onClose={onClose}
      onSubmit={() => create.mutate({ username })}
    />
  );
}

export function ResetTwoStepDialog({
  person: { username },
  onClose,
}: PersonDialogProps): ReactNode {
  const change = useChange(t("Two-step sign-in is off for {username}.", { username }), onClose);
  return (
    <FormDialog
      danger
      title={t("Reset two-step sign-in for {username}?", { username })}
      description={t(
        "Their app and recovery codes stop working, and their password alone lets them in to set it up again. Make sure that it is they who ask.",
      )}
      action={t("Reset // verb")}
      state={change}
      onClose={onClose}
      onSubmit={() => change.mutate(() => client.twoStep.reset.mutate({ username }))}
    />
  );
}

export function TokensDialog({ person: { username }, onClose }: PersonDialogProps): ReactNode {
  const list = useQuery(
    trpc.tokens.list.queryOptions(
      { everyone: true },
      { staleTime: 0, select: (all) => all.filter((token) => token.username === username) },
    ),
  );
  return (
    <Dialog wide title={t("API tokens of {username}", { username })} onClose={onClose}>
      <Loaded query={list}>
        {(tokens) =>
          tokens.length > 0 ? (
            <TokenList tokens={tokens} />
          ) : (
            <p className="text-sm text-soft">{t("They have no tokens.")}</p>
          )
        }
      </Loaded>
    </Dialog>
  );
}
