import type { CompactionConfig } from "../../config/agents";
import type { CompactionEntry, Stored } from "../../core/entries";
import { explain } from "../../core/errors";
import type { Session } from "../../core/session";
import { estimateMessages } from "../../models/estimate";
import type { Notice } from "../../sessions/sessions";
import { type Active, addEntry, emptyActive, readActive } from "../history";
import { deriveContext } from "../derive";
import { type Draft, Drafter } from "./content";
import type { Order, Outcome, Standing, Workshop } from "./request";
import { thenRest } from "../pace";
import { type Plan, planCompaction } from "./plan";
import { withoutRepeats } from "./successor";

const DEGRADED =
  "No summary could be written, so the model now sees an extract of the earlier messages. They are all still stored, and the next compaction will summarise them.";
const FAILED = "🧹 Compaction failed. The history is intact, and it will be tried again later.";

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
    const { reason, target } = this.order;
    const context = await thenRest(() => deriveContext(active, target));
    const { tokens } = context;
    const unchanged = { tokensBefore: tokens, tokensAfter: tokens };
    const occasion = { reason, needed: this.standing.isNeeded() };
    const plan = await thenRest(() =>
      planCompaction(active, context, target, this.config, occasion),
    );
    this.standing.signal.throwIfAborted();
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
    const flushed =
      reason === "manual" ? undefined : this.shop.flush(active, target.model, this.standing.signal);
    const outcome = await new Drafter(this.shop, this.order, this.standing)
      .draft(active, plan)
      .finally(() => flushed)
      .then((draft) => this.commit(active, plan, draft, tokens))
      .catch((err: unknown): Outcome => {
        this.standing.failed(err);
        base.log.warn({ err, key }, "compaction failed");
        return { status: "failed", ...unchanged, reason: explain(err) };
      });
    if (outcome.status === "failed" && this.notifies() && !this.standing.signal.aborted) {
      await this.tell(session, { text: FAILED });
    }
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
    const { base } = this.shop;
    const { reason } = this.order;
    base.events.chat.emit({ type: "compaction.started" }, session.key);
    if (reason === "manual") return;
    base.log.info({ key: session.key, reason }, "embedded run auto-compaction start");
    if (this.notifies()) await this.tell(session, { text: "🧹 Compacting context…" });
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
    const { tokensBefore, tokensAfter, degraded } = committed.entry;
    return { status: "done", tokensBefore, tokensAfter, reason: degraded && DEGRADED };
  }

  private async report(session: Session, entry: CompactionEntry): Promise<void> {
    const { reason, tokensBefore, tokensAfter } = entry;
    const isAutomatic = reason !== "manual";
    if (isAutomatic) {
      const facts = { key: session.key, reason, tokensBefore, tokensAfter };
      this.shop.base.log.info(facts, "embedded run auto-compaction complete");
    }
    if (entry.degraded) {
      await this.tell(session, { level: "warning", text: DEGRADED });
    } else if (this.notifies() || (isAutomatic && session.verbose)) {
      await this.tell(session, { text: "🧹 Auto-compaction complete" });
    }
  }

  /** A manual compaction has its reply instead. */
  private notifies(): boolean {
    return this.config.notifyUser && this.order.reason !== "manual";
  }

  /** A notice that cannot be stored is no reason for the compaction to fail. */
  private async tell(session: Session, notice: Notice): Promise<void> {
    const { base, sessions } = this.shop;
    const { key } = session;
    await sessions
      .notify(session, notice)
      .catch((err: unknown) => base.log.warn({ err, key }, "compaction notice not stored"));
  }
}
