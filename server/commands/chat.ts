import { randomUUID } from "node:crypto";
import formatBytes from "bytes";
import { readActive } from "../context/history";
import type { Actor } from "../core/actor";
import { GatewayError, explain } from "../core/errors";
import { LIMITS } from "../core/limits";
import {
  type UserMessage,
  isAttachment,
  isHumanMessage,
  textBlock,
  typedTextOf,
} from "../core/messages";
import type { Route, RunResult, Session } from "../core/session";
import type { Usage } from "../access/usage";
import { requireOpen, requireRight } from "../access/rights";
import { interaction } from "../sessions/reset";
import type { Sessions } from "../sessions/sessions";
import type { Base } from "../store/base";
import type { Run } from "../store/runs";
import { type Command, parseCommand } from "./commands";
import type { Lanes } from "../runs/lanes";
import type { FinishListener, RenewalListener, Turns } from "../runs/turns";

export interface Submission {
  message: UserMessage;
  /** Where the reply goes, if the message came from a chat platform. */
  route?: Route;
  /** A repeat of a key is given the first one's run. */
  idempotencyKey?: string;
  /** For a caller that must know the run before it can finish. */
  runId?: string;
}

/** The message is stored. `done` never rejects. */
export interface Accepted {
  runId: string;
  done: Promise<RunResult>;
}

interface Typed {
  name: string;
  text: string;
  command: Command;
}

export function requireSendable(text: string): void {
  if (Buffer.byteLength(text) <= LIMITS.messageBytes) return;
  const limit = formatBytes(LIMITS.messageBytes, { unitSeparator: " " });
  throw new GatewayError("too_large", `A message can be ${limit} at most. Send it in parts.`);
}

/** Takes in messages from every door. */
export class Chat {
  private readonly unfinished = new Map<string, Promise<Accepted>>();

  constructor(
    private readonly base: Base,
    private readonly sessions: Sessions,
    private readonly lanes: Lanes,
    private readonly turns: Turns,
    private readonly usage: Usage,
    readonly commands: Map<string, Command>,
  ) {}

  onFinish(listener: FinishListener): void {
    this.turns.listeners.push(listener);
  }

  onRenewal(listener: RenewalListener): void {
    this.turns.renewalListeners.push(listener);
  }

  /** A person's message, in a session that they must be allowed to write in. */
  async send(actor: Actor, key: string, { message, ...rest }: Submission): Promise<Accepted> {
    const session = await this.sessions.get(actor, key, "speak");
    requireRight(actor, session, this.commandIn(message)?.command.right ?? "speak");
    const author = { id: actor.personId ?? actor.name, name: actor.name };
    return this.submit(session, { ...rest, message: { ...message, author } });
  }

  /** For doors that have let the sender in by rules of their own. */
  async submit(session: Session, submission: Submission): Promise<Accepted> {
    requireOpen(session);
    requireSendable(typedTextOf(submission.message));
    const { idempotencyKey } = submission;
    if (idempotencyKey === undefined) return this.accept(session, submission);
    return this.once(session.key, idempotencyKey, async () => {
      const run = await this.base.stores
        .of(session.key)
        .inbox.findRepeat(session.key, idempotencyKey);
      if (!run) return this.accept(session, submission);
      if (run.result) return { runId: run.id, done: Promise.resolve(run.result) };
      // An earlier attempt failed before it could store its result.
      return { runId: run.id, done: this.lanes.enqueue({ ...run, attempts: 1 }, "followup") };
    });
  }

  /** Takes up a turn that failed, or else asks the latest question again. */
  async retry(actor: Actor, key: string): Promise<Accepted> {
    const session = await this.sessions.get(actor, key, "speak");
    requireOpen(session);
    if (this.lanes.isBusy(key)) throw new GatewayError("conflict", "A reply is already under way.");
    const { entries } = await readActive(this.base.stores.of(key), session);
    const messages = entries.map((entry) => entry.message);
    const [last, question] = [messages.at(-1), messages.findLast(isHumanMessage)];
    if (last?.role === "assistant" && last.stopReason === "error") {
      if (question) await this.usage.requireRoom(session, question);
      const run = this.newRun(key, {});
      return { runId: run.id, ...(await this.lanes.admit(run, "followup")) };
    }
    if (!question) throw new GatewayError("conflict", "There is no message to retry. Send one.");
    return this.send(actor, key, { message: { role: "user", content: question.content } });
  }

  /** Lines up again what the last process had accepted and not finished. */
  async resume(): Promise<void> {
    const { inbox } = this.base.stores.durable;
    const runs = await inbox.unfinished();
    for (const run of runs) if (run.message === null) await inbox.countAttempt(run);
    for (const run of runs) this.takeUp(run);
  }

