import type { Clock } from "../core/clock";
import type { Stored } from "../core/entries";
import type { Events, Spending } from "../core/events";
import type { Log } from "../core/log";
import { inputTokensOf } from "../core/messages";
import type { Figures, FlagKind } from "../core/review";
import type { Run, RunState } from "../core/run";
import type { NewFlag } from "../store/flags";
import type { SessionStores } from "../store/stores";
import { ToolWatch, isFarAbove, isNotable } from "./rules";

const FAILED: RunState[] = ["failed", "timed_out", "lost"];

/** A turn under way. */
interface Watched extends Pick<Figures, "tokens" | "microdollars"> {
  runId: string;
  startedAt: number;
  /** Its newest message. */
  place: Pick<NewFlag, "sessionId" | "entryId">;
  sender: string | null;
  tools: ToolWatch;
  /** Each kind is raised once a turn, where it first showed. */
  raised: Set<FlagKind>;
  /** Setbacks that wait for the message which shows them. */
  due: FlagKind[];
}

interface Dependencies {
  clock: Clock;
  log: Log;
  events: Events;
  stores: SessionStores;
}

/**
 * Flags sessions and keeps their figures, from the events of their turns. A healthy turn is followed
 * in memory and costs one statement, at its end, which nothing waits for. A thumbs-down is flagged
 * with its rating, and a waiting approval and an undelivered reply by triggers on their rows.
 */
export class Flagger {
  private readonly turns = new Map<string, Watched>();

  constructor(private readonly deps: Dependencies) {}

  start(): void {
    const { events } = this.deps;
    events.runs.on(({ type, run }) => {
      if (run.origin === "command") return;
      if (type === "run.started") this.begin(run);
      if (type === "run.ended") this.end(run);
    });
    events.chat.on((event, key = "") => {
      if (event.type === "entry.appended") this.read(key, event.sessionId, event.entry);
    });
    events.setbacks.on((kind, key = "") => this.turns.get(key)?.due.push(kind));
    events.spending.on((spending) => this.spend(spending));
  }

  private begin({ id, key, entryId }: Run): void {
    this.turns.set(key, {
      runId: id,
      startedAt: this.deps.clock.now(),
      place: { entryId },
      sender: null,
      tokens: 0,
      microdollars: 0,
      tools: new ToolWatch(),
      raised: new Set(),
      due: [],
    });
  }

  private read(key: string, sessionId: string, entry: Stored): void {
    const place = { sessionId, entryId: entry.id };
    if (entry.type === "compaction" && entry.degraded) {
      this.raise(key, { kind: "extract", cause: entry.id, ...place });
    }
    const turn = this.turns.get(key);
    if (!turn || entry.type !== "message") return;
    const { message, principals } = entry;
    turn.place = place;
    if (message.role === "user" && principals?.[0].kind === "sender") {
      turn.sender = message.author?.name ?? null;
    }
    this.raiseIn(key, turn, [...turn.due.splice(0), ...turn.tools.flagsFor(message)]);
  }

  private spend({ sessionKey: key, usage, cost }: Spending): void {
    if (key === undefined) return;
    const tokens = inputTokensOf(usage) + usage.output;
    const microdollars = Math.round(cost * 1e6);
    const turn = this.turns.get(key);
    if (turn) {
      turn.tokens += tokens;
      turn.microdollars += microdollars;
    } else {
      const figures = { tokens, microdollars, turns: 0, durationMs: 0 };
      this.store(this.deps.stores.of(key).flags.count(key, figures));
    }
  }

  private end({ id, key, state, message, entryId }: Run): void {
    const turn = this.turns.get(key);
    const hasFailed = FAILED.includes(state);
    if (turn?.runId !== id) {
      // It was turned away or overtaken before its turn. Any other shared the turn of another run.
      const hadNoTurn = message !== null || state === "lost";
      if (hasFailed && hadNoTurn) this.raise(key, { kind: "failed", cause: id, entryId });
      return;
    }
    this.turns.delete(key);
    this.raiseIn(key, turn, turn.due);
    if (hasFailed && !turn.raised.has("refusal")) this.raiseIn(key, turn, ["failed"]);
    this.store(this.count(key, turn));
  }

  private async count(key: string, turn: Watched): Promise<void> {
    const { clock, stores } = this.deps;
    const { tokens, microdollars, startedAt, sender } = turn;
    const durationMs = Math.max(0, Math.round(clock.now() - startedAt));
    if (isNotable(turn) && isFarAbove(turn, await stores.durable.flags.averageTurn())) {
      this.raiseIn(key, turn, ["cost"]);
    }
    await stores.of(key).flags.count(key, { turns: 1, tokens, microdollars, durationMs }, sender);
  }

  private raiseIn(key: string, { runId, place, raised }: Watched, kinds: FlagKind[]): void {
    for (const kind of kinds) {
      if (!raised.has(kind)) this.raise(key, { kind, cause: runId, ...place });
      raised.add(kind);
    }
  }

  private raise(key: string, flag: Omit<NewFlag, "at">): void {
    const { clock, stores } = this.deps;
    this.store(stores.of(key).flags.raise(key, { ...flag, at: clock.now() }));
  }

  private store(write: Promise<void>): void {
    write.catch((err: unknown) => this.deps.log.error({ err }, "a flag or figure was not stored"));
  }
}
