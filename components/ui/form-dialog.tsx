import type { ReactNode } from "react";
import { Button } from "./button";
import { Dialog, DialogActions } from "./dialog";
import { Form } from "./field";
import { Callout } from "./states";

interface Props {
  title: string;
  description?: ReactNode;
  action: string;
  danger?: boolean;
  /** The mutation that `onSubmit` starts. */
  state: { isPending: boolean; error: { message: string } | null };
  onSubmit: (valueOf: (name: string) => string) => void;
  onClose: () => void;
  children: ReactNode;
}

export function FormDialog({
  action,
  danger,
  state,
  onSubmit,
  children,
  ...dialog
}: Props): ReactNode {
  return (
    <Dialog {...dialog}>
      <Form onSubmit={onSubmit}>
        {children}
        {state.error && <Callout tone="danger">{state.error.message}</Callout>}
        <DialogActions>
          <Button onClick={dialog.onClose}>Cancel</Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} busy={state.isPending}>
            {action}
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}
