import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { CompactionConfig } from "../config/agents";
import {
  type CompactionEntry,
  type CompactionReason,
  type Stored,
  newEntryId,
} from "../core/entries";
import { explain } from "../core/errors";
import type { Session } from "../core/session";
import type { Model } from "../models/catalog";
import { estimateMessages, estimateText } from "../models/estimate";
import type { Plugins } from "../plugins/plugins";
import type { Sessions } from "../sessions/sessions";
import type { Base } from "../store/base";
import { type Active, type Said, addEntry, emptyActive, readActive } from "./active";
import { type Target, deriveContext } from "./context";
import { PREFACE } from "./head";
import { buildLedger } from "./ledger";
import { type Plan, planCompaction } from "./plan";
import { withoutRepeats } from "./successor";
import type { Progress } from "./summariser";
import { extract, fitText, lastTurns } from "./transcript-text";
import type { SummaryWriter, Written } from "./writer";

export interface Outcome {
  status: "done" | "skipped" | "failed";
  tokensBefore: number;
  tokensAfter: number;
  /** Why it was skipped or failed. */
  reason?: string;
}

export interface Order {
  reason: CompactionReason;
  target: Target;
  instructions?: string;
}

/** What the workers know about a session's compaction, which can change while it runs. */
export interface Standing {
  signal: AbortSignal;
  /** A turn cannot go on without it, so an extract is better than nothing. */
  isNeeded(): boolean;
  /** Why the summariser is not worth waiting for now. */
  hopeless?: Error;
  /** The summary so far of the given stretch of history, from an earlier attempt if there was one. */
  progress(stretch: string, previous: string): Progress;
  failed(error: unknown): void;
}

/** Lets the agent save notes from a context that is about to be compacted. It never fails. */
export type Flush = (active: Active, model: Model, signal: AbortSignal) => Promise<void>;

export interface Workshop {
  base: Base;
  sessions: Sessions;
  plugins: Plugins;
  writer: SummaryWriter;
  flush: Flush;
}

type Draft = Omit<CompactionEntry, "firstKeptEntryId" | "tokensBefore" | "tokensAfter">;

// The preface, and the headings over the preserved turns and the request.
const FRAME = estimateText(PREFACE) + 25;

/** One compaction: plan, summarise, then commit, unless the session has moved on meanwhile. */
export class Job {
  private readonly config: CompactionConfig;

  constructor(
    private readonly shop: Workshop,
    private readonly order: Order,
    private readonly standing: Standing,
  ) {
    this.config = shop.base.config().agents.defaults.compaction;
  }

  async run(session: Session): Promise<Outcome> {
    const { base, plugins } = this.shop;
    const { key } = session;
    const active = await readActive(base.stores.of(key), session);
    await yieldToOthers();
    const context = deriveContext(active, this.order.target);
    await yieldToOthers();
    const { tokens } = context;
    const unchanged = { tokensBefore: tokens, tokensAfter: tokens };
    const occasion = { reason: this.order.reason, needed: this.standing.isNeeded() };
    const plan = planCompaction(active, context, this.order.target, this.config, occasion);
    if (!this.isWorthwhile(plan, active)) {
      return { status: "skipped", ...unchanged, reason: "There is nothing to compact yet." };
    }

    const messageCount = active.entries.length;
    plugins.announce(session, "before_compaction", {
      sessionKey: key,
      messageCount,
      tokenCount: tokens,
    });
    await this.begin(session);
    const { reason, target } = this.order;
    const flushed =
      reason === "manual" ? undefined : this.shop.flush(active, target.model, this.standing.signal);
    const outcome = await this.draft(active, plan)
      .finally(() => flushed)
      .then((draft) => this.commit(active, plan, draft, tokens))
      .catch((err: unknown): Outcome => {
        this.standing.failed(err);
        base.log.warn({ err, key }, "compaction failed");
        return { status: "failed", ...unchanged, reason: explain(err) };
      });
    const compactedCount = outcome.status === "done" ? plan.span.length : 0;
    plugins.announce(session, "after_compaction", {
      sessionKey: key,
      status: outcome.status,
      messageCount: messageCount - compactedCount,
      tokenCount: outcome.tokensAfter,
      compactedCount,
    });
    return outcome;
  }

  private isWorthwhile({ span, freed, budget }: Plan, { boundary }: Active): boolean {
    if (this.standing.isNeeded()) return span.length > 0 || freed > 0 || boundary !== null;
    if (this.order.reason === "threshold") return freed > budget.summary;
    return span.length > 0 || boundary?.degraded !== undefined;
  }

  private async begin(session: Session): Promise<void> {
    const { base, sessions } = this.shop;
    const { reason } = this.order;
    base.events.chat.emit({ type: "compaction.started" }, session.key);
    if (reason === "manual") return;
    base.log.info({ key: session.key, reason }, "embedded run auto-compaction start");
    if (this.config.notifyUser) await sessions.notify(session, { text: "🧹 Compacting context…" });
  }

