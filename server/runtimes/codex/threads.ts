import type { Message, TextBlock } from "../../core/messages";
import type { Session } from "../../core/session";
import type { AppServer } from "./app-server";
import type { Notification } from "./notifications";

/** Codex's own record of a conversation. */
export interface CodexThread {
  id: string;
  /** The messages that it does not hold yet. */
  unseen: Message[];
}

/** Changes with every edit, regeneration and switch, since a Codex thread cannot forget a turn. */
export const pathIdOf = ({ sessionId, generation }: Session): string =>
  `${sessionId}/${generation}`;

/** Goes with the text of a reply, and so into the transcript. */
export const markOf = (threadId: string, pathId: string): TextBlock["replay"] => ({
  codex: { threadId, pathId },
});

/**
 * The Codex thread that the latest marked reply came from. Like a signature, a mark is left out of
 * a request once the history before it has changed, so a compaction leads to a new one. So does a
 * fork, whose copied marks name another path.
 */
function markedThread(messages: Message[], pathId: string): CodexThread | undefined {
  const markIn = (message?: Message): Record<string, unknown> | undefined =>
    message?.role === "assistant"
      ? message.content.findLast((block) => block.replay?.codex)?.replay?.codex
      : undefined;
  const at = messages.findLastIndex(markIn);
  const mark = markIn(messages[at]);
  if (mark?.pathId !== pathId) return undefined;
  return { id: String(mark.threadId), unseen: messages.slice(at + 1) };
}

/** Resumes the session's Codex thread, or starts one. Without a path it is ephemeral. */
export async function openThread(
  server: AppServer<Notification>,
  messages: Message[],
  settings: object,
  pathId: string | undefined,
): Promise<CodexThread> {
  const marked = pathId === undefined ? undefined : markedThread(messages, pathId);
  if (marked) {
    const resumed = await server
      .request("thread/resume", { ...settings, threadId: marked.id, excludeTurns: true })
      .catch(() => undefined);
    if (resumed) return marked;
  }
  const params = { ...settings, ephemeral: pathId === undefined };
  const { thread } = await server.request<{ thread: { id: string } }>("thread/start", params);
  return { id: thread.id, unseen: messages };
}
