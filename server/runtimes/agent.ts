import { limitsOf } from "../context/budget";
import { OUTCOME_UNKNOWN, openCalls, toGroups } from "../context/groups";
import { untilAborted } from "../core/abort";
import { GatewayError, explain } from "../core/errors";
import type { Draft } from "../core/events";
import {
  type AssistantMessage,
  isSilent,
  textBlock,
  textOf,
  toolCallsOf,
  toolResult,
} from "../core/messages";
import type { RunResult, Session } from "../core/session";
import { chainOf } from "../models/catalog";
import { withFallbacks } from "../models/fallback";
import { LiveDraft } from "./reply-stream";
import { Readings } from "../context/history-cache";
import { type Services, Step, type Turn } from "./step";
import { Thread } from "./turn-history";
import { runCall } from "../tools/tool";

/** As an abort's reason, it leaves the turn as it is, for the next start to take up. */
export const SHUTDOWN = new GatewayError(
  "unavailable",
  "The gateway is restarting. The message is stored, and will be answered once it is back.",
);

const NO_ANSWER =
  "The model reached its output limit before it began to answer. Ask again, or have an admin raise its maxTokens.";

function resultOf(reply: AssistantMessage): RunResult {
  const { stopReason, errorMessage } = reply;
  const text = isSilent(reply) ? "" : textOf(reply);
  if (stopReason === "error") return { status: "error", reply: "", error: errorMessage };
  if (stopReason === "length" && !text) return { status: "error", reply: "", error: NO_ANSWER };
  return { status: stopReason === "aborted" ? "aborted" : "ok", reply: text };
}

/** The model loop. It goes on from whatever the transcript holds, so it also resumes a turn. */
export class Agent {
  private readonly drafts = new Map<string, LiveDraft>();
  private readonly readings: Readings;

  constructor(private readonly services: Services) {
    this.readings = new Readings(services.base);
  }

  get turnsUnderWay(): number {
    return this.drafts.size;
  }

  draftOf(key: string): Draft {
    return { text: "", thinking: "", ...this.drafts.get(key)?.shown };
  }

  async run(session: Session, signal: AbortSignal, resumed: boolean): Promise<RunResult> {
    const { base, sessions } = this.services;
    const thread = new Thread(base, sessions, await this.readings.read(session));
    const last = thread.active.entries.at(-1)?.message;
    if (resumed && last?.role === "assistant" && toolCallsOf(last).length === 0) {
      return resultOf(last);
    }

    const draft = new LiveDraft((event) => base.events.chat.emit(event, session.key));
    const turn = { thread, draft, signal, cue: await this.services.contexts.cue(thread.active) };
    this.drafts.set(session.key, draft);
    try {
      if (resumed) await this.closeOpenCalls(thread);
      await this.guardBytes(turn);
      return resultOf(await this.loop(turn));
    } catch (error) {
      if (signal.reason === SHUTDOWN) throw SHUTDOWN;
      return resultOf(await this.giveUp(turn, error));
    } finally {
      draft.drop();
      this.drafts.delete(session.key);
    }
  }

  private async loop(turn: Turn): Promise<AssistantMessage> {
    const { base, compactor } = this.services;
    const { thread, draft, cue } = turn;
    const { maxSteps, compaction } = base.config().agents.defaults;
    for (let step = 0; step < maxSteps; step++) {
      const { agentId, model } = thread.session;
      const chain = chainOf(base.config(), { agentId, model: cue.opener?.model ?? model });
      const { reply, target } = await withFallbacks(chain, (ref) =>
        new Step(this.services, turn, ref).run(),
      );
      const session = await thread.add(reply, target);
      draft.drop();

      const calls = toolCallsOf(reply);
      if (calls.length === 0) {
        const { threshold } = limitsOf(target.model.window, compaction);
        if (compaction.enabled && session.totalTokens > threshold) {
          void compactor.suggest(session, { reason: "threshold", target });
        }
        return reply;
      }
      for (const call of calls) {
        await thread.refresh();
        const window = target.model.window / target.model.rate;
        const context = { session: thread.session, signal: turn.signal, window };
        await thread.add(await runCall(target.preamble.tools, call, context, base.log), target);
      }
      await thread.refresh();
    }
    const message = `The turn was stopped after ${maxSteps} model calls (agents.defaults.maxSteps). Send a message to let it go on.`;
    throw new GatewayError("too_many", message);
  }

  private async guardBytes({ thread, signal }: Turn): Promise<void> {
    const { base, compactor, contexts } = this.services;
    const { session } = thread;
    const limit = base.config().agents.defaults.compaction.maxActiveTranscriptBytes;
    if (!limit || session.activeBytes < limit) return;
    const target = await contexts.target(session);
    const outcome = compactor.suggest(session, { reason: "bytes", target });
    if (outcome) await untilAborted(signal, outcome);
    await thread.refresh();
  }

  /** A call whose result was never stored may have had its effect, so it is not made again. */
  private async closeOpenCalls(thread: Thread): Promise<void> {
    await thread.refresh();
    for (const call of openCalls(toGroups(thread.active.entries).at(-1))) {
      const target = await this.services.contexts.target(thread.session);
      await thread.add(toolResult(call, OUTCOME_UNKNOWN, true), target);
      await thread.refresh();
    }
  }

  /** Ends the turn with a message that says why, and keeps what had streamed. */
  private async giveUp({ thread, draft, signal }: Turn, err: unknown): Promise<AssistantMessage> {
    const { base, contexts } = this.services;
    if (!signal.aborted && !(err instanceof GatewayError)) {
      base.log.error({ err, key: thread.session.key }, "turn failed");
    }
    await this.closeOpenCalls(thread);
    const target = await contexts.target(thread.session);
    const reply: AssistantMessage = {
      role: "assistant",
      content: draft.shown.text ? [textBlock(draft.shown.text)] : [],
      provider: target.model.provider,
      model: target.model.id,
      stopReason: signal.aborted ? "aborted" : "error",
      errorMessage: signal.aborted ? undefined : explain(err),
    };
    await thread.add(reply, target);
    return reply;
  }
}
