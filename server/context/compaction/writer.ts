import type { CompactionConfig } from "../../config/agents";
import { withDeadline } from "../../core/abort";
import type { CompactionEntry } from "../../core/entries";
import { GatewayError } from "../../core/errors";
import type { Message } from "../../core/messages";
import type { Session } from "../../core/session";
import { OFFLINE_MODEL, type Model, chainOf, toRef } from "../../models/catalog";
import { estimateText } from "../../models/estimate";
import { withFallbacks } from "../../models/fallback";
import type { Models } from "../../models/models";
import type { CompactionProvider } from "../../plugins/api";
import type { Plugins } from "../../plugins/plugins";
import type { Base } from "../../store/base";
import type { Said } from "../history";
import { auditSummary, audits } from "./audit";
import { pace, thenRest } from "../pace";
import type { Plan } from "./plan";
import { type Progress, Summariser } from "./summariser";
import { extract, fitText, toParagraph } from "./transcript-text";

export interface Commission {
  session: Session;
  /** The model that the conversation is on. */
  model: Model;
  plan: Plan;
  /** The messages to condense, and the summary of what came before them. */
  source: Said[];
  previous: string;
  /** In estimated tokens. */
  budget: number;
  instructions?: string;
  progress: Progress;
  signal: AbortSignal;
}

export type Written = Pick<CompactionEntry, "summary" | "model" | "repaired">;

const withoutReasoning = ({ message }: Said): Message =>
  structuredClone({
    ...message,
    content: message.content.filter((block) => block.type !== "thinking"),
  } as Message);

/** Gets a summary from whoever is to write it: a plugin, the chosen model or the session's own. */
export class SummaryWriter {
  constructor(
    private readonly base: Base,
    private readonly models: Models,
    private readonly plugins: Plugins,
  ) {}

  async write(job: Commission): Promise<Written> {
    const config = this.base.config().agents.defaults.compaction;
    const provider = this.plugins.provider(job.session, config.provider);
    const written =
      (provider && (await this.byPlugin(provider, job, config))) ??
      (await this.byModel(job, config));
    if (!audits(config) || written.model === OFFLINE_MODEL) return written;

    const gaps = auditSummary(written.summary, job.plan.latestRequest);
    if (gaps.length === 0) return written;
    const repairs = fitText(gaps.map((gap) => `\n\n${gap.repair}`).join(""), job.budget / 2);
    const summary = fitText(written.summary, job.budget - estimateText(repairs)) + repairs;
    return { ...written, summary, repaired: gaps.map((gap) => gap.what) };
  }

  private async byPlugin(
    provider: CompactionProvider,
    job: Commission,
    { identifierPolicy, timeoutSeconds }: CompactionConfig,
  ): Promise<Written | undefined> {
    const late = (): Error => new GatewayError("unavailable", "The plugin took too long.");
    try {
      const text = await withDeadline(job.signal, timeoutSeconds * 1000, late, async (signal) =>
        provider.summarize({
          messages: job.source.map(withoutReasoning),
          signal,
          customInstructions: job.instructions,
          summarizationInstructions: { identifierPolicy },
          previousSummary: job.previous || undefined,
        }),
      );
      const summary = text?.trim();
      if (summary && estimateText(summary) <= job.budget) {
        return { summary, model: `plugin/${provider.id}` };
      }
      this.base.log.warn({ provider: provider.id }, "compaction provider gave no usable summary");
    } catch (err) {
      job.signal.throwIfAborted();
      this.base.log.warn({ err, provider: provider.id }, "compaction provider failed");
    }
    return undefined;
  }

  private async byModel(job: Commission, config: CompactionConfig): Promise<Written> {
    const { session, model, plan, source } = job;
    const paragraphs: string[] = [];
    const breathe = pace();
    for (const entry of source) {
      paragraphs.push(toParagraph(entry));
      await breathe();
    }
    const assignment = {
      ...job,
      config,
      text: await thenRest(() => paragraphs.join("")),
      keepsIdentifiers: config.identifierPolicy === "strict",
      splitsTurn: plan.request !== undefined,
      latestRequest: plan.latestRequest,
    };

    const [, ...fallbacks] = chainOf(this.base.config(), { ...session, model: model.ref });
    const chain: [string, ...string[]] = config.model
      ? [toRef(this.base.config(), config.model, model.provider)]
      : [model.ref, ...fallbacks];
    return withFallbacks(chain, async (ref) => ({
      summary:
        ref === OFFLINE_MODEL
          ? extract(job.previous, source, job.budget)
          : await new Summariser(this.models, ref, assignment).run(),
      model: ref,
    }));
  }
}
