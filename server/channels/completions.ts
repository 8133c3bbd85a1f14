import { randomUUID } from "node:crypto";
import type { Chat } from "../commands/chat";
import type { Actor } from "../core/actor";
import type { Clock } from "../core/clock";
import { messageEntry } from "../core/entries";
import type { ChatEvent, Events, RunEvent } from "../core/events";
import { sessionKey } from "../core/keys";
import type { AssistantMessage, Message, UserMessage } from "../core/messages";
import type { RunResult } from "../core/run";
import { Subscription } from "../live/subscription";
import type { Controls } from "../runs/controls";
import type { Runs } from "../runs/runs";
import { escapeId } from "../sessions/routing";
import { type Sessions, contentsOf } from "../sessions/sessions";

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
 * What was sent cannot be taken back. Given each state of the reply, this sends only what is new,
 * and begins a paragraph where another step or attempt says something else.
 */
function appender(send: (delta: string) => void): (text: string) => void {
  let sent = "";
  return (text) => {
    if (sent.startsWith(text)) return;
    send(text.startsWith(sent) ? text.slice(sent.length) : `\n\n${text}`);
    sent = text;
  };
}

interface Dependencies {
  clock: Clock;
  events: Events;
  sessions: Sessions;
  chat: Chat;
  runs: Runs;
  controls: Controls;
}

/** A question and its answer in one exchange, for clients that know nothing of sessions. */
export class Completions {
  constructor(private readonly deps: Dependencies) {}

  async answer(actor: Actor, question: Question, listener: Listener): Promise<Completion> {
    const { events, chat, runs, controls } = this.deps;
    const { message, idempotencyKey } = question;
    const key = question.key ?? (await this.open(actor, question));
    const subscription = new Subscription<ChatEvent | RunEvent | RunResult>(
      events,
      actor,
      listener.signal,
    );
    try {
      subscription.until(events.chat.on((event) => subscription.put(event), key));
      subscription.until(
        events.runs.on((event) => event.type === "run.started" && subscription.put(event), key),
      );
      const run = await chat.send(actor, key, message, idempotencyKey);
      void runs.result(run).then((result) => subscription.put(result));
      listener.accepted(key, run.id);

      const show = appender((delta) => listener.text(delta));
      const steps: AssistantMessage[] = [];
      let [isOurs, text] = [false, ""];
      for await (const event of subscription.read()) {
        if ("status" in event) {
          show(event.reply);
          return { ...event, steps };
        }
        if (event.type === "run.started") isOurs = event.run.id === run.id;
        if (!isOurs) continue;
        if (event.type === "draft.dropped") text = "";
        if (event.type === "draft.grew" && event.part === "text") show((text += event.delta));
        if (event.type === "entry.appended" && event.entry.type === "message") {
          if (event.entry.message.role === "assistant") steps.push(event.entry.message);
        }
      }
      // Nobody is coming back for the answer in a session that was made for this one request.
      if (question.key === undefined && question.user === undefined) await controls.stop(key);
      return { status: "aborted", reply: "", steps };
    } finally {
      subscription.close();
    }
  }

  private async open(actor: Actor, { agentId, user, history }: Question): Promise<string> {
    const { clock, sessions } = this.deps;
    const name = user ? `openai-user:${actor.name}:${escapeId(user)}` : `openai:${randomUUID()}`;
    const key = sessionKey(agentId, name);
    const entries = history.map((message) => messageEntry(message, clock.now()));
    const fields = { key, agentId, kind: "openai", ownerId: actor.personId } as const;
    await sessions.ensure(fields, contentsOf(entries));
    return key;
  }
}
