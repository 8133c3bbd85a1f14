import type { CompactionConfig } from "../../config/agents";
import { withDeadline } from "../../core/abort";
import { GatewayError } from "../../core/errors";
import { type AssistantMessage, textOf, userMessage } from "../../core/messages";
import { thenRest } from "../../core/pace";
import { type Phrase, phrase, verbatim } from "../../core/phrase";
import { sliceText } from "../../core/text";
import { MODEST_OUTPUT, type Model } from "../../models/catalog";
import { estimateText, takeText } from "../../models/estimate";
import { ModelError, isMalformed } from "../../models/failure";
import type { Models } from "../../models/models";
import type { CallOptions, Completer } from "../../models/request";
import { withRetries } from "../../models/retries";
import { auditSummary, audits } from "./audit";
import { type SummaryOptions, summaryPrompt, summarySystemPrompt } from "./instructions";

const SMALLEST_PIECE = 100;
const MOST_REJECTIONS = 12;

/** How far into a transcript a summary has got. It outlives a failure, so no piece is paid twice. */
export interface Progress {
  offset: number;
  summary: string;
}

export interface SummariserInput extends Omit<SummaryOptions, "words">, CallOptions {
  /** The transcript. Joining all of a long one would hold the gateway up. */
  paragraphs: string[];
  /** In estimated tokens. */
  budget: number;
  latestRequest?: string;
  progress: Progress;
  config: CompactionConfig;
}

const summaryIn = (reply: AssistantMessage): string => textOf(reply).trim();

function faultOf(reply: AssistantMessage, budget: number): Phrase | undefined {
  if (!summaryIn(reply)) return phrase("it held no summary");
  if (reply.stopReason === "length") return phrase("it was cut off");
  return estimateText(summaryIn(reply)) > budget ? phrase("it was too long") : undefined;
}

/** The next piece, ended between two messages where that wastes little. */
function takePiece(
  paragraphs: string[],
  offset: number,
  estimate: number,
): { piece: string; isLast: boolean } {
  let [near, length] = ["", 0];
  for (const paragraph of paragraphs) {
    if (near.length <= 4 * estimate) near += sliceText(paragraph, offset - length);
    length += paragraph.length;
  }
  const piece = takeText(near, estimate);
  const between = piece.lastIndexOf("\n\n[") + 2;
  const isLast = offset + piece.length >= length;
  return { piece: !isLast && between > piece.length / 2 ? piece.slice(0, between) : piece, isLast };
}

/** Writes one summary with one model, folding in the transcript piece by piece. */
export class Summariser {
  constructor(
    private readonly deps: { models: Models; completer: Completer },
    private readonly ref: string,
    private readonly job: SummariserInput,
  ) {}

  async run(): Promise<string> {
    const { paragraphs, progress } = this.job;
    let [most, rejections] = [Infinity, 0];
    for (;;) {
      const model = this.deps.models.get(this.ref);
      const { options, previous, room } = this.measure(model);
      const size = Math.min(room, most);
      const { piece, isLast } = await thenRest(() => takePiece(paragraphs, progress.offset, size));
      try {
        const summary = await this.summarise(model, options, { previous, text: piece, isLast });
        if (isLast) return summary;
        Object.assign(progress, { summary, offset: progress.offset + piece.length });
      } catch (error) {
        const exceeded = error instanceof ModelError && error.failure.exceeded;
        // A rejection in unknown words may be over a size too.
        if (!(exceeded || isMalformed(error)) || ++rejections > MOST_REJECTIONS) throw error;
        if (exceeded !== "output") most = Math.floor(estimateText(piece) / 2);
        if (most < SMALLEST_PIECE) throw error;
      }
    }
  }

  /** The summariser's own window holds the instructions, the summary so far, a piece and the answer. */
  private measure(model: Model): { options: SummaryOptions; previous: string; room: number } {
    const { budget, progress } = this.job;
    const target = Math.min(0.7 * budget, outputRoom(model) / model.rate / 2.5);
    const options = { ...this.job, words: Math.max(10, Math.floor(0.6 * target)) };
    const input = (0.85 * model.window - outputRoom(model)) / model.rate;
    const previous = takeText(progress.summary, input / 2);
    const frame = summaryPrompt(options, { previous, text: "", isLast: true }, " ".repeat(200));
    const room = Math.floor(input - estimateText(summarySystemPrompt(options) + frame));
    if (room >= SMALLEST_PIECE) return { options, previous, room };
    throw new GatewayError(
      "too_large",
      phrase("The window of {model} is too small to summarise in.", { model: model.ref }),
    );
  }

  /** Never returns an unusable summary. One that only fails its audit is left for code to repair. */
  private async summarise(
    model: Model,
    options: SummaryOptions,
    piece: Parameters<typeof summaryPrompt>[1],
  ): Promise<string> {
    const { config, budget, latestRequest } = this.job;
    const retries = audits(config) ? config.qualityGuard.maxRetries : 0;
    let maxTokens = Math.ceil(outputRoom(model) / 2);
    let complaint: Phrase | undefined;
    let usable: string | undefined;

    for (let attempt = 0, left = retries; left >= 0; attempt++, left--) {
      const reply = await this.ask(
        model,
        options,
        summaryPrompt(options, piece, complaint?.toString()),
        maxTokens,
      );
      complaint = faultOf(reply, budget);
      if (reply.stopReason === "length") {
        maxTokens = mostOutput(model);
        if (attempt === 0) left = Math.max(left, 1);
      }
      if (complaint) continue;

      usable = summaryIn(reply);
      const gaps = piece.isLast && audits(config) ? auditSummary(usable, latestRequest) : [];
      if (gaps.length === 0) break;
      complaint = verbatim(`it lacked ${gaps.map((gap) => gap.what).join(", ")}`);
    }
    if (usable) return usable;
    throw new GatewayError(
      "unavailable",
      phrase("The answer of {model} was no use: {complaint}.", {
        model: model.ref,
        complaint,
      }),
    );
  }

  private ask(
    model: Model,
    options: SummaryOptions,
    prompt: string,
    maxTokens: number,
  ): Promise<AssistantMessage> {
    const { job } = this;
    const { session, principals } = job;
    const system = summarySystemPrompt(options);
    const request = { system, tools: [], messages: [userMessage(prompt)], maxTokens };
    const { timeoutSeconds } = job.config;
    const message = phrase("no summary came in {timeoutSeconds} seconds", { timeoutSeconds });
    const late = (): Error => new ModelError(model, { kind: "timeout", message });
    return withRetries(job.signal, () =>
      withDeadline(job.signal, timeoutSeconds * 1000, late, (signal) =>
        this.deps.completer.complete(model, request, { session, principals, signal }),
      ),
    );
  }
}

const mostOutput = ({ maxTokens, window }: Model): number =>
  Math.floor(Math.min(maxTokens, window / 4));

/** Some providers count all that is asked for, so the most is asked for only after a cut-off. */
const outputRoom = (model: Model): number => Math.min(mostOutput(model), MODEST_OUTPUT);
