import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "../lib/api";
import { formatDuration } from "../lib/format";
import { Callout } from "../ui/states";

/** Tells a person if their threads go by themselves, or cannot go at all. */
export function OwnRetention(): ReactNode {
  const mine = useQuery(trpc.retention.mine.queryOptions(undefined, { staleTime: 0 })).data;
  if (mine?.onHold) {
    return (
      <Callout tone="warning">
        An admin has placed a hold on your account. Until it is released, nothing of your threads
        can be forgotten or deleted for good. It does not cover incognito threads.
      </Callout>
    );
  }
  if (!mine || mine.threads === "forever") return null;
  return (
    <Callout>
      Your threads are {mine.forGood ? "deleted for good" : "moved to archive files"}{" "}
      {formatDuration(mine.threads)} after their last change,{" "}
      {mine.includePinned ? "even if" : "unless"} they are pinned or archived.
    </Callout>
  );
}
