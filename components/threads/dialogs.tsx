import { useMutation } from "@tanstack/react-query";
import { usePathname, useRouter } from "next/navigation";
import { type ReactNode, createContext, useState } from "react";
import { type SessionRow, trpc } from "../lib/api";
import { cacheSession, reviewPath, threadPath, titleOf } from "../lib/sessions";
import { Button, buttonClass } from "../ui/button";
import { Confirm, Dialog, DialogActions } from "../ui/dialog";
import { Field, Form, Input } from "../ui/field";
import { Callout } from "../ui/states";

interface Props {
  session: SessionRow;
  onClose: () => void;
}

function Rename({ session, onClose }: Props): ReactNode {
  const patch = useMutation(trpc.sessions.patch.mutationOptions({ onSuccess: cacheSession }));
  return (
    <Dialog title="Rename thread" onClose={onClose}>
      <Form
        onSubmit={(field) =>
          patch.mutate({ key: session.key, label: field("label") }, { onSuccess: onClose })
        }
      >
        <Field label="Title">
          <Input
            name="label"
            defaultValue={titleOf(session)}
            required
            maxLength={200}
            autoComplete="off"
          />
        </Field>
        {patch.error && <Callout tone="danger">{patch.error.message}</Callout>}
        <DialogActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={patch.isPending}>
            Save
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}

const AUDIENCES = [
  { value: "private", name: "Private", hint: "Only you and admins." },
  { value: "team-read", name: "Team can read", hint: "Everyone with an account here." },
  { value: "team", name: "Team can write", hint: "Members can send messages too." },
] as const;

function Share({ session: { key, visibility: was }, onClose }: Props): ReactNode {
  const [visibility, setVisibility] = useState(was);
  const patch = useMutation(trpc.sessions.patch.mutationOptions({ onSuccess: cacheSession }));
  return (
    <Confirm
      title="Share thread"
      action="Save"
      state={patch}
      onClose={onClose}
      onConfirm={() => patch.mutate({ key, visibility }, { onSuccess: onClose })}
    >
      <div role="radiogroup" aria-label="Who can open it" className="space-y-1.5">
        {AUDIENCES.map(({ value, name, hint }) => (
          <label
            key={value}
            className="flex cursor-pointer items-center gap-3 rounded-xl border px-3.5 py-2.5 text-sm has-checked:border-accent"
          >
            <input
              type="radio"
              name="visibility"
              checked={value === visibility}
              onChange={() => setVisibility(value)}
              className="size-4 accent-accent"
            />
            <span>
              <span className="block font-medium">{name}</span>
              <span className="text-soft">{hint}</span>
            </span>
          </label>
        ))}
      </div>
      {visibility !== "private" && (
        <Callout tone="warning">
          The team will see everything since the last reset, including what the agent recalled here
          from your memory, files and other threads.
        </Callout>
      )}
    </Confirm>
  );
}

function Export({ session: { key, incognito }, onClose }: Props): ReactNode {
  const link = (format: string, name: string): ReactNode => (
    <a
      download
      href={`/api/export?${new URLSearchParams({ key, format })}`}
      onClick={onClose}
      className={buttonClass()}
    >
      {name}
    </a>
  );
  return (
    <Dialog
      title="Export thread"
      description="Markdown is for reading. JSONL has every detail and can be imported."
      onClose={onClose}
    >
      {incognito && (
        <Callout tone="warning">This saves the incognito thread to your device.</Callout>
      )}
      <DialogActions>
        {link("jsonl", "JSONL")}
        {link("md", "Markdown")}
      </DialogActions>
    </Dialog>
  );
}

function Delete({ session, onClose }: Props): ReactNode {
  const { key, incognito } = session;
  const [router, path] = [useRouter(), usePathname()];
  const remove = useMutation(trpc.sessions.delete.mutationOptions());

  function onSuccess(): void {
    if (path === threadPath(key) && !incognito) router.replace("/");
    if (path === reviewPath(key)) router.replace("/admin/sessions");
    onClose();
  }

  return (
    <Confirm
      danger
      title={incognito ? "End this incognito thread?" : `Delete “${titleOf(session)}”?`}
      description={
        incognito
          ? "Its messages and attachments leave the gateway's memory. Nobody can bring them back."
          : "It leaves the sidebar and search for good. The gateway keeps an archive file, which its operator can read."
      }
      action={incognito ? "End now" : "Delete"}
      state={remove}
      onClose={onClose}
      onConfirm={() => remove.mutate({ key }, { onSuccess })}
    />
  );
}

const DIALOGS = { rename: Rename, share: Share, export: Export, delete: Delete };

type Name = keyof typeof DIALOGS;

export const OpenDialog = createContext<(name: Name, session: SessionRow) => void>(() => {});

/** Above the lists and menus that ask for a dialog, since those come and go while it is open. */
export function ThreadDialogs({ children }: { children: ReactNode }): ReactNode {
  const [open, setOpen] = useState<{ name: Name; session: SessionRow }>();
  const Open = open && DIALOGS[open.name];
  return (
    <OpenDialog value={(name, session) => setOpen({ name, session })}>
      {children}
      {Open && <Open session={open.session} onClose={() => setOpen(undefined)} />}
    </OpenDialog>
  );
}
