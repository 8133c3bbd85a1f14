import pLimit from "p-limit";
import { inPool } from "../../core/abort";
import { GatewayError, explain } from "../../core/errors";
import type { Session } from "../../core/session";
import { ModelError } from "../../models/failure";
import { Job } from "./job";
import type { Order, Outcome, Workshop } from "./request";
import type { Progress } from "./summariser";

const FIRST_PAUSE_MS = 30_000;
const LONGEST_PAUSE_MS = 30 * 60_000;

interface Running {
  outcome: Promise<Outcome>;
  abort: AbortController;
  needed: boolean;
}

/** What is left of a session's failed attempts. */
interface Setback {
  failures: number;
  until: number;
  timeout?: Error;
  stretch?: string;
  progress?: Progress;
}

/** The workers. They never take a session's lane, since a turn in it may be waiting for them. */
export class Compactor {
  private readonly pool = pLimit(1);
  private readonly running = new Map<string, Running>();
  private readonly setbacks = new Map<string, Setback>();

  constructor(private readonly shop: Workshop) {}

  isCompacting(key: string): boolean {
    return this.running.has(key);
  }

  /** Starts a compaction, or joins the one under way. After a failure it pauses first. */
  suggest(session: Session, order: Order): Promise<Outcome> | undefined {
    const running = this.running.get(session.key);
    if (running) return running.outcome;
    return this.pause(session.key) ? undefined : this.start(session, order).outcome;
  }

  /** For a turn that cannot go on without it. If no summary can be had, an extract is committed. */
  demand(session: Session, order: Order): Promise<Outcome> {
    const running = this.running.get(session.key) ?? this.start(session, order);
    running.needed = true;
    return running.outcome;
  }

  /** A compaction of its own, after any that is under way. Stopping that one stops both. */
  async force(session: Session, order: Order): Promise<Outcome> {
    for (let other; (other = this.running.get(session.key));) {
      const outcome = await other.outcome;
      if (other.abort.signal.aborted) return outcome;
    }
    return this.start(session, order).outcome;
  }

  /** Also forgets what was held for a later attempt. True if a compaction was running. */
  async cancel(key: string): Promise<boolean> {
    const running = this.running.get(key);
    running?.abort.abort(new GatewayError("conflict", "The compaction was stopped."));
    await running?.outcome;
    this.setbacks.delete(key);
    return running !== undefined;
  }

  async close(): Promise<void> {
    await Promise.all([...this.running.keys()].map((key) => this.cancel(key)));
  }

  private pause(key: string): Setback | undefined {
    const setback = this.setbacks.get(key);
    return setback && setback.until > this.shop.base.clock.now() ? setback : undefined;
  }

  private start({ key, totalTokens }: Session, order: Order): Running {
    const { base } = this.shop;
    const abort = new AbortController();
    this.pool.concurrency = base.config().agents.defaults.compaction.workers;
    const work = inPool(this.pool, abort.signal, () => this.work(key, order, running));
    const outcome = work
      .catch((err: unknown): Outcome => {
        base.log.warn({ err, key }, "compaction not possible");
        const sizes = { tokensBefore: totalTokens, tokensAfter: totalTokens };
        return { status: "failed", ...sizes, reason: explain(err) };
      })
      .finally(() => {
        this.running.delete(key);
        base.events.chat.emit({ type: "compaction.ended" }, key);
      });
    const running: Running = { outcome, abort, needed: false };
    this.running.set(key, running);
    return running;
  }

  private async work(key: string, order: Order, running: Running): Promise<Outcome> {
    const { base, sessions } = this.shop;
    const setback = this.setbacks.get(key) ?? { failures: 0, until: 0 };
    const hopeless = order.reason === "manual" ? undefined : this.pause(key)?.timeout;
    this.setbacks.delete(key);

    const job = new Job(this.shop, order, {
      signal: running.abort.signal,
      isNeeded: () => running.needed,
      hopeless,
      progress(stretch, summary) {
        const { progress } = setback;
        setback.progress =
          progress && setback.stretch === stretch ? progress : { offset: 0, summary };
        setback.stretch = stretch;
        return setback.progress;
      },
      failed: (error) => {
        this.setbacks.set(key, setback);
        if (error === hopeless) return;
        const pause = Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** setback.failures++);
        setback.until = base.clock.now() + pause;
        setback.timeout =
          error instanceof ModelError && error.kind === "timeout" ? error : undefined;
      },
    });
    return job.run(await sessions.load(key));
  }
}
