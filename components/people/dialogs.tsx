import { type ReactNode, useState } from "react";
import { type Outputs, client } from "../lib/api";
import { t } from "../lib/i18n";
import { useChange } from "../lib/use-change";
import { FormDialog } from "../ui/dialog";
import { Field, Input, Radios } from "../ui/field";
import { NewPasswordFields } from "../ui/password-field";
import { ROLES } from "./roles";

export type Person = Outputs["users"]["list"][number];

export interface PersonDialogProps {
  person: Person;
  onClose: () => void;
}

export function RoleDialog({ person, onClose }: PersonDialogProps): ReactNode {
  const { username } = person;
  const [role, setRole] = useState(person.role);
  const change = useChange(t("Changed the role of {username}.", { username }), onClose);
  return (
    <FormDialog
      title={t("Change the role of {username}", { username })}
      description={t("It applies at once, to their API tokens too.")}
      action={t("Change role")}
      state={change}
      onClose={onClose}
      onSubmit={() => change.mutate(() => client.users.update.mutate({ username, role }))}
    >
      <Radios label={t("Role")} options={ROLES} value={role} onChange={setRole} />
    </FormDialog>
  );
}

export function NameDialog({ person, onClose }: PersonDialogProps): ReactNode {
  const { username } = person;
  const change = useChange(t("Saved the name of {username}.", { username }), onClose);
  return (
    <FormDialog
      title={t("Change the name of {username}", { username })}
      action={t("Save name")}
      state={change}
      onClose={onClose}
      onSubmit={(field) =>
        change.mutate(() =>
          client.users.setDisplayName.mutate({ username, displayName: field("displayName") }),
        )
      }
    >
      <Field label={t("Display name")} hint={t("It is shown beside their username.")}>
        <Input
          name="displayName"
          defaultValue={person.displayName ?? ""}
          autoComplete="off"
          dir="auto"
        />
      </Field>
    </FormDialog>
  );
}

export function LimitDialog({ person, onClose }: PersonDialogProps): ReactNode {
  const { username, used } = person;
  const change = useChange(t("Saved the limit of {username}.", { username }), onClose);
  return (
    <FormDialog
      title={t("Monthly limit for {username}", { username })}
      description={t(
        "They have used {used, number} tokens this month. Past the limit, their new messages are refused.",
        { used },
      )}
      action={t("Save limit")}
      state={change}
      onClose={onClose}
      onSubmit={(field) => {
        const monthlyTokens = field("limit") ? Number(field("limit")) : null;
        change.mutate(() => client.users.setLimit.mutate({ username, monthlyTokens }));
      }}
    >
      <Field
        label={t("Tokens a month")}
        hint={t("Input and output together. Leave it empty for no limit.")}
      >
        <Input
          name="limit"
          type="number"
          min={0}
          placeholder={t("No limit")}
          defaultValue={person.monthlyTokens ?? ""}
        />
      </Field>
    </FormDialog>
  );
}

export function PasswordDialog({ person: { username }, onClose }: PersonDialogProps): ReactNode {
  const change = useChange(t("{username} has a new password.", { username }), onClose);
  return (
    <FormDialog
      title={t("Set a password for {username}", { username })}
      description={t("They are signed out everywhere, and can change it in Settings.")}
      action={t("Set password")}
      state={change}
      onClose={onClose}
      onSubmit={(field) =>
        change.mutate(() => client.users.update.mutate({ username, password: field("password") }))
      }
    >
      <NewPasswordFields />
    </FormDialog>
  );
}

export function DisableDialog({
  person: { username, disabled },
  onClose,
}: PersonDialogProps): ReactNode {
  const action = disabled ? t("Enable") : t("Disable");
  const change = useChange(
    disabled ? t("Enabled {username}.", { username }) : t("Disabled {username}.", { username }),
    onClose,
  );
  return (
    <FormDialog
      title={
        disabled ? t("Enable {username}?", { username }) : t("Disable {username}?", { username })
      }
      description={
        disabled
          ? t("They can sign in again, and their API tokens work again.")
          : t(
              "They are signed out at once and their API tokens stop working. Their threads are kept.",
            )
      }
      action={action}
      danger={!disabled}
      state={change}
      onClose={onClose}
      onSubmit={() =>
        change.mutate(() => client.users.update.mutate({ username, disabled: !disabled }))
      }
    />
  );
}
