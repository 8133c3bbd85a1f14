import { Mutex } from "async-mutex";
import pLimit, { type LimitFunction } from "p-limit";
import { SHUTDOWN } from "../runtimes/agent";
import { inPool } from "../core/abort";
import { GatewayError, explain, isDiskFull } from "../core/errors";
import type { ChatEvent } from "../core/events";
import { textOf } from "../core/messages";
import type { QueueMode, RunResult } from "../core/session";
import { oneLine } from "../core/text";
import type { Base } from "../store/base";
import type { Run } from "../store/runs";
import { type Share, Shares } from "./shares";

const ABORTED: RunResult = { status: "aborted", reply: "" };

/** Takes one turn for the runs, which are several only when messages were collected. */
export type TakeTurn = (runs: [Run, ...Run[]], signal: AbortSignal) => Promise<RunResult>;

interface Ticket {
  run: Run;
  mode: QueueMode;
  abort: AbortController;
  settle(result: RunResult): void;
}

interface Lane {
  lock: Mutex;
  waiting: Ticket[];
  running?: Ticket;
  /** Messages that are on their way into the inbox. They count towards the cap. */
  arriving: number;
  /** Work that holds or awaits the lock. The lane is dropped when there is none. */
  users: number;
}

export interface LaneState {
  runId: string | null;
  queued: Extract<ChatEvent, { type: "queue.changed" }>["queued"];
}

const isFull = (pool: LimitFunction): boolean => pool.activeCount >= pool.concurrency;

const mergesWith = ({ run: a }: Ticket, { run: b }: Ticket): boolean =>
  (a.message === null) === (b.message === null) &&
  a.message?.synthetic === b.message?.synthetic &&
  JSON.stringify(a.route) === JSON.stringify(b.route);

/** One run at a time in each session, and a bounded number across them, in the order of arrival. */
export class Lanes {
  private readonly lanes = new Map<string, Lane>();
  private readonly pool = pLimit(1);
  private readonly shares = new Shares(() => this.base.config());
  private closed = false;
  /** By session, the runs that a full disk ended before even that could be stored. */
  readonly stranded = new Map<string, Set<string>>();

  constructor(
    private readonly base: Base,
    private readonly takeTurn: TakeTurn,
  ) {}

  isBusy(key: string): boolean {
    return this.lanes.has(key);
  }

  stateOf(key: string): LaneState {
    const { running, waiting = [] } = this.lanes.get(key) ?? {};
    const queued = waiting.map(({ run: { id, message } }) => ({
      runId: id,
      text: message ? oneLine(textOf(message), 200) : "",
    }));
    return { runId: running?.run.id ?? null, queued };
  }

  /** Stores the run, unless the queue is full, and lines it up. */
  async admit(run: Run, mode: QueueMode): Promise<{ done: Promise<RunResult> }> {
    if (this.closed) throw new GatewayError("unavailable", "The gateway is restarting. Try again.");
    return this.using(run.key, async (lane) => {
      const { cap } = this.base.config().messages.queue;
      if (lane.waiting.length + lane.arriving >= cap + (lane.running ? 0 : 1)) {
        const message = `${cap} messages are already waiting here (messages.queue.cap). Wait for a reply, or /stop.`;
        throw new GatewayError("too_many", message);
      }
      const share = this.shares.join(run);
      lane.arriving++;
      try {
        if (share.excess) throw share.excess;
        await this.base.stores.of(run.key).inbox.add(run);
      } catch (error) {
        share.leave();
        throw error;
      } finally {
        lane.arriving--;
      }
      if (mode === "interrupt") lane.running?.abort.abort();
      return { done: this.enqueue(run, mode, share) };
    });
  }

  /** For a run that is already stored. */
  enqueue(run: Run, mode: QueueMode, share: Share = this.shares.join(run)): Promise<RunResult> {
    this.stranded.get(run.key)?.delete(run.id);
    return new Promise<RunResult>((settle) => {
      const ticket = { run, mode, abort: new AbortController(), settle };
      this.pool.concurrency = this.base.config().agents.defaults.maxConcurrent;
      void this.using(run.key, (lane) => {
        lane.waiting.push(ticket);
        if (lane.lock.isLocked() || [share.pool, this.pool].some(isFull))
          this.announceQueue(run.key);
        const { signal } = ticket.abort;
        const serve = () => inPool(this.pool, signal, () => this.serve(lane, ticket));
        return lane.lock.runExclusive(() => inPool(share.pool, signal, serve).catch(() => {}));
      });
    }).finally(() => share.leave());
  }

