import { toast } from "sonner";
import type { BatchResult } from "@/server/sessions/batch";
import { type SessionRow, client, showError } from "../lib/api";
import { t } from "../lib/i18n";

type Act =
  | "archived"
  | "unarchived"
  | "moved"
  | "deleted"
  | "purged"
  | "restored"
  | "reviewed"
  | "reopened"
  | "undone";

/** Says what happened to several threads. */
export function reportBatch(
  { done, failed }: BatchResult,
  act: Act,
  undo?: () => Promise<BatchResult[]>,
): void {
  reportFailed(failed, act);
  if (done.length === 0) return;
  const restored = (results: BatchResult[]): void =>
    reportFailed(
      results.flatMap((result) => result.failed),
      "undone",
    );
  const action = undo && { label: t("Undo"), onClick: () => void undo().then(restored, showError) };
  const text = t(
    "{count, plural, one {# thread} other {# threads}} {act, select, archived {archived} unarchived {unarchived} moved {moved} deleted {deleted} purged {deleted for good} restored {restored} reviewed {reviewed} other {reopened}}",
    { count: done.length, act },
  );
  toast(text, { duration: 8000, action });
}

/** After `sessions` were sent to the bin. Undo leaves out the incognito ones, which have ended. */
export function reportBinned(result: BatchResult, sessions: SessionRow[]): void {
  const keys = result.done.filter((key) => sessions.some((s) => s.key === key && !s.incognito));
  const undo = async (): Promise<BatchResult[]> => [await client.bin.restore.mutate({ keys })];
  reportBatch(result, "deleted", keys.length > 0 ? undo : undefined);
}

function reportFailed(failed: BatchResult["failed"], act: Act): void {
  const reasons = [...new Set(failed.map(({ message }) => message))].join(" ");
  if (reasons)
    toast.error(
      t(
        "{count, plural, one {# thread} other {# threads}} could not be {act, select, archived {archived} unarchived {unarchived} moved {moved} deleted {deleted} purged {deleted for good} restored {restored} reviewed {reviewed} reopened {reopened} other {put back}}. {reasons}",
        { count: failed.length, act, reasons },
      ),
    );
}
