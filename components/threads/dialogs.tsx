import { useMutation } from "@tanstack/react-query";
import { usePathname, useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { discardDraft } from "../composer/draft";
import { HoldThread } from "../holds/hold-dialog";
import { type SessionRow, trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { cacheSession, reviewPath, threadPath, titleOf } from "../lib/sessions";
import { useMe } from "../shell/me";
import { FormDialog } from "../ui/dialog";
import { Field, Input } from "../ui/field";
import { reportBinned } from "./batch";
import { ExportDialog } from "./export-dialog";
import { KeepDialog } from "./keep-dialog";
import { MoveDialog } from "./move-dialog";
import { ShareDialog } from "./share-dialog";

interface Props {
  session: SessionRow;
  onClose: () => void;
}

function Rename({ session, onClose }: Props): ReactNode {
  const patch = useMutation(trpc.sessions.patch.mutationOptions({ onSuccess: cacheSession }));
  return (
    <FormDialog
      title={t("Rename thread")}
      action={t("Save")}
      state={patch}
      onClose={onClose}
      onSubmit={(field) =>
        patch.mutate({ key: session.key, label: field("label") }, { onSuccess: onClose })
      }
    >
      <Field label={t("Title")}>
        <Input
          name="label"
          defaultValue={titleOf(session)}
          required
          maxLength={200}
          autoComplete="off"
          spellCheck={!session.incognito}
        />
      </Field>
    </FormDialog>
  );
}

/** For those who may end the sharing, and not begin it again. */
function Unshare({ session, onClose }: Props): ReactNode {
  const { key, owner } = session;
  const isOwn = useMe().username === owner;
  const patch = useMutation(trpc.sessions.patch.mutationOptions({ onSuccess: cacheSession }));
  return (
    <FormDialog
      title={t("Unshare “{session}”?", { session: titleOf(session) })}
      description={
        isOwn
          ? t(
              "Only you and admins will be able to open it. As a viewer, you cannot share it again.",
            )
          : t(
              "Only {owner} and admins will be able to open it. You cannot share it again, and {owner} will see that you unshared it.",
              { owner },
            )
      }
      action={t("Unshare")}
      state={patch}
      onClose={onClose}
      onSubmit={() => patch.mutate({ key, visibility: "private" }, { onSuccess: onClose })}
    />
  );
}

function Delete({ session, onClose }: Props): ReactNode {
  const { key, incognito } = session;
  const [router, path] = [useRouter(), usePathname()];
  const remove = useMutation(trpc.sessions.delete.mutationOptions());

  function onSuccess(): void {
    discardDraft(key);
    if (!incognito) reportBinned({ done: [key], failed: [] }, [session]);
    if (path === threadPath(key) && !incognito) router.replace("/");
    if (path === reviewPath(key)) router.replace("/admin/sessions");
    onClose();
  }

  return (
    <FormDialog
      danger
      title={
        incognito
          ? t("End this incognito thread?")
          : t("Delete “{session}”?", { session: titleOf(session) })
      }
      description={
        incognito
          ? t(
              "Its messages and attachments leave the gateway's memory. Nobody can bring them back.",
            )
          : session.onHold
            ? t(
                "It goes to the bin, under Settings, and its reminders end. It is on hold, so it stays there until an admin releases that.",
              )
            : t(
                "It goes to the bin, under Settings, and its reminders end. It can be restored for 30 days, and is then deleted for good.",
              )
      }
      action={incognito ? t("End now") : t("Delete")}
      state={remove}
      onClose={onClose}
      onSubmit={() => remove.mutate({ key, bin: true }, { onSuccess })}
    />
  );
}

const DIALOGS = {
  rename: Rename,
  share: ShareDialog,
  unshare: Unshare,
  move: ({ session, onClose }: Props) => <MoveDialog sessions={[session]} onClose={onClose} />,
  keep: KeepDialog,
  export: ExportDialog,
  hold: HoldThread,
  delete: Delete,
};

export type DialogName = keyof typeof DIALOGS;

export function ThreadDialog({ name, ...props }: Props & { name: DialogName }): ReactNode {
  const Named = DIALOGS[name];
  return <Named {...props} />;
}
