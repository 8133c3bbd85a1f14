import { randomUUID } from "node:crypto";
import { noop } from "es-toolkit";
import { accountOf, principalOf, retryPrincipals } from "../access/principals";
import type { Chat } from "../commands/chat";
import { readActive } from "../context/history";
import type { Actor } from "../core/actor";
import type { ClientOptions } from "../core/client";
import type { Clock } from "../core/clock";
import { type MessageEntry, messageEntry } from "../core/entries";
import { GatewayError } from "../core/errors";
import { newStatelessKey, sessionKey } from "../core/keys";
import type { Block, Message, UserMessage } from "../core/messages";
import { overdue } from "../core/pace";
import { verbatim } from "../core/phrase";
import type { Principals } from "../core/run";
import { type Session, isStateless } from "../core/session";
import type { Files, Intake } from "../files/files";
import type { Models } from "../models/models";
import { lateResults } from "../runs/client-results";
import type { Controls } from "../runs/controls";
import type { Inbox } from "../runs/inbox";
import type { Lanes } from "../runs/lanes";
import type { LiveRun, Submission } from "../runs/submission";
import { requireAble } from "../runtimes/client-request";
import { escapeId } from "../sessions/routing";
import { type Sessions, contentsOf } from "../sessions/sessions";
import type { SessionStores } from "../store/stores";

export interface Question {
  agentId: string;
  /** A session to continue. Without one, `user` names a session of the caller's own. */
  key?: string;
  user?: string;
  /** Its session is in memory, and goes once it is answered. A token can demand this. */
  stateless: boolean;
  /** What a new session starts with. */
  history: Message[];
  /** Without one, the client's results let the latest turn go on. */
  message?: UserMessage;
  client: ClientOptions | null;
  idempotencyKey?: string;
}

export const keepsNothing = (actor: Actor, question: Question): boolean =>
  question.stateless || Boolean(actor.stateless);

export function keyOf(actor: Actor, question: Question): string {
  const { agentId, key, user } = question;
  if (keepsNothing(actor, question)) {
    if (key === undefined) return newStatelessKey(agentId);
    const cause = actor.stateless ? "This token is stateless" : "With store: false nothing is kept";
    const message = verbatim(`${cause}, so x-tacet-session-key cannot name a session to continue.`);
    throw new GatewayError("bad_request", message);
  }
  const name = user ? `openai-user:${actor.name}:${escapeId(user)}` : `openai:${randomUUID()}`;
  return key ?? sessionKey(agentId, name);
}

/** The question with its images stored, and referred to. */
async function storeImages(intake: Intake, question: Question): Promise<Question> {
  async function stored<T extends { content: Block[] }>(messages: T[]): Promise<T[]> {
    const all: T[] = [];
    for (const message of messages) {
      const content: Block[] = [];
      for (const block of message.content) {
        const bytes = block.type === "image" && Buffer.from(block.data, "base64");
        content.push(...(bytes ? await intake.attach({ name: "image", bytes }) : [block]));
      }
      all.push({ ...message, content });
    }
    return all;
  }
  const { history, message, client } = question;
  return {
    ...question,
    history: await stored(history),
    message: message && (await stored([message]))[0],
    client: client?.results ? { ...client, results: await stored(client.results) } : client,
  };
}

interface Dependencies {
  clock: Clock;
  stores: SessionStores;
  sessions: Sessions;
  files: Files;
  models: Models;
  chat: Chat;
  lanes: Lanes;
  inbox: Inbox;
  controls: Controls;
}

/** Starts an API client's run, in a session that is made for it if need be. */
export class ApiSessions {
  /** By key. A second request waits, since a refusal of the first takes the new session away. */
  private readonly opening = new Map<string, Promise<unknown>>();

  constructor(private readonly deps: Dependencies) {}

  async submit(actor: Actor, key: string, question: Question): Promise<LiveRun> {
    const { stores, sessions, files } = this.deps;
    const exists = question.key !== undefined || (await stores.of(key).sessions.load(key));
    const other = this.opening.get(key);
    if (other) return other.then(() => this.submit(actor, key, question));
    if (exists) {
      const session = await sessions.get(actor, key, "speak");
      return files.receive(session, async (intake) =>
        this.ask(actor, session, await storeImages(intake, { ...question, history: [] })),
      );
    }

    const run = files
      .receive({ key, ownerId: actor.personId }, async (intake) =>
        this.open(actor, key, await storeImages(intake, question)),
      )
      .finally(() => this.opening.delete(key));
    this.opening.set(key, run.catch(noop));
    return run;
  }

  /** Stops its turn too, and leaves no archive. */
  async remove(key: string): Promise<void> {
    const session = await this.deps.stores.of(key).sessions.load(key);
    if (session) await this.deps.controls.remove(session, { archive: false });
  }

  private async open(actor: Actor, key: string, question: Question): Promise<LiveRun> {
    const { clock, sessions } = this.deps;
    const { agentId, history } = question;
    const principals: Principals = [principalOf(actor)];
    await overdue();
    const entries = history.map((message): MessageEntry => {
      const entry = messageEntry(message, clock.now());
      return message.role === "user" ? { ...entry, principals } : entry;
    });

    const fields = { key, agentId, kind: "openai", ownerId: actor.personId } as const;
    const session = await sessions.ensure(fields, contentsOf(entries));
    try {
      return await this.ask(actor, session, question);
    } catch (error) {
      await this.remove(key);
      throw error;
    }
  }

  private ask(actor: Actor, session: Session, question: Question): Promise<LiveRun> {
    const { models, chat, inbox } = this.deps;
    const { message, client, idempotencyKey } = question;
    requireAble(models.of(session), client);
    if (message && !isStateless(session)) {
      return chat.send(actor, session.key, message, idempotencyKey, client);
    }
    const principals: Principals = [principalOf(actor)];
    const submission = { origin: "message", principals, message, client, idempotencyKey } as const;
    // A command would act on a session that is about to go, so here it is a message as any other.
    if (message) return inbox.submit(session, submission);
    return inbox.once(session, submission, () => this.goOn(actor, session, submission));
  }

  private async goOn(actor: Actor, session: Session, submission: Submission): Promise<LiveRun> {
    const { stores, lanes, inbox } = this.deps;
    const store = stores.of(session.key);
    const { entries } = await readActive(store, session);
    const request = await store.transcripts.latestRequest(session);
    const isBusy = Boolean(lanes.running(session.key) ?? lanes.queued(session.key)[0]);
    const message = lateResults(entries, submission.client?.results ?? [], isBusy);
    if (message) return inbox.accept(session, { ...submission, message });
    // A result has no author, so nobody may put one into another's turn.
    const [asker] = request?.principals ?? [];
    if (!asker || accountOf(asker) !== actor.personId) {
      throw new GatewayError(
        "forbidden",
        verbatim("messages: that call was made for someone else."),
      );
    }
    const principals = retryPrincipals(actor, request);
    const entryId = request?.id;
    return inbox.accept(session, { ...submission, origin: "retry", principals, entryId });
  }
}
