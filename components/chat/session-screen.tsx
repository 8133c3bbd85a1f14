import dynamic from "next/dynamic";
import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { StrandedDraft } from "../composer/stranded-draft";
import type { SessionRow } from "../lib/api";
import { isIncognitoKey, titleOf, useSession } from "../lib/sessions";
import { Failure, Skeleton } from "../ui/states";
import { Gone } from "./incognito";
import { COLUMN } from "./row-list";

const ReviewLock = dynamic(() => import("../admin/review-lock").then((each) => each.ReviewLock));

interface Props {
  /** Stands above the loading, error and ended states. */
  bar?: ReactNode;
  /** Takes the place of the usual screen for a session that `review.access` locks. */
  locked?: (session: SessionRow) => ReactNode;
  children: (session: SessionRow) => ReactNode;
}

/** A screen about the session that the address names. */
export function SessionScreen({ bar, locked, children }: Props): ReactNode {
  const key = decodeURIComponent(useParams<{ key: string }>().key);
  const query = useSession(key);
  const session = query.data;
  const incognito = isIncognitoKey(key);
  return (
    <div
      key={key}
      data-incognito={(incognito && session !== null) || undefined}
      className="flex min-h-0 flex-1 flex-col"
    >
      {/* A tab's title goes into the browser's history. */}
      <title>{session && !incognito ? `${titleOf(session)} · Tacet` : "Tacet"}</title>
      {session && !session.locked ? children(session) : bar}
      {session?.locked && (locked?.(session) ?? <ReviewLock session={session} />)}
      {session === null && (
        <>
          <Gone incognito={incognito} />
          <div className={`${COLUMN} pb-5 empty:hidden`}>
            <StrandedDraft id={key} />
          </div>
        </>
      )}
      {query.isLoadingError && <Failure {...query} />}
      {query.isPending && (
        <div className={`${COLUMN} pt-14`}>
          <Skeleton rows={6} />
        </div>
      )}
    </div>
  );
}
