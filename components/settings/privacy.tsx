"use client";

import { useQuery } from "@tanstack/react-query";
import { ShieldCheck } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { trpc } from "../lib/api";
import { threadPath } from "../lib/sessions";
import { Avatar } from "../ui/badge";
import { List, ListItem } from "../ui/list";
import { Page } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { RelativeTime } from "../ui/time";

const VERBS: Record<string, string> = {
  "session.search": "searched",
  "session.export": "exported",
};

export function Privacy(): ReactNode {
  const list = useQuery(trpc.audit.visits.queryOptions(undefined, { staleTime: 0 }));
  return (
    <Page
      title="Privacy"
      description="Admins can review any thread. When one opens, searches or exports yours, it shows here."
    >
      <Loaded query={list}>
        {(visits) =>
          visits.length > 0 ? (
            <List label="Admins' visits">
              {visits.map(({ seq, at, actor, action, session }) => (
                <ListItem
                  key={seq}
                  lead={<Avatar name={actor} />}
                  title={
                    <p>
                      {actor}{" "}
                      <span className="font-normal text-soft">{VERBS[action] ?? "opened"}</span>{" "}
                      {session ? (
                        <Link
                          href={threadPath(session.key)}
                          prefetch={false}
                          className="underline decoration-edge underline-offset-3"
                        >
                          {session.label ?? "an untitled thread"}
                        </Link>
                      ) : (
                        <span className="font-normal text-soft">
                          a thread that no longer exists
                        </span>
                      )}
                    </p>
                  }
                >
                  <RelativeTime time={at} />
                </ListItem>
              ))}
            </List>
          ) : (
            <Empty icon={ShieldCheck} title="No admin has opened your threads" />
          )
        }
      </Loaded>
    </Page>
  );
}
