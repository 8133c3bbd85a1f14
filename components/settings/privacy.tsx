"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { ShieldCheck } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import type { SessionAct, SpreadingAct, Visit } from "@/server/people/audit";
import { describeReview, useReviewAccess } from "../chat/review-notice";
import { client } from "../lib/api";
import { rich, t } from "../lib/i18n";
import { threadPath } from "../lib/sessions";
import { PersonName } from "../people/person-name";
import { useMe } from "../shell/me";
import { Avatar } from "../ui/badge";
import { List, ListItem } from "../ui/list";
import { Page, Section } from "../ui/page";
import { Empty, Loaded, ShowMore } from "../ui/states";
import { RelativeTime } from "../ui/time";
import { IncognitoDefault } from "./incognito";
import { OwnData } from "./own-data";
import { OwnRetention } from "./own-retention";

const PAGE = 50;

/** The words between the actor and the thread. */
type Wording = (parts: Record<"actor" | "thread", ReactNode>) => ReactNode;

const SENTENCES: Partial<Record<string, Wording>> = {
  "session.reason": (parts) => rich("{actor} stated a reason to read {thread}", parts),
  "session.read": (parts) => rich("{actor} opened {thread}", parts),
  "session.search": (parts) => rich("{actor} searched {thread}", parts),
  "session.export": (parts) => rich("{actor} exported {thread}", parts),
  "session.fork": (parts) => rich("{actor} made a copy of {thread}", parts),
  "session.stop": (parts) => rich("{actor} stopped the agent in {thread}", parts),
  "session.allow": (parts) => rich("{actor} allowed a tool call in {thread}", parts),
  "session.deny": (parts) => rich("{actor} denied a tool call in {thread}", parts),
  "session.compact": (parts) => rich("{actor} started a compaction of {thread}", parts),
  "session.review": (parts) => rich("{actor} reviewed {thread}", parts),
  "session.unreview": (parts) => rich("{actor} reopened the review of {thread}", parts),
  "session.note": (parts) => rich("{actor} left a note for admins on {thread}", parts),
  "session.unnote": (parts) => rich("{actor} deleted a note on {thread}", parts),
  "session.share.private": (parts) => rich("{actor} unshared {thread}", parts),
  "session.share.team-read": (parts) =>
    rich("{actor} stopped the team from writing in {thread}", parts),
  "session.share.team": (parts) => rich("{actor} let the team write in {thread}", parts),
  "session.delete": (parts) => rich("{actor} deleted {thread}", parts),
  "session.undelete": (parts) => rich("{actor} restored {thread}", parts),
  "session.purge": (parts) => rich("{actor} deleted for good {thread}", parts),
  "session.hold": (parts) => rich("{actor} placed a hold on {thread}", parts),
  "session.release": (parts) => rich("{actor} released the hold on {thread}", parts),
  "session.forget": (parts) => rich("{actor} had a message forgotten in {thread}", parts),
  "session.end": (parts) => rich("{actor} ended {thread}", parts),
  "session.handover": (parts) => rich("{actor} handed over {thread}", parts),
  "session.copy.fork": (parts) => rich("{actor} made a further copy of {thread}", parts),
  "session.copy.export": (parts) => rich("{actor} exported a copy of {thread}", parts),
  "session.copy.share.private": (parts) => rich("{actor} unshared a copy of {thread}", parts),
  "session.copy.share.team-read": (parts) =>
    rich("{actor} let the team read a copy of {thread}", parts),
  "session.copy.share.team": (parts) =>
    rich("{actor} let the team read and write in a copy of {thread}", parts),
} satisfies Record<`session.${SessionAct | "reason" | `copy.${SpreadingAct}`}`, Wording>;

/** What a thread is called once its title has gone with it. */
const GONE: Partial<Record<string, string>> = {
  "session.delete": t("one of your threads"),
  "session.purge": t("one of your threads"),
  "session.end": t("one of your incognito threads"),
};

function Sentence({ actor, action, session }: Visit): ReactNode {
  const thread = session ? (
    <Link
      href={threadPath(session.key)}
      prefetch={false}
      className="underline decoration-edge underline-offset-3"
    >
      {session.label ?? t("an untitled thread")}
    </Link>
  ) : (
    <span className="font-normal text-soft">
      {GONE[action] ?? t("a thread that no longer exists")}
    </span>
  );
  const parts = {
    actor: (
      <span className="font-medium text-ink">
        <PersonName username={actor} />
      </span>
    ),
    thread: <span className="font-medium text-ink">{thread}</span>,
  };
  return (
    <p className="font-normal text-soft">
      {SENTENCES[action]?.(parts) ?? (
        <>
          {parts.actor} {action} {parts.thread}
        </>
      )}
    </p>
  );
}

export function Privacy(): ReactNode {
  const list = useInfiniteQuery({
    queryKey: ["visits"],
    queryFn: ({ pageParam: cursor }) => client.audit.visits.query({ cursor, limit: PAGE }),
    initialPageParam: null as number | null,
    getNextPageParam: (page) => page[PAGE - 1]?.seq,
    staleTime: 0,
  });
  const access = useReviewAccess();
  const { mayGoIncognito, canWrite } = useMe();
  const visits = list.data?.pages.flat() ?? [];
  return (
    <Page title={t("Privacy")}>
      {mayGoIncognito && canWrite && <IncognitoDefault />}
      <OwnData />
      <OwnRetention />
      <Section
        title={t("Who opened your threads")}
        description={t(
          "{access} What an admin does with a thread of yours, or with a copy of it, shows here.",
          { access: describeReview(access) },
        )}
      >
        <Loaded query={list}>
          {() =>
            visits.length > 0 ? (
              <List label={t("Admins' visits")}>
                {visits.map((visit) => (
                  <ListItem
                    key={visit.seq}
                    lead={<Avatar name={visit.actor} />}
                    title={<Sentence {...visit} />}
                  >
                    {visit.reason && (
                      <p className="whitespace-pre-wrap text-ink">“{visit.reason}”</p>
                    )}
                    <RelativeTime time={visit.at} />
                  </ListItem>
                ))}
              </List>
            ) : (
              <Empty icon={ShieldCheck} title={t("No admin has opened your threads")} />
            )
          }
        </Loaded>
        <ShowMore list={list} />
      </Section>
    </Page>
  );
}
