"use client";

import { useQuery } from "@tanstack/react-query";
import { ArrowLeft, Eye } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import type { ReviewState } from "@/server/review/reviews";
import { SessionScreen } from "../chat/session-screen";
import { ThreadHeader } from "../chat/thread-header";
import { Transcript } from "../chat/transcript";
import { useConversation } from "../chat/use-conversation";
import { LIVE, type SessionRow, client, trpc } from "../lib/api";
import { formatElapsed, formatTime } from "../lib/format";
import { t } from "../lib/i18n";
import { KIND_NAMES, threadPath } from "../lib/sessions";
import { personOf } from "../review/columns";
import { Feedback } from "../review/feedback";
import { FlagList } from "../review/flag-list";
import { Toolbar } from "../review/toolbar";
import { useLastView } from "../review/view";
import { useMe } from "../shell/me";
import { buttonClass } from "../ui/button";
import { Loaded } from "../ui/states";
import { formatCost } from "../usage/sums";
import { ContextChart } from "./context-chart";
import { ReviewLock } from "./review-lock";

function SessionFacts({
  session,
  review,
}: {
  session: SessionRow;
  review?: ReviewState;
}): ReactNode {
  const facts = {
    [t("Person")]: personOf(session, review?.sender),
    [t("Kind")]: [KIND_NAMES[session.kind], session.channel].filter(Boolean).join(" · "),
    [t("Agent")]: session.agentId,
    [t("Model")]: session.model,
    [t("Context")]: t("{totalTokens, number} of {contextTokens, number}", {
      totalTokens: session.totalTokens,
      contextTokens: session.contextTokens,
    }),
    [t("Compactions")]: session.compactionCount,
    ...(review && {
      [t("Turns")]: t("{turns, number}, in {duration}", {
        turns: review.turns,
        duration: formatElapsed(review.durationMs),
      }),
      [t("Used")]: t("{tokens, number} tokens, {cost}", {
        tokens: review.tokens,
        cost: formatCost(review.cost),
      }),
    }),
    [t("Started")]: formatTime(session.sessionStartedAt),
  };
  return (
    <dl className="space-y-2 border-t pt-4 text-sm">
      {Object.entries(facts).map(([name, value]) => (
        <div key={name} className="flex justify-between gap-4">
          <dt className="text-soft">{name}</dt>
          <dd className="text-right wrap-anywhere">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function ContextSize({ session }: { session: SessionRow }): ReactNode {
  const { key, sessionId, compactionCount, updatedAt } = session;
  const series = useQuery({
    // Drawing reads the whole transcript, so a busy session is redrawn only every ten seconds.
    queryKey: ["series", key, sessionId, compactionCount, Math.floor(updatedAt / 10_000)],
    queryFn: () => client.sessions.contextSeries.query({ key }),
    placeholderData: (before) => before,
    gcTime: 0,
  });
  return (
    <>
      <h2 className="border-t pt-4 text-sm font-semibold">{t("Context size, in tokens")}</h2>
      <Loaded query={series}>
        {(points) => <ContextChart points={points} window={session.contextTokens} />}
      </Loaded>
    </>
  );
}

interface FrameProps {
  session: SessionRow;
  mayBeRunning: boolean;
  children: ReactNode;
}

/** Around a locked session, it has only the flags and figures. */
function Frame({ session, mayBeRunning, children }: FrameProps): ReactNode {
  const { key, owner, rights, locked } = session;
  const { username } = useMe();
  const lastView = useLastView();
  const review = useQuery(trpc.review.get.queryOptions({ key }, LIVE));
  return (
    <>
      <div className="flex h-13 shrink-0 items-center gap-2 border-b bg-canvas px-2 md:px-4">
        <Link
          href={lastView ? `/admin/sessions?${lastView}` : "/admin/sessions"}
          aria-label={t("All sessions")}
          className={buttonClass({ variant: "ghost", size: "icon" })}
        >
          <ArrowLeft />
        </Link>
        <ThreadHeader session={session} />
      </div>
      <Toolbar session={session} review={review.data} mayBeRunning={mayBeRunning} />
      <div className="flex min-h-0 flex-1 flex-col lg:flex-row-reverse">
        <section
          aria-label={t("About this session")}
          tabIndex={0}
          className="relative shrink-0 space-y-4 overflow-y-auto border-b bg-canvas p-4 -outline-offset-2 max-lg:max-h-[30dvh] max-lg:pt-2 lg:w-88 lg:border-b-0 lg:border-l lg:p-5"
        >
          <Loaded query={review}>
            {(state) => (
              <>
                <FlagList sessionKey={key} review={state} />
                {!locked && <Feedback sessionKey={key} latestFlag={state.latestFlag} />}
              </>
            )}
          </Loaded>
          {!locked && <ContextSize session={session} />}
          <SessionFacts session={session} review={review.data} />
          {!locked && (
            <p className="flex gap-2 border-t pt-4 text-xs text-soft">
              <Eye />
              <span>
                {t("Read-only.")} {owner !== username && t("This visit is in the audit log.")}{" "}
                {rights.includes("speak") && (
                  <Link href={threadPath(key)} className="font-medium text-ink underline">
                    {t("Open as a chat")}
                  </Link>
                )}
              </span>
            </p>
          )}
        </section>
        <div className="flex min-h-0 min-w-0 flex-1 flex-col">{children}</div>
      </div>
    </>
  );
}

function Reading({ session }: { session: SessionRow }): ReactNode {
  const conversation = useConversation(session);
  return (
    <Frame session={session} mayBeRunning={conversation.live.runId !== null}>
      <Transcript conversation={conversation} readOnly />
    </Frame>
  );
}

export function Review(): ReactNode {
  const locked = (session: SessionRow): ReactNode => (
    <Frame session={session} mayBeRunning>
      <ReviewLock session={session} />
    </Frame>
  );
  return (
    <SessionScreen locked={locked}>{(session) => <Reading session={session} />}</SessionScreen>
  );
}
