import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { type Outputs, queryClient, trpc } from "../lib/api";

export type ApprovalRow = Outputs["approvals"]["list"][number];

/** What waits in a thread or, without a key, what waits for this person's decision. */
export const useApprovals = (key?: string): UseQueryResult<ApprovalRow[], { message: string }> =>
  useQuery(trpc.approvals.list.queryOptions({ key }));

/** A request under way may have been answered before the change, and is not reused. */
export async function refreshApprovals(): Promise<void> {
  const filter = trpc.approvals.pathFilter();
  await queryClient.cancelQueries(filter);
  await queryClient.invalidateQueries(filter);
}
