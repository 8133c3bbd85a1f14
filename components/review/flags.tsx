import type { ReactNode } from "react";
import type { FlagKind } from "@/server/core/review";
import type { ReviewSummary } from "@/server/sessions/review-filter";
import { Badge } from "../ui/badge";

export const FLAG_NAMES: Record<FlagKind, string> = {
  failed: "Failed turn",
  loop: "Loop",
  tools: "Failing tools",
  refusal: "Refusal",
  fallback: "Fallback model",
  extract: "Extract, not summary",
  denied: "Call denied",
  waiting: "Waiting for approval",
  undelivered: "Undelivered reply",
  thumbsDown: "Thumbs-down",
  cost: "Unusual cost",
};

/** After these, someone went without an answer. */
const GRAVE: FlagKind[] = ["failed", "refusal", "undelivered"];

export const toneOf = (kind: FlagKind): "danger" | "warning" =>
  GRAVE.includes(kind) ? "danger" : "warning";

/** A flag that came after the review asks for another. */
export const isReviewed = ({ reviewedAt, flags }: ReviewSummary): boolean =>
  reviewedAt !== null && Object.keys(flags).length === 0;

export function FlagBadges({ review }: { review: ReviewSummary }): ReactNode {
  if (isReviewed(review)) return <Badge tone="accent">Reviewed</Badge>;
  return (Object.entries(review.flags) as [FlagKind, number][]).map(([kind, count]) => (
    <Badge key={kind} tone={toneOf(kind)}>
      {FLAG_NAMES[kind]}
      {count > 1 && ` ×${count}`}
    </Badge>
  ));
}
