import type { Message, TextBlock } from "../../core/messages";
import type { AppServer } from "./app-server";
import type { Notification } from "./notifications";

/** Codex's own record of a conversation. */
export interface CodexThread {
  id: string;
  /** The messages that it does not hold yet. */
  unseen: Message[];
}

/** Goes with the text of a reply, and so into the transcript. */
export const markOf = (threadId: string, sessionId: string): TextBlock["replay"] => ({
  codex: { threadId, sessionId },
});

/**
 * The Codex thread that the latest marked reply came from. Like a signature, a mark is left out of
 * a request once the history before it has changed, so a compaction leads to a new one. So does a
 * fork, whose copied marks name another session.
 */
function markedThread(messages: Message[], sessionId: string): CodexThread | undefined {
  const markIn = (message?: Message): Record<string, unknown> | undefined =>
    message?.role === "assistant"
      ? message.content.findLast((block) => block.replay?.codex)?.replay?.codex
      : undefined;
  const at = messages.findLastIndex(markIn);
  const mark = markIn(messages[at]);
  if (mark?.sessionId !== sessionId) return undefined;
  return { id: String(mark.threadId), unseen: messages.slice(at + 1) };
}

/** Resumes the session's Codex thread, or starts one. Without a session it is ephemeral. */
export async function openThread(
  server: AppServer<Notification>,
  messages: Message[],
  settings: object,
  sessionId: string | undefined,
): Promise<CodexThread> {
  const marked = sessionId === undefined ? undefined : markedThread(messages, sessionId);
  if (marked) {
    const resumed = await server
      .request("thread/resume", { ...settings, threadId: marked.id, excludeTurns: true })
      .catch(() => undefined);
    if (resumed) return marked;
  }
  const params = { ...settings, ephemeral: sessionId === undefined };
  const { thread } = await server.request<{ thread: { id: string } }>("thread/start", params);
  return { id: thread.id, unseen: messages };
}
