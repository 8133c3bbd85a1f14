import type { ReactNode } from "react";
import { t } from "../lib/i18n";
import { FormDialog } from "./dialog";
import { Loaded, type Query } from "./states";

interface Props<T> {
  name: string;
  description: string;
  dependents: Query<T> & { isPending: boolean };
  state: { isPending: boolean; error: { message: string } | null };
  onSubmit: () => void;
  onClose: () => void;
  children: (dependents: T) => ReactNode;
}

/** Asks before something is removed, and waits until it has shown what depends on it. */
export function RemoveDialog<T>({
  name,
  dependents,
  state,
  children,
  ...dialog
}: Props<T>): ReactNode {
  return (
    <FormDialog
      {...dialog}
      danger
      title={t("Remove {name}?", { name })}
      action={t("Remove")}
      state={{ isPending: state.isPending || dependents.isPending, error: state.error }}
    >
      <Loaded query={dependents}>{children}</Loaded>
    </FormDialog>
  );
}
