import { z } from "zod";
import { type Tool, defineTool } from "./tool";
import { withDeadline } from "../core/abort";
import { GatewayError } from "../core/errors";
import { type UserMessage, userMessage } from "../core/messages";
import type { RunResult, Session, SessionKind } from "../core/session";
import { wroteOutside } from "./files";
import { fitPage } from "../context/pages";
import type { Reaches } from "./reach";

const REPLY_WAIT_MS = 60_000;
/** Nobody reads these, and a cron run may have tools that the sender has not. */
const UNATTENDED: SessionKind[] = ["cron", "hook", "heartbeat", "probe"];

/** What these tools need from the floor above. */
export interface Delegates {
  submit(session: Session, message: UserMessage): Promise<{ done: Promise<RunResult> }>;
  spawn(
    parent: Session,
    order: { task: string; fork?: boolean },
    signal: AbortSignal,
  ): Promise<Session>;
}

function send(reaches: Reaches, delegates: Delegates): Tool {
  // A session that is answering one cannot send one, so two agents never talk on without end.
  const answering = new Set<{ key: string }>();

  return defineTool({
    name: "sessions_send",
    description: "Start a turn in another session and wait for its reply.",
    input: z.object({ sessionKey: z.string(), message: z.string().min(1) }),
    async run({ sessionKey, message }, { session, signal, window }) {
      const { target } = await reaches.open(session, sessionKey);
      if (target.key === session.key || UNATTENDED.includes(target.kind)) {
        throw new GatewayError("bad_request", "Send only to another conversation.");
      }
      if ([...answering].some(({ key }) => key === session.key)) {
        throw new GatewayError("conflict", "Another session is waiting for this one. Just reply.");
      }

      const sender = session.incognito ? "another session" : session.key;
      const text = `[From the agent in ${sender}, not from the user]\n${message}`;
      const pending = { key: target.key };
      answering.add(pending);
      const accepted = delegates.submit(target, { ...userMessage(text), synthetic: true });
      const forget = (): boolean => answering.delete(pending);
      accepted.then(({ done }) => done).then(forget, forget);

      const { done } = await accepted;
      const late = (): Error => new GatewayError("unavailable", "No reply yet.");
      const result = await withDeadline(signal, REPLY_WAIT_MS, late, () => done).catch(() => null);
      if (!result) return wroteOutside("Delivered, with no reply yet. See sessions_history later.");
      if (result.status === "ok")
        return wroteOutside(fitPage(result.reply, window) || "(No reply.)");
      return { ...wroteOutside(result.error ?? "That turn was stopped."), isError: true };
    },
  });
}

const spawn = (delegates: Delegates): Tool =>
  defineTool({
    name: "sessions_spawn",
    description:
      "Start a sub-agent on a task. It reports back later. With fork, it sees this conversation.",
    input: z.object({ task: z.string().trim().min(1), fork: z.boolean().optional() }),
    async run(order, { session, signal }) {
      const { key } = await delegates.spawn(session, order, signal);
      return `Started ${key}. Its report will arrive as a message, so do not wait for it.`;
    },
  });

export const delegateTools = (reaches: Reaches, delegates: Delegates): Tool[] => [
  send(reaches, delegates),
  spawn(delegates),
];