  /** What a full disk stopped comes before the session's next message. */
  private async rescue(key: string): Promise<void> {
    const ids = this.lanes.stranded.get(key);
    if (!ids) return;
    const runs = await this.base.stores.durable.inbox.unfinished();
    for (const run of runs) if (ids.has(run.id)) this.takeUp(run);
    this.lanes.stranded.delete(key);
  }

  /** Several runs of a session are cut off only if they shared a turn, and so they do again. */
  private takeUp(run: Run): void {
    const wasCutOff = run.message === null;
    const attempts = run.attempts + Number(wasCutOff);
    const done = this.lanes.enqueue({ ...run, attempts }, wasCutOff ? "collect" : "followup");
    const accepted = Promise.resolve({ runId: run.id, done });
    if (run.idempotencyKey !== null) void this.once(run.key, run.idempotencyKey, () => accepted);
  }

  private once(
    key: string,
    idempotencyKey: string,
    accept: () => Promise<Accepted>,
  ): Promise<Accepted> {
    const id = JSON.stringify([key, idempotencyKey]);
    const known = this.unfinished.get(id);
    if (known) return known;
    const accepted = accept();
    const forget = (): boolean => this.unfinished.delete(id);
    this.unfinished.set(id, accepted);
    accepted.then(({ done }) => done).then(forget, forget);
    return accepted;
  }

  private commandIn(message: UserMessage): Typed | undefined {
    const typed = message.synthetic ? undefined : parseCommand(typedTextOf(message));
    const command = typed && this.commands.get(typed.name);
    return command && { ...typed, command };
  }

  private newRun(key: string, { message, route, idempotencyKey, runId }: Partial<Submission>): Run {
    return {
      id: runId ?? randomUUID(),
      key,
      idempotencyKey: idempotencyKey ?? null,
      message: message ?? null,
      route: route ?? null,
      result: null,
      attempts: 0,
      receivedAt: this.base.clock.now(),
    };
  }

  private async accept(session: Session, submission: Submission): Promise<Accepted> {
    const run = this.newRun(session.key, submission);
    const typed = this.commandIn(submission.message);
    if (!typed) return this.queue(session, run);
    const obeyed = this.obey(session, run, typed);
    if (!typed.command.slow) return obeyed;
    const failed = (error: unknown): RunResult => ({
      status: "error",
      reply: "",
      error: explain(error),
    });
    return { runId: run.id, done: obeyed.then(({ done }) => done, failed) };
  }

  private async queue(session: Session, run: Run): Promise<Accepted> {
    if (run.message && !run.message.synthetic) await this.usage.requireRoom(session, run.message);
    await this.rescue(session.key);
    const chosen = session.queueMode ?? this.base.config().messages.queue.mode;
    const mode = run.message?.synthetic ? "followup" : chosen;
    const bytes = session.incognito ? Buffer.byteLength(JSON.stringify(run.message)) : 0;
    return this.sessions.quota.admit(session, bytes, async () => ({
      runId: run.id,
      ...(await this.lanes.admit(run, mode)),
    }));
  }

  /** A command never waits in the queue, and never reaches the model. */
  private async obey(found: Session, run: Run, { name, text, command }: Typed): Promise<Accepted> {
    const { key, receivedAt } = run;
    // The answer is stored, and can quote the text. A bare `/new` or `/stop` works at the limit too.
    if (text)
      await this.sessions.quota.admit(found, Buffer.byteLength(text), () => Promise.resolve());
    const before =
      command.renews || this.lanes.isBusy(key)
        ? found
        : await this.lanes.exclusive(key, () => this.turns.renewIfDue(found, run));
    const touched = { ...before, ...interaction(before, receivedAt) };
    let result: RunResult;
    let next = "";
    try {
      const answer = await command.run(touched, text, run);
      if (typeof answer !== "string") next = answer.next;
      result = { status: "ok", reply: typeof answer === "string" ? answer : answer.reply };
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
      result = { status: "error", reply: "", error: error.message };
    }

    const level = result.error ? "warning" : "info";
    const notice = { level, text: result.error ?? result.reply, command: `/${name}` } as const;
    const after = await this.sessions.load(key);
    const { session } = await this.sessions.notify(after, notice, interaction(after, receivedAt));
    if (next && run.message) {
      const files = run.message.content.filter(isAttachment);
      const message = { ...run.message, content: [textBlock(next), ...files] };
      return this.queue(session, { ...run, message });
    }

    for (const listener of this.turns.listeners) await listener(session, run, result);
    if (run.idempotencyKey !== null) {
      await this.base.stores.of(key).inbox.add({ ...run, message: null, result });
    }
    return { runId: run.id, done: Promise.resolve(result) };
  }
}
