import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type Outputs, client, trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { warnOfPending } from "../lib/pending-removal";
import { useChange } from "../lib/use-change";
import { Dialog, FormDialog } from "../ui/dialog";
import { Field, Input, Select } from "../ui/field";
import { Callout, Loaded } from "../ui/states";
import type { PersonDialogProps } from "./dialogs";

interface SharedProps {
  username: string;
  preview: Outputs["users"]["previewErase"];
  heir: string;
  onChange: (heir: string) => void;
}

/** What the team would lose, and the choice of who keeps it. */
function Shared({ username, preview, heir, onChange }: SharedProps): ReactNode {
  const { sharedThreads, teammateMessages, otherSharedSessions } = preview;
  const heirs = useQuery(trpc.users.list.queryOptions()).data?.filter(
    (each) => each.username !== username && !each.disabled && each.role !== "viewer",
  );
  return (
    <>
      {sharedThreads > 0 && (
        <>
          <Callout tone={heir ? "info" : "warning"}>
            {t(
              "{username} owns {sharedThreads, plural, one {# shared thread} other {# shared threads}}, with {teammateMessages, plural, one {# message} other {# messages}} by teammates.",
              { username, sharedThreads, teammateMessages },
            )}{" "}
            {heir
              ? t(
                  "{heir} gets what the team can see there now, and the files. Earlier transcripts are erased.",
                  { heir },
                )
              : t("Unless you hand them over, these are erased too.")}
          </Callout>
          <Field label={t("Hand their shared threads to")}>
            <Select value={heir} onChange={({ target }) => onChange(target.value)}>
              <option value="">{t("Nobody: erase them")}</option>
              {heirs?.map(({ username }) => (
                <option key={username}>{username}</option>
              ))}
            </Select>
          </Field>
        </>
      )}
      {otherSharedSessions > 0 && (
        <Callout tone="warning">
          {t(
            "The team also loses {count, plural, one {# shared session} other {# shared sessions}}. Direct chats, API sessions and sub-agents cannot be handed over.",
            { count: otherSharedSessions },
          )}
        </Callout>
      )}
    </>
  );
}

export function EraseDialog({ person: { username }, onClose }: PersonDialogProps): ReactNode {
  // Static, or it would be asked again once the person is gone.
  const preview = useQuery(
    trpc.users.previewErase.queryOptions({ username }, { gcTime: 0, staleTime: "static" }),
  );
  const [heir, setHeir] = useState("");
  const [mistake, setMistake] = useState<Error | null>(null);
  const change = useChange(
    heir
      ? t("Erased {username}. Their shared threads are now {heir}'s.", { username, heir })
      : t("Erased {username}.", { username }),
    onClose,
  );

  function erase(typed: string): void {
    if (typed !== username)
      return setMistake(new Error(t("Type {username} to go on.", { username })));
    if (!preview.data) return setMistake(new Error(t("Their shared threads are not counted yet.")));
    setMistake(null);
    change.mutate(async () => {
      const erased = await client.users.erase.mutate({ username, handOverTo: heir || undefined });
      warnOfPending(erased);
    });
  }

  if (preview.data?.hold) {
    return (
      <Dialog title={t("Erase {username}?", { username })} onClose={onClose}>
        <Callout tone="warning">{preview.data.hold}</Callout>
      </Dialog>
    );
  }
  return (
    <FormDialog
      title={t("Erase {username}?", { username })}
      description={t(
        "This removes their account, threads, archives, memory, tokens and chat identities. It cannot be undone. The audit log, and what they wrote in other people's threads, stay.",
      )}
      action={t("Erase for good")}
      danger
      state={{ isPending: change.isPending, error: mistake ?? change.error }}
      onClose={onClose}
      onSubmit={(field) => erase(field("name").trim())}
    >
      <Loaded query={preview}>
        {(data) => <Shared username={username} preview={data} heir={heir} onChange={setHeir} />}
      </Loaded>
      <Field label={t("Type their username to confirm")}>
        <Input name="name" autoComplete="off" autoCapitalize="none" required />
      </Field>
    </FormDialog>
  );
}
