import { useMutation } from "@tanstack/react-query";
import { Archive, ArchiveRestore, FolderInput, Trash, X } from "lucide-react";
import { usePathname, useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { discardDraft } from "../composer/draft";
import { type SessionRow, client, showError, trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { threadPath, titleOf } from "../lib/sessions";
import { IconButton } from "../ui/button";
import { FormDialog } from "../ui/dialog";
import { reportBatch, reportBinned } from "./batch";
import { MoveDialog } from "./move-dialog";
import { mayDelete } from "./selection";

const keysOf = (sessions: SessionRow[]): string[] => sessions.map(({ key }) => key);

interface DeleteProps {
  sessions: SessionRow[];
  /** How many of the selected are not the viewer's to delete. */
  spared: number;
  onDone: () => void;
  onClose: () => void;
}

export function DeleteMany({ sessions, spared, onDone, onClose }: DeleteProps): ReactNode {
  const [router, path] = [useRouter(), usePathname()];
  const remove = useMutation(
    trpc.sessions.deleteMany.mutationOptions({
      onSuccess(result) {
        for (const key of result.done) discardDraft(key);
        if (result.done.some((key) => path === threadPath(key))) router.replace("/");
        reportBinned(result, sessions);
        onDone();
      },
    }),
  );
  const notes = [
    sessions.some(({ incognito }) => !incognito) &&
      t(
        "They go to the bin, under Settings, and their reminders end. They can be restored for 30 days, and are then deleted for good.",
      ),
    sessions.some(({ onHold }) => onHold) && t("What is on hold stays there until it is released."),
    sessions.some(({ incognito }) => incognito) && t("Nothing is kept of an incognito thread."),
    spared > 0 &&
      t(
        "This leaves out {spared, plural, one {# thread} other {# threads}} that you cannot delete.",
        { spared },
      ),
  ];
  return (
    <FormDialog
      danger
      title={t("Delete {count, plural, one {# thread} other {# threads}}?", {
        count: sessions.length,
      })}
      description={notes.filter(Boolean).join(" ")}
      action={t("Delete")}
      state={remove}
      onClose={onClose}
      onSubmit={() => remove.mutate({ keys: keysOf(sessions), bin: true })}
    >
      <ul tabIndex={0} aria-label={t("To delete")} className="max-h-40 overflow-y-auto text-sm">
        {sessions.map((session) => (
          <li key={session.key} className="truncate">
            {titleOf(session)}
            {session.visibility !== "private" && (
              <span className="text-soft">
                {" · "}
                {t("shared by {owner}", { owner: session.owner })}
              </span>
            )}
          </li>
        ))}
      </ul>
    </FormDialog>
  );
}

/** What can be done with the threads that are selected in the sidebar. */
export function SelectionBar(props: { selected: SessionRow[]; onDone: () => void }): ReactNode {
  const { selected, onDone } = props;
  const [open, setOpen] = useState<"move" | "delete">();
  const onClose = (): void => setOpen(undefined);
  const deletable = selected.filter(mayDelete);
  const managed = selected.filter(
    ({ rights, incognito }) => rights.includes("manage") && !incognito,
  );
  const archived = managed.length === 0 || managed.some((session) => !session.archived);
  const changing = managed.filter((session) => session.archived !== archived);

  const archive = useMutation(
    trpc.sessions.archiveMany.mutationOptions({
      onSuccess(result) {
        const back = { keys: result.done, archived: !archived };
        const left = selected.filter((session) => !managed.includes(session));
        const message = t("Incognito and other people's threads stay as they are.");
        const failed = [...result.failed, ...left.map(({ key }) => ({ key, message }))];
        reportBatch({ ...result, failed }, archived ? "archived" : "unarchived", async () => [
          await client.sessions.archiveMany.mutate(back),
        ]);
        onDone();
      },
      onError: showError,
    }),
  );

  return (
    <div role="group" aria-label={t("Selected threads")} className="flex items-center border-t p-2">
      <p role="status" className="flex-1 pl-2.5 text-sm font-medium whitespace-nowrap">
        {t("{count} selected", { count: selected.length })}
      </p>
      <IconButton
        label={t("Move to folder")}
        icon={FolderInput}
        disabled={selected.length === 0}
        onClick={() => setOpen("move")}
      />
      <IconButton
        label={archived ? t("Archive") : t("Unarchive")}
        icon={archived ? Archive : ArchiveRestore}
        disabled={changing.length === 0}
        busy={archive.isPending}
        onClick={() => archive.mutate({ keys: keysOf(changing), archived })}
      />
      <IconButton
        label={t("Delete")}
        icon={Trash}
        disabled={deletable.length === 0}
        onClick={() => setOpen("delete")}
      />
      <IconButton label={t("Stop selecting")} icon={X} onClick={onDone} />
      {open === "move" && <MoveDialog sessions={selected} onMoved={onDone} onClose={onClose} />}
      {open === "delete" && (
        <DeleteMany
          sessions={deletable}
          spared={selected.length - deletable.length}
          {...{ onDone, onClose }}
        />
      )}
    </div>
  );
}
