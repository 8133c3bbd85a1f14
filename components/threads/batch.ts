import { toast } from "sonner";
import type { BatchResult } from "@/server/sessions/batch";
import { type SessionRow, client, showError } from "../lib/api";
import { plural } from "../lib/format";

/** Says what happened to several threads. `verb` is in the past tense. */
export function reportBatch(
  { done, failed }: BatchResult,
  verb: string,
  undo?: () => Promise<BatchResult[]>,
): void {
  reportFailed(failed, verb);
  if (done.length === 0) return;
  const restored = (results: BatchResult[]): void =>
    reportFailed(
      results.flatMap((result) => result.failed),
      "put back",
    );
  const action = undo && { label: "Undo", onClick: () => void undo().then(restored, showError) };
  toast(`${plural(done.length, "thread")} ${verb}`, { duration: 8000, action });
}

/** After `sessions` were sent to the bin. Undo leaves out the incognito ones, which have ended. */
export function reportBinned(result: BatchResult, sessions: SessionRow[]): void {
  const keys = result.done.filter((key) => sessions.some((s) => s.key === key && !s.incognito));
  const undo = async (): Promise<BatchResult[]> => [await client.bin.restore.mutate({ keys })];
  reportBatch(result, "deleted", keys.length > 0 ? undo : undefined);
}

function reportFailed(failed: BatchResult["failed"], verb: string): void {
  const reasons = [...new Set(failed.map(({ message }) => message))].join(" ");
  if (reasons) toast.error(`${plural(failed.length, "thread")} could not be ${verb}. ${reasons}`);
}
