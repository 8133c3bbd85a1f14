import { useMutation } from "@tanstack/react-query";
import {
  Archive,
  ArchiveRestore,
  Download,
  FolderInput,
  Gavel,
  GitBranch,
  Lock,
  type LucideIcon,
  Pencil,
  Pin,
  PinOff,
  Save,
  Trash,
  Users,
} from "lucide-react";
import { useRouter } from "next/navigation";
import { use } from "react";
import { toast } from "sonner";
import type { SessionPatch } from "@/server/sessions/settings";
import { type SessionRow, client, queryClient, showError, trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { cacheSession, threadPath } from "../lib/sessions";
import { useMe } from "../shell/me";
import { OpenDialog } from "./open-dialog";
import { mayDelete } from "./selection";

export interface Action {
  name: string;
  icon: LucideIcon;
  danger?: boolean;
  run: () => void;
}

export function patchSession(key: string, patch: SessionPatch, then?: () => void): void {
  client.sessions.patch
    .mutate({ key, ...patch })
    .then(cacheSession)
    .then(then, showError);
}

/** Only its starter may fork or export an incognito thread. */
function useMayCopy({ incognito, owner, locked }: SessionRow): boolean {
  const { username } = useMe();
  return !locked && (!incognito || owner === username);
}

/** Undefined where the viewer may not fork the session. */
export function useFork(session: SessionRow): ((entryId?: string) => void) | undefined {
  const router = useRouter();
  const { canWrite } = useMe();
  const mayCopy = useMayCopy(session);
  const fork = useMutation(
    trpc.sessions.fork.mutationOptions({
      onSuccess(copy) {
        cacheSession(copy);
        router.push(threadPath(copy.key));
      },
      onError: showError,
    }),
  );
  if (!canWrite || !mayCopy) return undefined;
  return (entryId) => {
    // A long thread takes a while to copy, and the menu that asked has closed by then.
    if (queryClient.isMutating({ mutationKey: trpc.sessions.fork.mutationKey() })) return;
    fork.mutate({ key: session.key, entryId });
  };
}

/** What the viewer can do with a thread, for its menu and for the command palette. */
export function useThreadActions(session: SessionRow): Action[] {
  const { key, pinned, archived, incognito, rights, kind, visibility, mayWithdraw } = session;
  const openDialog = use(OpenDialog);
  const fork = useFork(session);
  const mayCopy = useMayCopy(session);
  const { isAdmin, username } = useMe();
  const manages = rights.includes("manage");
  // Someone else's private thread is in no sidebar of the admin who reviews it.
  const isInSidebar = manages || session.owner === username || visibility !== "private";
  const isHome = kind === "main";

  const unarchive = (): void => patchSession(key, { archived: false });
  const archive = (): void =>
    patchSession(key, { archived: true }, () =>
      toast(t("Thread archived"), {
        duration: 8000,
        action: { label: t("Undo"), onClick: unarchive },
      }),
    );

  const actions: (Action | false | undefined)[] = [
    manages &&
      !isHome && { name: t("Rename"), icon: Pencil, run: () => openDialog("rename", session) },
    manages &&
      !isHome &&
      !archived && {
        name: pinned ? t("Unpin") : t("Pin"),
        icon: pinned ? PinOff : Pin,
        run: () => patchSession(key, { pinned: !pinned }),
      },
    isInSidebar &&
      !isHome && {
        name: t("Move to folder"),
        icon: FolderInput,
        run: () => openDialog("move", session),
      },
    manages &&
      !incognito && { name: t("Share"), icon: Users, run: () => openDialog("share", session) },
    mayWithdraw &&
      !manages &&
      visibility !== "private" && {
        name: t("Unshare"),
        icon: Lock,
        run: () => openDialog("unshare", session),
      },
    fork && { name: t("Fork"), icon: GitBranch, run: () => fork() },
    session.mayKeep && {
      name: t("Keep a copy"),
      icon: Save,
      run: () => openDialog("keep", session),
    },
    mayCopy && { name: t("Export"), icon: Download, run: () => openDialog("export", session) },
    manages &&
      !isHome &&
      !incognito &&
      (archived
        ? { name: t("Unarchive"), icon: ArchiveRestore, run: unarchive }
        : { name: t("Archive"), icon: Archive, run: archive }),
    isAdmin &&
      !incognito &&
      !session.onHold && {
        name: t("Place hold"),
        icon: Gavel,
        run: () => openDialog("hold", session),
      },
    mayDelete(session) && {
      name: incognito ? t("End now") : t("Delete"),
      icon: Trash,
      danger: true,
      run: () => openDialog("delete", session),
    },
  ];
  return actions.filter((action) => !!action);
}

/** The outcome is told in a toast, since what asked may have closed long before a compaction ends. */
export function useCompact(key: string): { busy: boolean; onClick: () => void } {
  const compact = useMutation(
    trpc.sessions.compact.mutationOptions({
      onSuccess: ({ status, reason }) =>
        reason && toast[status === "skipped" ? "info" : "error"](reason),
      onError: showError,
    }),
  );
  return { busy: compact.isPending, onClick: () => compact.mutate({ key }) };
}
