import { useMutation } from "@tanstack/react-query";
import { Check, ChevronLeft, ChevronRight, CircleStop, FoldVertical, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { ReviewState } from "@/server/review/reviews";
import { type SessionRow, showError, trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { reviewPath } from "../lib/sessions";
import { useNavigate } from "../shell/navigation";
import { useCompact } from "../threads/actions";
import { Button, IconButton } from "../ui/button";
import { isReviewed } from "./flags";
import { markReviewed } from "./mark";
import { useQueue } from "./queue";
import { useKeys } from "./use-keys";

interface Props {
  session: SessionRow;
  review?: ReviewState;
  mayBeRunning: boolean;
}

export function Toolbar({ session, review, mayBeRunning }: Props): ReactNode {
  const { key, rights, archived, locked } = session;
  const navigate = useNavigate();
  const queue = useQueue(key);
  const [previous, next] = [queue.previous, queue.next].map((other) =>
    other === undefined ? undefined : (): void => navigate(reviewPath(other)),
  );
  const reviewed = review !== undefined && isReviewed(review);

  const mark = useMutation({
    async mutationFn() {
      const { failed } = await markReviewed([{ key, through: review?.latestFlag }], !reviewed);
      if (failed[0]) showError(failed[0]);
    },
    onError: showError,
  });
  const toggle = review && !mark.isPending ? (): void => mark.mutate() : undefined;
  const stop = useMutation(trpc.chat.abort.mutationOptions({ onError: showError }));
  const compact = useCompact(key);
  useKeys({ j: next, k: previous, r: toggle });

  const operates = rights.includes("operate");
  return (
    <div
      role="group"
      aria-label={t("Review")}
      className="flex shrink-0 items-center gap-1.5 border-b bg-canvas px-2 py-1.5 md:px-4"
    >
      <Button
        size="sm"
        variant={reviewed ? "secondary" : "primary"}
        icon={reviewed ? Undo2 : Check}
        aria-keyshortcuts="R"
        disabled={!review}
        busy={mark.isPending}
        onClick={toggle}
      >
        {reviewed ? t("Reopen") : t("Mark reviewed")}
      </Button>
      {operates && (
        <Button
          size="sm"
          icon={CircleStop}
          disabled={!mayBeRunning}
          busy={stop.isPending}
          onClick={() => stop.mutate({ key })}
        >
          {t("Stop")}
        </Button>
      )}
      {operates && !archived && !locked && (
        <Button size="sm" icon={FoldVertical} {...compact}>
          <span className="max-sm:sr-only">{t("Compact")}</span>
        </Button>
      )}
      <span className="flex-1" />
      <span className="pr-2 text-xs text-soft max-lg:hidden">
        {t("Keys: J and K for sessions, N and P for flags, R for reviewed")}
      </span>
      <IconButton
        label={t("Previous session")}
        aria-keyshortcuts="K"
        icon={ChevronLeft}
        disabled={!previous}
        onClick={previous}
      />
      <IconButton
        label={t("Next session")}
        aria-keyshortcuts="J"
        icon={ChevronRight}
        disabled={!next}
        onClick={next}
      />
    </div>
  );
}
