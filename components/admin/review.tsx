"use client";

import { useQuery } from "@tanstack/react-query";
import { ArrowLeft, Eye } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { SessionScreen } from "../chat/session-screen";
import { ThreadHeader } from "../chat/thread-header";
import { Transcript } from "../chat/transcript";
import { useConversation } from "../chat/use-conversation";
import { type SessionRow, client } from "../lib/api";
import { formatCount, formatTime } from "../lib/format";
import { KIND_NAMES, threadPath } from "../lib/sessions";
import { useMe } from "../shell/me";
import { buttonClass } from "../ui/button";
import { Loaded } from "../ui/states";
import { ContextChart } from "./context-chart";

function Facts({ session }: { session: SessionRow }): ReactNode {
  const facts = {
    Person: session.owner ?? "Nobody",
    Kind: [KIND_NAMES[session.kind], session.channel].filter(Boolean).join(" · "),
    Agent: session.agentId,
    Model: session.model,
    Context: `${formatCount(session.totalTokens)} of ${formatCount(session.contextTokens)}`,
    Compactions: session.compactionCount,
    Started: formatTime(session.sessionStartedAt),
  };
  return (
    <dl className="space-y-2 border-t pt-4 text-sm max-lg:hidden">
      {Object.entries(facts).map(([name, value]) => (
        <div key={name} className="flex justify-between gap-4">
          <dt className="text-soft">{name}</dt>
          <dd className="text-right wrap-anywhere">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Reading({ session }: { session: SessionRow }): ReactNode {
  const { key, sessionId, owner, rights, compactionCount, updatedAt } = session;
  const { username } = useMe();
  const conversation = useConversation(session);
  const series = useQuery({
    // Drawing reads the whole transcript, so a busy session is redrawn only every ten seconds.
    queryKey: ["series", key, sessionId, compactionCount, Math.floor(updatedAt / 10_000)],
    queryFn: () => client.sessions.contextSeries.query({ key }),
    placeholderData: (before) => before,
    gcTime: 0,
  });
  return (
    <>
      <div className="flex h-13 shrink-0 items-center gap-2 border-b bg-canvas px-2 md:px-4">
        <Link
          href="/admin/sessions"
          aria-label="All sessions"
          className={buttonClass({ variant: "ghost", size: "icon" })}
        >
          <ArrowLeft />
        </Link>
        <ThreadHeader session={session} />
      </div>
      <div className="flex min-h-0 flex-1 flex-col lg:flex-row-reverse">
        <section
          aria-label="About this session"
          className="shrink-0 space-y-4 overflow-y-auto border-b bg-canvas p-4 lg:w-88 lg:border-b-0 lg:border-l lg:p-5"
        >
          <h2 className="text-sm font-semibold max-lg:sr-only">Context size, in tokens</h2>
          <Loaded query={series}>
            {(points) => <ContextChart points={points} window={session.contextTokens} />}
          </Loaded>
          <Facts session={session} />
          <p className="flex gap-2 text-xs text-soft lg:border-t lg:pt-4">
            <Eye />
            <span>
              <span className="lg:hidden">{owner && `${owner}'s thread. `}</span>
              Read-only. {owner !== username && "This visit is in the audit log. "}
              {rights.includes("speak") && (
                <Link href={threadPath(key)} className="font-medium text-ink underline">
                  Open as a chat
                </Link>
              )}
            </span>
          </p>
        </section>
        <div className="flex min-h-0 min-w-0 flex-1 flex-col">
          <Transcript conversation={conversation} readOnly />
        </div>
      </div>
    </>
  );
}

export function Review(): ReactNode {
  return <SessionScreen>{(session) => <Reading session={session} />}</SessionScreen>;
}
