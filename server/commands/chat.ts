import type { Access } from "../access/access";
import { principalOf } from "../access/principals";
import { requireOpen, requireRight } from "../access/rights";
import type { Outcome } from "../context/compaction/request";
import type { Actor } from "../core/actor";
import type { ParsedFile } from "../core/files";
import { DEFAULT_AGENT, newThreadKey } from "../core/keys";
import { Lines } from "../core/lines";
import { type UserMessage, typedTextOf } from "../core/messages";
import type { Principals } from "../core/run";
import { uuidOf } from "../core/secrets";
import type { Session } from "../core/session";
import type { Files, RawFile } from "../files/files";
import type { Uploads } from "../files/uploads";
import type { Audit } from "../people/audit";
import type { Controls } from "../runs/controls";
import type { Inbox } from "../runs/inbox";
import type { LiveRun, Submission } from "../runs/submission";
import type { Contexts } from "../runtimes/contexts";
import type { NewThread, Sessions } from "../sessions/sessions";
import type { SessionStores, Tables } from "../store/stores";
import { type Command, parseCommand } from "./command";
import type { CommandRunner, Invocation } from "./runner";

/** A message with the files that are yet to join it: their bytes, read or not, or the ids of uploads. */
export interface Typed extends UserMessage {
  files?: (RawFile | ParsedFile | string)[];
}

interface Dependencies {
  stores: SessionStores;
  tables: Tables<"bin">;
  access: Access;
  audit: Audit;
  files: Files;
  uploads: Uploads;
  sessions: Sessions;
  contexts: Contexts;
  inbox: Inbox;
  controls: Controls;
  commands: ReadonlyMap<string, Command>;
  runner: CommandRunner;
}

/** Takes what people type, through any door, and tells commands from messages. */
export class Chat {
  private readonly starting = new Lines();

  constructor(private readonly deps: Dependencies) {}

  /** A person's message, in a session that they must be allowed to write in. */
  async send(
    actor: Actor,
    key: string,
    message: Typed,
    idempotencyKey?: string,
    client?: Submission["client"],
  ): Promise<LiveRun> {
    const session = await this.deps.sessions.get(actor, key, "speak");
    requireRight(actor, session, this.commandIn(message)?.command.right ?? "speak");
    const author = { id: actor.personId ?? actor.name, name: actor.name };
    const principals: Principals = [principalOf(actor)];
    const typed = { principals, message: { ...message, author }, idempotencyKey, client };
    return this.receive(session, typed, actor);
  }

  /** A new thread with its first message. A repeat of an idempotency key finds the first one's. */
  start(
    actor: Actor,
    thread: NewThread,
    message: Typed,
    idempotencyKey?: string,
  ): Promise<LiveRun> {
    if (!idempotencyKey) return this.open(actor, thread, message);
    const id = uuidOf(JSON.stringify([actor.personId, idempotencyKey]));
    const key = newThreadKey(thread.agentId ?? DEFAULT_AGENT, thread.incognito ?? false, id);
    return this.starting.join(key, async () => {
      const { stores, tables } = this.deps;
      const first = (await stores.of(key).sessions.load(key)) ?? (await tables.bin.find([{}], key));
      if (first) return this.send(actor, key, message, idempotencyKey);
      return this.open(actor, { ...thread, id }, message, idempotencyKey);
    });
  }

  /** Without an actor, for a sender whom their channel has let in. */
  receive(
    session: Session,
    typed: Omit<Submission, "origin"> & { message: Typed },
    actor?: Actor,
  ): Promise<LiveRun> {
    const { files, uploads, inbox, runner } = this.deps;
    const { files: given = [], ...message } = typed.message;
    const submission = { ...typed, message, origin: "message" } as const;
    const invocation = this.commandIn(message);
    // Of the commands, only one that starts a session can bring a message with it.
    const taken = !invocation || invocation.command.renews ? given : [];
    const personId = actor?.personId ?? null;

    return inbox.once(session, submission, () =>
      files.receive(session, async (intake) => {
        const content = [...message.content];
        const found = taken.map((f) => (typeof f === "string" ? uploads.get(personId, f) : f));
        for (const file of found) content.push(...(await intake.attach(file)));
        const whole = { ...submission, message: { ...message, content } };
        const run = await (invocation
          ? runner.run(session, whole, { ...invocation, actor })
          : inbox.accept(session, whole));
        if (run.origin === "command") return run;
        for (const id of taken) if (typeof id === "string") uploads.discard(personId, id);
        return run;
      }),
    );
  }

  /** Resolves once the compaction is over. */
  async compact(actor: Actor, key: string, instructions?: string): Promise<Outcome> {
    const { access, audit, sessions, contexts } = this.deps;
    const session = await sessions.get(actor, key, "operate");
    const principals: Principals = [principalOf(actor)];
    requireOpen(session);
    await access.requirePayer(principals);
    await audit.recordAct(actor, session, "compact");
    return contexts.compact(session, principals, instructions);
  }

  /** If the message is refused, no empty thread is left. */
  private async open(
    actor: Actor,
    thread: NewThread,
    message: Typed,
    idempotencyKey?: string,
  ): Promise<LiveRun> {
    const { sessions, controls } = this.deps;
    const session = await sessions.create(actor, thread);
    try {
      return await this.send(actor, session.key, message, idempotencyKey);
    } catch (error) {
      await controls.remove(session, { archive: false });
      throw error;
    }
  }

  private commandIn(message: UserMessage): Invocation | undefined {
    const typed = parseCommand(typedTextOf(message));
    const command = typed && this.deps.commands.get(typed.name);
    return command && { ...typed, command };
  }
}