  private async draft(active: Active, plan: Plan): Promise<Draft> {
    const { session, boundary } = active;
    const { mode, provider, recentTurnsPreserve, identifierPolicy } = this.config;
    const preserves = (mode === "safeguard" || provider !== undefined) && !plan.isCheckpoint;
    const room = plan.budget.summary - FRAME;
    const recentTurns = preserves ? lastTurns(plan.span, recentTurnsPreserve, room / 3) : "";
    const summary = await this.summarise(active, plan, room - estimateText(recentTurns));
    const ledger = await buildLedger({
      span: plan.span,
      previous: boundary?.ledger,
      pins: session.pins,
      keepsIdentifiers: identifierPolicy === "strict",
      budget: plan.budget.ledger,
    });
    return {
      type: "compaction",
      id: newEntryId(),
      timestamp: this.shop.base.clock.now(),
      reason: this.order.reason,
      ...summary,
      ledger,
      recentTurns: recentTurns || undefined,
      request: plan.request,
      shortened: plan.shortened,
    };
  }

  private async summarise(
    active: Active,
    plan: Plan,
    budget: number,
  ): Promise<Written & Pick<Draft, "degraded">> {
    const { session, boundary } = active;
    const { standing, order } = this;
    const source = [...(await this.underExtract(active)), ...plan.span];
    const previous = boundary?.degraded?.summary ?? boundary?.summary ?? "";
    const [first] = source;
    if (!first) return { summary: fitText(previous, budget), model: boundary?.model ?? null };

    try {
      if (standing.hopeless) throw standing.hopeless;
      const { instructions, target } = order;
      const progress = standing.progress(JSON.stringify([first.seq, instructions]), previous);
      const commission = { session, plan, source, previous, budget, instructions, progress };
      return await this.shop.writer.write({ ...commission, ...target, signal: standing.signal });
    } catch (err) {
      if (standing.signal.aborted || !standing.isNeeded()) throw err;
      standing.failed(err);
      this.shop.base.log.warn({ err, key: session.key }, "compaction fell back on an extract");
      const degraded = { fromEntryId: first.id, summary: previous };
      return { summary: extract(previous, source, budget), model: null, degraded };
    }
  }

  /** The messages that only an extract stands for so far. */
  private async underExtract({ session, boundary }: Active): Promise<Said[]> {
    if (!boundary?.degraded) return [];
    const store = this.shop.base.stores.of(session.key);
    const from = await store.transcripts.find([session.sessionId], boundary.degraded.fromEntryId);
    const { entries } = await readActive(store, { ...session, contextFrom: from?.entry.seq ?? 0 });
    return entries.filter((entry) => entry.seq < session.contextFrom);
  }

  private async commit(active: Active, plan: Plan, draft: Draft, tokens: number): Promise<Outcome> {
    const { base, sessions } = this.shop;
    const { session } = active;
    const { target } = this.order;
    const complete = (kept: Stored[]): CompactionEntry => {
      const firstKeptEntryId = kept[0]?.id ?? draft.id;
      const boundary = { ...draft, firstKeptEntryId, tokensBefore: tokens, tokensAfter: 0 };
      const after = { ...emptyActive(session), boundary };
      for (const entry of kept) addEntry(after, entry);
      const since = after.entries.filter((entry) => entry.seq > active.lastSeq);
      const growth = target.model.rate * estimateMessages(since.map(({ message }) => message));
      const tokensBefore = tokens + Math.ceil(growth);
      return { ...boundary, tokensBefore, tokensAfter: deriveContext(after, target).tokens };
    };

    this.standing.signal.throwIfAborted();
    const startsSuccessor = this.config.truncateAfterCompaction && !draft.degraded;
    const committed = await base.stores.of(session.key).boundaries.commit(session, {
      keepFrom: plan.keepFrom,
      complete,
      carryOver: startsSuccessor ? withoutRepeats : undefined,
    });
    if (committed?.entry.type !== "compaction") {
      const reason = "The session changed while it was being summarised.";
      return { status: "skipped", tokensBefore: tokens, tokensAfter: tokens, reason };
    }
    sessions.announceEntry(committed);
    await this.report(committed.session, committed.entry);
    const { tokensBefore, tokensAfter } = committed.entry;
    return { status: "done", tokensBefore, tokensAfter };
  }

  private async report(session: Session, entry: CompactionEntry): Promise<void> {
    const { base, sessions } = this.shop;
    const { reason, tokensBefore, tokensAfter } = entry;
    if (reason === "manual") return;
    const { key } = session;
    base.log.info(
      { key, reason, tokensBefore, tokensAfter },
      "embedded run auto-compaction complete",
    );
    const notice = entry.degraded
      ? { level: "warning" as const, text: DEGRADED }
      : (session.verbose || this.config.notifyUser) && { text: "🧹 Auto-compaction complete" };
    if (!notice) return;
    await sessions
      .notify(session, notice)
      .catch((err: unknown) => base.log.warn({ err, key }, "compaction notice not stored"));
  }
}

const DEGRADED =
  "No summary could be written, so the model now sees an extract of the earlier messages. They are all still stored, and the next compaction will summarise them.";
