import clsx from "clsx";
import { X } from "lucide-react";
import { type ComponentProps, type ReactNode, useRef, useState } from "react";
import { t } from "../lib/i18n";
import { useOnDemand } from "../lib/on-demand";
import { Button, IconButton } from "./button";
import { Form, type ValueOf } from "./field";
import { FormError } from "./form-error";
import { overlays, radix } from "./overlays";

interface ModalProps {
  onClose: () => void;
  className: string;
  children: ReactNode;
}

/** Open for as long as it is rendered. Its children include a `ModalTitle`. */
export function Modal({ onClose, className, children }: ModalProps): ReactNode {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  const content = useRef<HTMLDivElement>(null);
  const Radix = useOnDemand(overlays, true, onClose)?.Dialog;
  if (!Radix) return null;
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay
          className="fixed inset-0 z-40 animate-appear bg-black/35"
          // A stray click must not throw away what was typed, or a link that is shown only once.
          onClick={() => content.current?.querySelector("form input") || onClose()}
        />
        <Radix.Content
          ref={content}
          aria-describedby={undefined}
          // Radix would close on the second press of the double click that opened this.
          onInteractOutside={(event) => event.preventDefault()}
          onCloseAutoFocus={() => opener?.focus()}
          className={clsx("fixed z-40 shadow-float outline-none", className)}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export function ModalTitle(props: { className: string; children: ReactNode }): ReactNode {
  const { Title } = radix().Dialog;
  return <Title {...props} />;
}

export const CENTERED =
  "top-3 left-1/2 max-h-[calc(100dvh-1.5rem)] w-[calc(100%-1.5rem)] -translate-x-1/2 rounded-2xl border bg-raised sm:top-[12dvh] sm:max-h-[84dvh]";

interface DialogProps {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  onClose: () => void;
  children?: ReactNode;
}

export function Dialog({ title, description, wide, onClose, children }: DialogProps): ReactNode {
  return (
    <Modal
      onClose={onClose}
      className={clsx(CENTERED, "overflow-y-auto p-5", wide ? "max-w-2xl" : "max-w-md")}
    >
      <ModalTitle className="pr-8 text-base font-semibold wrap-anywhere">{title}</ModalTitle>
      {description && <p className="mt-1 text-sm text-soft">{description}</p>}
      <div className="mt-4 space-y-4">{children}</div>
      <IconButton
        label={t("Close")}
        icon={X}
        onClick={onClose}
        className="absolute top-4 right-3"
      />
    </Modal>
  );
}

export function DialogActions({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex justify-end gap-2 pt-1">{children}</div>;
}

interface FormDialogProps extends DialogProps {
  action: string;
  danger?: boolean;
  /** The mutation that `onSubmit` starts. */
  state: { isPending: boolean; error: { message: string } | null };
  onSubmit: (valueOf: ValueOf) => void;
}

/** Without fields, it asks for a confirmation. */
export function FormDialog(props: FormDialogProps): ReactNode {
  const { action, danger, state, onSubmit, children, ...dialog } = props;
  return (
    <Dialog {...dialog}>
      <Form onSubmit={onSubmit}>
        {children}
        <FormError error={state.error} />
        <DialogActions>
          <Button onClick={dialog.onClose}>{t("Cancel")}</Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} busy={state.isPending}>
            {action}
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}

interface ConfirmButtonProps extends Omit<FormDialogProps, "danger" | "onClose"> {
  button?: ComponentProps<typeof Button>;
}

/** A button that asks before it takes something away. The dialog goes when that thing's row does. */
export function ConfirmButton({
  button = { size: "sm" },
  ...dialog
}: ConfirmButtonProps): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setAsking(true)}>
        {dialog.action}
      </Button>
      {asking && <FormDialog {...dialog} danger onClose={() => setAsking(false)} />}
    </>
  );
}
