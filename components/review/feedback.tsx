import { useMutation, useQuery } from "@tanstack/react-query";
import { ThumbsDown, ThumbsUp, Trash } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { client, showError, trpc } from "../lib/api";
import { formatTime } from "../lib/format";
import { t } from "../lib/i18n";
import { entryPath, isIncognitoKey, reviewPath } from "../lib/sessions";
import { useKept } from "../lib/use-kept";
import { PersonName } from "../people/person-name";
import { Button, IconButton } from "../ui/button";
import { Form, Textarea } from "../ui/field";
import { FormError } from "../ui/form-error";
import { Loaded } from "../ui/states";

const HEADING = "border-t pt-4 text-sm font-semibold";

const Said = ({ text }: { text: string }): ReactNode =>
  text && (
    <p dir="auto" className="text-sm wrap-anywhere whitespace-pre-wrap">
      {text}
    </p>
  );

/** Reading these is recorded, so they are asked for again only when a flag suggests that there is news. */
export function Feedback({
  sessionKey: key,
  latestFlag,
}: {
  sessionKey: string;
  latestFlag: number;
}): ReactNode {
  const feedback = useQuery({
    queryKey: ["feedback", key, latestFlag],
    queryFn: () => client.review.feedback.query({ key }),
    placeholderData: (before) => before,
    gcTime: 0,
  });
  const [typed, setTyped] = useKept(`review-note ${key}`, "");
  const add = useMutation(
    trpc.review.addNote.mutationOptions({
      async onSuccess() {
        await feedback.refetch();
        setTyped("");
      },
    }),
  );
  const remove = useMutation(
    trpc.review.removeNote.mutationOptions({
      onSuccess: () => feedback.refetch(),
      onError: showError,
    }),
  );

  return (
    <Loaded query={feedback}>
      {({ ratings, notes }) => (
        <>
          {ratings.length > 0 && (
            <div className="space-y-2">
              <h2 className={HEADING}>{t("Ratings")}</h2>
              {ratings.map(({ entryId, sessionId, author, rating, comment, at }) => (
                <div key={`${entryId} ${author}`}>
                  <Link
                    replace
                    href={entryPath({ sessionKey: key, sessionId, entryId }, reviewPath)}
                    prefetch={false}
                    className="flex min-h-6 items-center gap-1.5 text-xs text-soft hover:underline"
                  >
                    {rating === "up" ? (
                      <ThumbsUp role="img" aria-label={t("Good")} className="size-3.5" />
                    ) : (
                      <ThumbsDown
                        role="img"
                        aria-label={t("Bad")}
                        className="size-3.5 text-warning"
                      />
                    )}
                    <PersonName username={author} /> · {formatTime(at)}
                  </Link>
                  <Said text={comment} />
                </div>
              ))}
            </div>
          )}
          <Form className="space-y-2" onSubmit={() => add.mutate({ key, text: typed })}>
            <h2 className={HEADING}>{t("Notes")}</h2>
            {notes.map(({ id, author, text, at }) => (
              <div key={id}>
                <p className="flex items-center justify-between text-xs text-soft">
                  <PersonName username={author} /> · {formatTime(at)}
                  <IconButton
                    label={t("Delete note")}
                    icon={Trash}
                    disabled={remove.isPending}
                    onClick={() => remove.mutate({ key, id })}
                  />
                </p>
                <Said text={text} />
              </div>
            ))}
            <Textarea
              aria-label={t("Note")}
              rows={2}
              spellCheck={!isIncognitoKey(key)}
              placeholder={t("For admins. The owner sees only that you left one.")}
              value={typed}
              readOnly={add.isPending}
              onChange={({ target }) => setTyped(target.value)}
            />
            <FormError error={add.error} />
            <Button type="submit" size="sm" disabled={!typed.trim()} busy={add.isPending}>
              {t("Add note")}
            </Button>
          </Form>
        </>
      )}
    </Loaded>
  );
}
