import type { ReactNode } from "react";
import { type SessionRow, client } from "../lib/api";
import { t } from "../lib/i18n";
import { titleOf } from "../lib/sessions";
import { useChange } from "../lib/use-change";
import { FormDialog } from "../ui/dialog";
import { Field, Input } from "../ui/field";

interface Props {
  title: string;
  description: string;
  place: (reason: string) => Promise<unknown>;
  onClose: () => void;
}

function HoldDialog({ place, ...dialog }: Props): ReactNode {
  const change = useChange(t("Hold placed. Release it under Admin → Maintenance."), dialog.onClose);
  return (
    <FormDialog
      {...dialog}
      action={t("Place hold")}
      state={change}
      onSubmit={(field) => change.mutate(() => place(field("reason")))}
    >
      <Field label={t("Reason")} hint={t("Only admins see it.")}>
        <Input name="reason" required maxLength={200} autoComplete="off" />
      </Field>
    </FormDialog>
  );
}

/** `binKey` names a thread that is in the bin. */
export function HoldThread(props: {
  session: SessionRow;
  binKey?: string;
  onClose: () => void;
}): ReactNode {
  const { session, binKey, onClose } = props;
  async function place(reason: string): Promise<void> {
    const keys = [binKey ?? session.key];
    const [failure] = (await client.holds.placeOnSessions.mutate({ keys, reason })).failed;
    if (failure) throw new Error(failure.message);
  }
  return (
    <HoldDialog
      title={t("Place a hold on “{session}”?", { session: titleOf(session) })}
      description={t(
        "Nothing of it can then be forgotten, deleted for good or cleaned up, and its owner cannot be erased. Whoever opens it sees that it is on hold.",
      )}
      {...{ place, onClose }}
    />
  );
}

export function HoldPerson(props: {
  person: { username: string };
  onClose: () => void;
}): ReactNode {
  const { username } = props.person;
  return (
    <HoldDialog
      title={t("Place a hold on {username}?", { username })}
      description={t(
        "Nothing of their threads and archives can then be forgotten, deleted for good or cleaned up, and they cannot be erased. They see the hold. It does not cover incognito threads.",
      )}
      place={(reason) => client.holds.placeOnPerson.mutate({ username, reason })}
      onClose={props.onClose}
    />
  );
}
