import { randomUUID } from "node:crypto";
import type { Actor } from "../core/actor";
import { messageEntry } from "../core/entries";
import type { ChatEvent } from "../core/events";
import { sessionKey } from "../core/keys";
import type { AssistantMessage, Message, UserMessage } from "../core/messages";
import type { RunResult } from "../core/session";
import { escapeId } from "../sessions/routing";
import type { Sessions } from "../sessions/sessions";
import type { Base } from "../store/base";
import type { Chat } from "../commands/chat";
import type { Controls } from "../runs/controls";
import { Mailbox } from "../live/subscription";

export interface Question {
  agentId: string;
  /** A session to continue. Without one, `user` names a session of the caller's own. */
  key?: string;
  user?: string;
  /** What a new session starts with. */
  history: Message[];
  message: UserMessage;
  idempotencyKey?: string;
}

export interface Completion extends RunResult {
  /** One for each call of the model. */
  steps: AssistantMessage[];
}

export interface Listener {
  /** Aborts when the caller has gone. */
  signal: AbortSignal;
  accepted(key: string, runId: string): void;
  text(delta: string): void;
}

/**
 * What was sent cannot be taken back. Given each state of the draft, this sends only what is new,
 * and begins a paragraph where another step or attempt says something else.
 */
function appender(send: (delta: string) => void): (draft: string) => void {
  let sent = "";
  return (draft) => {
    if (sent.startsWith(draft)) return;
    send(draft.startsWith(sent) ? draft.slice(sent.length) : `\n\n${draft}`);
    sent = draft;
  };
}

/** A question and its answer in one exchange, for clients that know nothing of sessions. */
export class Completions {
  constructor(
    private readonly base: Base,
    private readonly services: { sessions: Sessions; chat: Chat; controls: Controls },
  ) {}

  async answer(actor: Actor, question: Question, listener: Listener): Promise<Completion> {
    const { chat, controls } = this.services;
    const { events } = this.base;
    const { message, idempotencyKey } = question;
    const key = question.key ?? (await this.open(actor, question));
    const mailbox = new Mailbox<ChatEvent | RunResult>(events, actor, listener.signal);
    try {
      mailbox.until(events.chat.on((event) => mailbox.put(event), key));
      const { runId, done } = await chat.send(actor, key, { message, idempotencyKey });
      void done.then((result) => mailbox.put(result));
      listener.accepted(key, runId);

      const show = appender((delta) => listener.text(delta));
      const steps: AssistantMessage[] = [];
      let [isOurs, draft] = [false, ""];
      for await (const event of mailbox.read()) {
        if ("status" in event) {
          show(event.reply);
          return { ...event, steps };
        }
        if (event.type === "run.started") isOurs = event.runId === runId;
        if (!isOurs) continue;
        if (event.type === "draft.dropped") draft = "";
        if (event.type === "draft.grew" && event.part === "text") show((draft += event.delta));
        if (event.type === "entry.appended" && event.entry.type === "message") {
          if (event.entry.message.role === "assistant") steps.push(event.entry.message);
        }
      }
      // Nobody is coming back for the answer in a session that was made for this one request.
      if (question.key === undefined && question.user === undefined) await controls.stop(key);
      return { status: "aborted", reply: "", steps };
    } finally {
      mailbox.close();
    }
  }

  private async open(actor: Actor, { agentId, user, history }: Question): Promise<string> {
    const { stores, clock } = this.base;
    const name = user ? `openai-user:${actor.name}:${escapeId(user)}` : `openai:${randomUUID()}`;
    const key = sessionKey(agentId, name);
    if (await stores.durable.sessions.load(key)) return key;

    const startedAt = clock.now();
    const entries = history.map((message) => messageEntry(message, startedAt));
    const staged = await stores.durable.transcripts.stage(entries, { startedAt });
    const fields = { key, agentId, kind: "openai", ownerId: actor.personId } as const;
    const { sessionId } = await this.services.sessions.ensure({ ...fields, ...staged });
    if (sessionId !== staged.sessionId) await stores.durable.transcripts.purge([staged.sessionId]);
    return key;
  }
}
