import type { BatchResult } from "@/server/sessions/batch";
import { client, queryClient, trpc } from "../lib/api";

/** `through` is the newest flag on screen, so that one which has just come stays open. */
export async function markReviewed(
  sessions: { key: string; through?: number }[],
  reviewed: boolean,
): Promise<BatchResult> {
  const result = await client.review.mark.mutate({ sessions, reviewed });
  await Promise.all([
    queryClient.invalidateQueries(trpc.sessions.list.pathFilter()),
    queryClient.invalidateQueries(trpc.review.get.pathFilter()),
  ]);
  return result;
}