  /** Runs `work` between turns. */
  exclusive<T>(key: string, work: () => Promise<T>): Promise<T> {
    return this.using(key, (lane) => lane.lock.runExclusive(work));
  }

  /** Aborts one run if it is under way. The messages that wait keep their turns. */
  interrupt(key: string, runId: string): void {
    const running = this.lanes.get(key)?.running;
    if (running?.run.id === runId) running.abort.abort();
  }

  /** Drops the waiting messages and aborts the run. True if there was either. */
  async stop(key: string): Promise<boolean> {
    const lane = this.lanes.get(key);
    const { running } = lane ?? {};
    const dropped = lane?.waiting.splice(0) ?? [];
    for (const ticket of [running, ...dropped]) ticket?.abort.abort();
    if (dropped.length > 0) this.announceQueue(key);
    for (const ticket of dropped) this.end(ticket, ABORTED);
    for (const { run } of dropped) await this.base.stores.of(key).inbox.finish(run, ABORTED);
    return running !== undefined || dropped.length > 0;
  }

  /** Gives running turns some time. What is left stays in the inbox for the next start. */
  async drain(graceMs: number): Promise<void> {
    this.closed = true;
    const lanes = [...this.lanes.values()];
    for (const ticket of lanes.flatMap((lane) => lane.waiting.splice(0))) {
      ticket.abort.abort(SHUTDOWN);
      ticket.settle({ status: "error", reply: "", error: SHUTDOWN.message });
    }
    const timer = setTimeout(() => lanes.forEach((l) => l.running?.abort.abort(SHUTDOWN)), graceMs);
    await Promise.all(lanes.map((lane) => lane.lock.runExclusive(() => {})));
    clearTimeout(timer);
  }

  private async serve(lane: Lane, ticket: Ticket): Promise<void> {
    if (!lane.waiting.includes(ticket)) return;
    const { key, id: runId } = ticket.run;
    const others = lane.waiting.filter((other) => other !== ticket);
    const merged = ticket.mode === "collect" ? others.filter((t) => mergesWith(ticket, t)) : [];
    lane.waiting = others.filter((other) => !merged.includes(other));
    lane.running = ticket;
    this.announceQueue(key);
    this.base.events.chat.emit({ type: "run.started", runId }, key);

    const runs: [Run, ...Run[]] = [ticket.run, ...merged.map(({ run }) => run)];
    const result = await this.takeTurn(runs, ticket.abort.signal).catch((err: unknown) => {
      if (!(err instanceof GatewayError)) this.base.log.error({ err, key }, "run failed");
      if (isDiskFull(err)) {
        const earlier = this.stranded.get(key) ?? [];
        this.stranded.set(key, new Set([...earlier, ...runs.map(({ id }) => id)]));
      }
      return { status: "error" as const, reply: "", error: explain(err) };
    });
    lane.running = undefined;
    for (const each of [ticket, ...merged]) this.end(each, result);
  }

  private end(ticket: Ticket, result: RunResult): void {
    const { id: runId, key } = ticket.run;
    this.base.events.chat.emit({ type: "run.ended", runId, result }, key);
    ticket.settle(result);
  }

  private announceQueue(key: string): void {
    this.base.events.chat.emit({ type: "queue.changed", queued: this.stateOf(key).queued }, key);
  }

  private async using<T>(key: string, work: (lane: Lane) => Promise<T>): Promise<T> {
    const lane = this.lanes.get(key) ?? { lock: new Mutex(), waiting: [], arriving: 0, users: 0 };
    this.lanes.set(key, lane);
    lane.users++;
    try {
      return await work(lane);
    } finally {
      if (--lane.users === 0) this.lanes.delete(key);
    }
  }
}
