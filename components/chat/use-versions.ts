import { useState } from "react";
import { client, showError } from "../lib/api";
import { cacheSession } from "../lib/sessions";
import { useMe } from "../shell/me";
import type { TranscriptView, VersionStep } from "./transcript-context";
import type { Conversation } from "./use-conversation";

interface VersionActions extends Pick<
  TranscriptView,
  "step" | "regenerate" | "mayEdit" | "onRevised"
> {
  /** The latest step, whose arrow is to stay where it was. */
  stepped?: VersionStep;
  /** Rises with each edit and regeneration that this tab asks for. */
  revised: number;
  /** Makes the version on screen the thread's own. */
  adopt?: () => void;
}

/** An address that names a message or a version would hold the page to that one. */
export function leaveAddress(): void {
  if (location.search) history.replaceState(null, "", location.pathname);
}

/** Someone who may write takes the thread along to another version. Anyone else only looks. */
export function useVersions(conversation: Conversation, readOnly?: boolean): VersionActions {
  const { session, sessionId, isCurrent, rows, live } = conversation;
  const { key, owner, rights, archived } = session;
  const { personId, username } = useMe();
  const [stepped, setStepped] = useState<VersionStep>();
  const [revised, setRevised] = useState(0);
  const maySpeak = !readOnly && !archived && rights.includes("speak");
  const isIdle = live.runId === null && live.queued.length === 0;

  function onRevised(): void {
    leaveAddress();
    setStepped(undefined);
    setRevised((count) => count + 1);
  }

  const select = (entryId: string): Promise<void> =>
    client.chat.selectVersion.mutate({ key, entryId }).then((row) => {
      cacheSession(row);
      leaveAddress();
    }, showError);

  function step(to: VersionStep): void {
    setStepped(to);
    if (maySpeak && isCurrent && isIdle) return void select(to.entryId);
    const address = new URLSearchParams({ version: to.entryId });
    if (sessionId !== session.sessionId) address.set("transcript", sessionId);
    history.replaceState(null, "", `?${address}`);
  }

  const actions = { step, stepped, revised, onRevised };
  // What lies before a reset is no part of the thread's tree.
  const { endReason } = conversation.history.data?.pages[0]?.transcript ?? {};
  const isInTree = endReason === null || endReason === "compacted" || endReason === "abandoned";
  if (!maySpeak || !isIdle || !isInTree) return actions;

  const isLeft = endReason === "abandoned" || !conversation.history.data?.pages[0]?.isCurrentPath;
  const last = rows.at(-1)?.entry.id;
  return {
    ...actions,
    adopt: isLeft && last ? () => void select(last) : undefined,
    regenerate: (entryId, model) =>
      void client.chat.regenerate.mutate({ key, entryId, model }).then(onRevised, showError),
    mayEdit: ({ author, synthetic }) =>
      !synthetic && (author ? author.id === personId : owner === username),
  };
}
