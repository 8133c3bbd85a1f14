import { type CompactionEntry, newEntryId } from "../../core/entries";
import { estimateText } from "../../models/estimate";
import { type Active, type Said, readActive } from "../history";
import { isSafeguarded } from "./audit";
import { PREFACE } from "../head";
import { buildLedger } from "./ledger";
import type { Order, Standing, Workshop } from "./request";
import type { Plan } from "./plan";
import { extract, fitText, lastTurns } from "./transcript-text";
import type { Written } from "./writer";

export type Draft = Omit<CompactionEntry, "firstKeptEntryId" | "tokensBefore" | "tokensAfter">;

// The preface, and the headings over the preserved turns and the request.
const FRAME = estimateText(PREFACE) + 25;

/** Puts together what a compaction entry says: summary or extract, preserved turns and ledger. */
export class Drafter {
  constructor(
    private readonly shop: Workshop,
    private readonly order: Order,
    private readonly standing: Standing,
  ) {}

  async draft(active: Active, plan: Plan): Promise<Draft> {
    const { session, boundary } = active;
    const { compaction } = this.shop.base.config().agents.defaults;
    const { recentTurnsPreserve, identifierPolicy } = compaction;
    const preserves = isSafeguarded(compaction) && !plan.isCheckpoint;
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
    // With no message to add, a summary that has outgrown its budget is condensed by itself.
    const first = source[0] ?? (estimateText(previous) > budget ? active.entries[0] : undefined);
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
}
