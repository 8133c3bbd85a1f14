import { usePathname } from "next/navigation";
import type { SessionsFeedEvent } from "@/server/live/feeds";
import { refreshApprovals } from "../approvals/queries";
import { client, queryClient, recheckAccess, trpc } from "../lib/api";
import { cacheSession, cachedSession, recheckMissing } from "../lib/sessions";
import { useStream } from "../lib/use-stream";
import { useMe } from "./me";

const PAUSE_MS = 400;

let stale = false;
let refreshing = false;

/** A busy thread changes many times a second, so changes during a refresh share the next one. */
async function refreshLists(): Promise<void> {
  stale = true;
  if (refreshing) return;
  refreshing = true;
  while (stale) {
    stale = false;
    const lists = trpc.sessions.list.pathFilter();
    // A request that is already under way may have been answered before the change.
    stale = queryClient.isFetching(lists) > 0;
    await queryClient.invalidateQueries(lists, { cancelRefetch: false });
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
  refreshing = false;
}

const refreshFolders = (): Promise<void> =>
  queryClient.invalidateQueries(trpc.folders.pathFilter());

/** No event tells of what happened while the stream was not open, before its first opening too. */
function catchUp(): void {
  recheckAccess();
  recheckMissing();
  void refreshApprovals();
  void refreshFolders();
}

function onData(event: SessionsFeedEvent): void {
  if (event.type === "approvals.changed") return void refreshApprovals();
  void refreshLists();
  if (event.type === "ready") catchUp();
  if (event.type === "folders.changed") void refreshFolders();
  // A thread that was hidden has no stream of its own to tell that it is shared again.
  if (event.type === "session.changed" && cachedSession(event.session.key) === null) {
    cacheSession(event.session);
  }
}

/** Keeps every list of sessions current. Returns whether the connection is lost. */
export function useSessionEvents(): boolean {
  const { isAdmin } = useMe();
  const everyone = usePathname().startsWith("/admin") && isAdmin;
  return useStream(String(everyone), (handlers) =>
    client.sessions.events.subscribe({ everyone }, { ...handlers, onData }),
  );
}
