import { useMutation, useQuery } from "@tanstack/react-query";
import { ThumbsDown, ThumbsUp } from "lucide-react";
import type { ReactNode } from "react";
import type { OwnRating } from "@/server/review/ratings";
import { queryClient, trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { useKept } from "../lib/use-kept";
import { Button, IconButton } from "../ui/button";
import { FormDialog } from "../ui/dialog";
import { Field, Textarea } from "../ui/field";
import { useTranscript } from "./transcript-context";

const THUMBS = [
  { rating: "up", label: t("Good reply"), icon: ThumbsUp },
  { rating: "down", label: t("Bad reply"), icon: ThumbsDown },
] as const;

/** A thumb that was pressed, with what the viewer had said of that reply before. */
export interface Rated extends Pick<OwnRating, "entryId" | "rating"> {
  before?: OwnRating;
}

export function Thumbs({
  entryId,
  onRate,
}: {
  entryId: string;
  onRate: (rated: Rated) => void;
}): ReactNode {
  const { key } = useTranscript().session;
  // Replies come and go as the thread scrolls, and must not each ask again.
  const { data } = useQuery(trpc.ratings.mine.queryOptions({ key }, { refetchOnMount: false }));
  const before = data?.find((each) => each.entryId === entryId);
  return THUMBS.map(({ rating, ...button }) => (
    <IconButton
      key={rating}
      {...button}
      aria-pressed={before?.rating === rating}
      className="aria-pressed:text-accent aria-pressed:[&>svg]:fill-accent/25"
      onClick={() => onRate({ entryId, rating, before })}
    />
  ));
}

/** Nothing is stored until the person has been told who sees it. */
export function RatingDialog({
  entryId,
  rating,
  before,
  onClose,
}: Rated & { onClose: () => void }): ReactNode {
  const { key, incognito } = useTranscript().session;
  const [draft, setDraft] = useKept<string | null>(`rating:${key}:${entryId}`, null);
  const comment = draft ?? before?.comment ?? "";
  const set = useMutation(
    trpc.ratings.set.mutationOptions({
      async onSuccess() {
        setDraft(null);
        await queryClient.invalidateQueries(trpc.ratings.mine.queryFilter({ key }));
        onClose();
      },
    }),
  );
  return (
    <FormDialog
      title={rating === "up" ? t("Rate this reply as good") : t("Rate this reply as bad")}
      description={t(
        "Admins see your rating and comment, with your name{incognito, select, true {, until this thread ends} other {}}.{rating, select, down { It also flags the thread for them to review.} other {}}",
        { incognito, rating },
      )}
      action={t("Send rating")}
      state={set}
      onClose={onClose}
      onSubmit={() => set.mutate({ key, entryId, rating, comment })}
    >
      <Field label={t("Comment (optional)")}>
        <Textarea
          name="comment"
          rows={3}
          spellCheck={!incognito}
          value={comment}
          onChange={({ target }) => setDraft(target.value)}
        />
      </Field>
      {before && (
        <Button
          size="sm"
          disabled={set.isPending}
          onClick={() => set.mutate({ key, entryId, rating: null })}
        >
          {t("Take my rating back")}
        </Button>
      )}
    </FormDialog>
  );
}
