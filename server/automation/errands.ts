import { randomUUID } from "node:crypto";
import { Mutex } from "async-mutex";
import { SHUTDOWN } from "../runtimes/agent";
import type { Chat } from "../commands/chat";
import type { Lanes } from "../runs/lanes";
import { explain } from "../core/errors";
import { userMessage } from "../core/messages";
import type { RunResult, Session } from "../core/session";
import type { Sessions } from "../sessions/sessions";
import type { Base } from "../store/base";
import type { Errand } from "../store/errands";
import { type TaskOutcome, outcomeOf } from "../store/tasks";
import type { Send } from "./output";

export interface Order extends Omit<Errand, "task"> {
  kind: "cron" | "hook";
  requesterKey: string;
  /** Given the run's id. */
  childKey: (runId: string) => string;
  agentId: string;
  text: string;
  model?: string;
}

export interface Ending {
  status: TaskOutcome;
  error?: string;
}

interface Underway {
  errand: Errand;
  /** Set when its turn starts, since waiting in the queue is not the errand's doing. */
  deadline: number;
  timedOut: boolean;
}

/** Runs cron jobs' and webhooks' turns, each in its own session and with a task record. */
export class Errands {
  /** Awaited before the task is marked as ended, so that a crash in between repeats it. */
  onEnd: (errand: Errand, ending: Ending) => Promise<void> = () => Promise.resolve();
  private readonly underway = new Map<string, Underway>();
  private readonly admission = new Mutex();
  private readonly bookkeeping = new Mutex();

  constructor(
    private readonly base: Base,
    private readonly services: { sessions: Sessions; chat: Chat; lanes: Lanes; send: Send },
  ) {
    // Unlike a finish listener, this also hears of runs that are dropped from the queue.
    base.events.chat.on((event) => {
      const underway = "runId" in event && this.underway.get(event.runId);
      if (!underway) return;
      if (event.type === "run.started") this.begin(underway);
      else if (event.result.error !== SHUTDOWN.message) this.end(underway, event.result);
    });
  }

  /** Resolves once the message is stored. A repeated idempotency key gives the first errand. */
  dispatch(order: Order): Promise<Errand> {
    return this.admission.runExclusive(async () => {
      const { errands } = this.base.stores.durable;
      const first = order.idempotencyKey && (await errands.findRepeat(order.idempotencyKey));
      return first || this.submit(order);
    });
  }

  isRunning(jobId: string): boolean {
    return [...this.underway.values()].some(({ errand }) => errand.jobId === jobId);
  }

  /** Call before the inbox is resumed. A crash can fall on either side of an errand's run. */
  async resume(): Promise<void> {
    const { errands, inbox } = this.base.stores.durable;
    for (const errand of await errands.unfinished()) {
      const run = await inbox.findRepeat(errand.task.childKey, errand.task.id);
      const underway = this.watch(errand);
      if (!run || run.result) this.end(underway, run?.result ?? null);
    }
  }

  interruptOverdue(): void {
    for (const underway of this.underway.values()) {
      if (underway.deadline > this.base.clock.now()) continue;
      underway.timedOut = true;
      this.services.lanes.interrupt(underway.errand.task.childKey, underway.errand.task.id);
    }
  }

  /** Resolves once all that has happened so far is recorded. */
  recorded(): Promise<void> {
    return this.bookkeeping.runExclusive(() => {});
  }

  private async submit(order: Order): Promise<Errand> {
    const { kind, requesterKey, childKey, agentId, text, model, ...fields } = order;
    const { errands } = this.base.stores.durable;
    const id = randomUUID();
    const key = childKey(id);
    const session = await this.services.sessions.ensure({ key, agentId, kind, label: order.name });
    const times = { createdAt: this.base.clock.now(), endedAt: null };
    const errand: Errand = {
      ...fields,
      task: { id, runId: id, kind, requesterKey, childKey: key, status: "queued", ...times },
    };
    await errands.add(errand);
    this.watch(errand);
    try {
      const message = { ...userMessage(text), synthetic: true, model };
      await this.services.chat.submit(session, { message, runId: id, idempotencyKey: id });
    } catch (error) {
      this.underway.delete(id);
      await errands.remove(errand);
      throw error;
    }
    return errand;
  }

  private watch(errand: Errand): Underway {
    const underway = { errand, deadline: Infinity, timedOut: false };
    this.underway.set(errand.task.id, underway);
    return underway;
  }

  private begin(underway: Underway): void {
    const { task, timeoutSeconds } = underway.errand;
    underway.deadline = this.base.clock.now() + timeoutSeconds * 1000;
    this.record(() => this.base.stores.durable.tasks.start(task.id, task.id));
  }

  private end(underway: Underway, result: RunResult | null): void {
    const { errand } = underway;
    const { sessions, tasks } = this.base.stores.durable;
    this.record(async () => {
      try {
        const ending = await this.conclude(
          underway,
          result,
          await sessions.load(errand.task.childKey),
        );
        await this.onEnd(errand, ending);
        await tasks.finish(errand.task.id, ending.status, this.base.clock.now());
      } finally {
        this.underway.delete(errand.task.id);
      }
    });
  }

  private async conclude(
    { errand, timedOut }: Underway,
    result: RunResult | null,
    session: Session | null,
  ): Promise<Ending> {
    if (!result) return { status: "lost", error: "The gateway stopped before the run began." };
    if (timedOut && result.status === "aborted") {
      return { status: "timed_out", error: `It was stopped after ${errand.timeoutSeconds} s.` };
    }
    try {
      const output = { id: errand.task.id, text: result.reply };
      if (session && result.status === "ok")
        await this.services.send(session, errand.delivery, output);
      return { status: outcomeOf(result), error: result.error };
    } catch (err) {
      this.base.log.warn({ err, key: errand.task.childKey }, "a task's reply could not be sent");
      return { status: "failed", error: explain(err) };
    }
  }

  private record(work: () => Promise<void>): void {
    this.bookkeeping
      .runExclusive(work)
      .catch((err: unknown) => this.base.log.error({ err }, "a task was not recorded"));
  }
}
