import { toast } from "sonner";
import type { BatchResult } from "@/server/sessions/batch";
import { showError } from "../lib/api";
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

function reportFailed(failed: BatchResult["failed"], verb: string): void {
  const reasons = [...new Set(failed.map(({ message }) => message))].join(" ");
  if (reasons) toast.error(`${plural(failed.length, "thread")} could not be ${verb}. ${reasons}`);
}
