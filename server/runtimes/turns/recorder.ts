import { isEqual, pick } from "es-toolkit";
import type { Outcome } from "../../context/compaction/request";
import type { Context, Target } from "../../context/derive";
import type { ActiveHistory } from "../../context/history";
import type { Recalled } from "../../context/remember";
import { untilAborted } from "../../core/abort";
import { codeOf } from "../../core/errors";
import { memoizeWeakly } from "../../core/memoize";
import type { AssistantMessage } from "../../core/messages";
import { sha256 } from "../../core/secrets";
import type { ModelSpan, RequestRecord, Span, StoredPrompt, TurnRecord } from "../../core/turn";
import { MEMORY_FILE } from "../../memory/notes";
import { ModelError } from "../../models/failure";
import type { CallOptions, ToolSpec } from "../../models/request";
import { type Setup, checksumOf } from "./setup";

type Untimed<T> = T extends Span ? Omit<T, "at" | "ms"> : never;

export type CallHooks = Required<Pick<CallOptions, "onDelta" | "onSend" | "onUsage">>;

/** One request, which may be attempted several times. */
export interface RecordedRequest {
  attempt(
    signal: AbortSignal,
    call: (hooks: CallHooks) => Promise<AssistantMessage>,
  ): Promise<AssistantMessage>;
}

const toolAsJson = memoizeWeakly((tool: ToolSpec) => JSON.stringify(tool));

/** Notes what happens in a turn and how long it takes. It keeps all in memory until the turn ends. */
export class TurnRecorder {
  private readonly began = performance.now();
  private readonly spans: Span[] = [];
  private readonly texts = new Map<string, StoredPrompt>();
  private watched?: Promise<Outcome>;

  constructor(private readonly start: Pick<TurnRecord, "startedAt" | "queuedMs" | "resumed">) {}

  get prompts(): StoredPrompt[] {
    return [...this.texts.values()];
  }

  /** `describe` is given no result if the work failed, and returns nothing for what is of no note. */
  async time<T>(
    work: () => Promise<T>,
    describe: (result?: T) => Untimed<Span> | undefined,
  ): Promise<T> {
    const at = this.now();
    let result: T | undefined;
    try {
      return (result = await work());
    } finally {
      const span = describe(result);
      if (span) this.spans.push({ ...span, at, ms: this.now() - at });
    }
  }

  awaitCompaction(signal: AbortSignal, compaction: Promise<Outcome>): Promise<Outcome> {
    return this.time(
      () => untilAborted(signal, compaction),
      (outcome) => ({ type: "compaction", outcome: outcome?.status }),
    );
  }

  /** A compaction that the turn does not wait for is noted if it is done before the turn is. */
  watch(compaction?: Promise<Outcome>): void {
    if (!compaction || compaction === this.watched) return;
    this.watched = compaction;
    void this.time(
      () => compaction,
      (outcome) => (outcome?.status === "done" ? { type: "background compaction" } : undefined),
    );
  }

  request(active: ActiveHistory, target: Target, context: Context): RecordedRequest {
    const { sessionId, contextFrom, boundaryId } = active.session;
    const derived: RequestRecord = {
      sessionId,
      from: contextFrom,
      through: active.lastSeq,
      boundaryId,
      setup: this.keep(JSON.stringify(this.setupOf(active, target, context))),
      stamp: context.stamp,
      checksum: checksumOf(context.request.messages),
    };
    return {
      attempt: (signal, call) => {
        const at = this.now();
        const span: Untimed<ModelSpan> = {
          type: "model",
          model: target.model.ref,
          request: derived,
        };
        const hooks: CallHooks = {
          onDelta: () => void (span.firstTokenMs ??= this.now() - at),
          onUsage: (usage, cost) => void Object.assign(span, { usage, cost }),
          onSend({ forms }, { tools, maxTokens, effort, sampling, mustCall, json }) {
            span.request = {
              ...derived,
              settings: { maxTokens, effort, sampling, mustCall, json: json && true },
              ...(!isEqual(forms, target.model.forms) && { forms }),
              ...(tools.length < context.request.tools.length && { clientToolsOnly: true }),
            };
          },
        };
        const failed = (error: unknown): never => {
          const kind = error instanceof ModelError ? error.kind : (codeOf(error) ?? "error");
          if (signal.aborted) span.stopReason = "aborted";
          else span.failure = kind;
          throw error;
        };
        return this.time(
          () => call(hooks).catch(failed),
          (reply) => (reply ? { ...span, stopReason: reply.stopReason } : span),
        );
      },
    };
  }

  finish(recalled?: Recalled): TurnRecord {
    return {
      ...this.start,
      ms: this.now(),
      spans: this.spans.toSorted((a, b) => a.at - b.at),
      recalled: recalled && { excerpts: recalled.excerpts, length: recalled.text.length },
    };
  }

  private now(): number {
    return Math.round(performance.now() - this.began);
  }

  private setupOf({ session }: ActiveHistory, target: Target, { preamble }: Context): Setup {
    const { model, pruning, reader, selection, quotes } = target;
    return {
      ...pick(session, ["visibility", "ownerId"]),
      model: {
        ...pick(model, ["ref", "id", "runtime", "window", "forms"]),
        api: model.endpoint?.api,
      },
      pruning,
      reader,
      selection,
      quotes: quotes?.passages,
      parts: preamble.parts.map(({ text, ...part }) => ({
        ...part,
        digest: this.keep(text, part.name === MEMORY_FILE, part.memoryOf?.personId ?? undefined),
      })),
      tools: this.keep(`[${preamble.tools.map(toolAsJson).join()}]`),
      pins: session.pins.map((pin) => this.keep(pin, true)),
    };
  }

  /** Two people's memories are stored apart even if they are equal, so that each can be erased. */
  private keep(text: string, isNote = false, personId?: string): string {
    const digest = sha256(`${isNote} ${personId}\n${text}`).slice(0, 32);
    this.texts.set(digest, { digest, text, isNote, personId });
    return digest;
  }
}
